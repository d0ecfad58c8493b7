package fs

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/patience"
	"github.com/bobbin/bobbin/internal/token"
	"github.com/bobbin/bobbin/internal/web"
)

const (
	webScheme       = "webhdfs"
	secureWebScheme = "swebhdfs"
)

// webHDFS is one HDFS, reached through its REST API.
type webHDFS struct {
	client   *Client
	root     Path
	web      *web.Client
	nameNode *web.Service
}

func newWebHDFS(c *Client, p Path) (store, error) {
	if p.Authority == "" {
		return nil, exception.IO.Errorf("Incomplete HDFS URI, no host: %s", p)
	}
	bases, err := c.webAddresses(rootOf(p))
	if err != nil {
		return nil, err
	}
	client, err := web.New(c.conf, c.identity, c.dial)
	if err != nil {
		return nil, err
	}
	settings, nameNode := c.conf.Reader(), client.Service("the NameNode's WebHDFS", bases...)
	nameNode.FailoverTimeout = patience.WebHDFS(c.conf, settings)
	return &webHDFS{client: c, root: rootOf(p), web: client, nameNode: nameNode}, settings.Err()
}

// webAddresses finds the web servers of a file system. Only a webhdfs: path has one for its authority.
func (c *Client) webAddresses(root Path) (bases []string, err error) {
	settings, daemon := c.conf.Clone(), web.NameNode()
	if root.Scheme != hdfsScheme {
		settings.Set("dfs.http.policy", map[string]string{webScheme: "HTTP_ONLY", secureWebScheme: "HTTPS_ONLY"}[root.Scheme])
	}
	suffixes := []string{"." + root.Authority}
	service := withoutDefaultPort(root.Authority)
	if ids := settings.Reader().Strings("dfs.ha.namenodes." + service); ids != nil {
		suffixes = nil
		for _, id := range ids {
			suffixes = append(suffixes, "."+service+"."+id)
		}
	} else if key := daemon.Key(settings); root.Scheme != hdfsScheme {
		settings.Set(key+suffixes[0], root.Authority)
	} else if !settings.IsSet(key+suffixes[0]) && c.SameFileSystem(root, c.defaultFS) {
		suffixes[0] = ""
	}
	for _, suffix := range suffixes {
		rpc := settings.Reader().Trimmed("dfs.namenode.rpc-address"+suffix, root.Authority)
		base, err := daemon.URL(settings, suffix, withDefaultPort(rpc))
		if err != nil {
			return nil, err
		}
		bases = append(bases, base)
	}
	return bases, nil
}

// operation builds a call from its name and pairs of parameters and values.
func operation(method, op string, p Path, parameters ...string) web.Request {
	query := url.Values{"op": {op}}
	for i := 0; i < len(parameters); i += 2 {
		if parameters[i+1] != "" {
			query.Set(parameters[i], parameters[i+1])
		}
	}
	// The servers read more into a path than a URL's rules do, as into + and ;, so all but letters and digits is escaped.
	escaped := strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(p.Path))
	return web.Request{Method: method, Path: "/webhdfs/v1" + escaped, Query: query}
}

func (w *webHDFS) call(ctx context.Context, p Path, request web.Request, reply any) error {
	if err := checkName(p); err != nil {
		return err
	}
	return w.nameNode.JSON(ctx, request, reply)
}

type webStatus struct {
	PathSuffix, Type, Owner, Group                  string
	Permission                                      Permission
	Length, BlockSize, ModificationTime, AccessTime int64
	Replication                                     int
	ACLBit, EncBit, ECBit                           bool
}

func (s webStatus) at(p Path) Status {
	if s.PathSuffix != "" {
		p = p.Join(s.PathSuffix)
	}
	return Status{
		Path: p, IsDir: s.Type == "DIRECTORY", Length: s.Length, Replication: s.Replication, BlockSize: s.BlockSize,
		Permission: s.Permission, Owner: s.Owner, Group: s.Group, ModTime: time.UnixMilli(s.ModificationTime), AccessTime: time.UnixMilli(s.AccessTime),
		HasACL: s.ACLBit, Encrypted: s.EncBit, ErasureCoded: s.ECBit,
	}
}

func (w *webHDFS) stat(ctx context.Context, p Path) (Status, error) {
	var reply struct{ FileStatus *webStatus }
	if err := w.call(ctx, p, operation(http.MethodGet, "GETFILESTATUS", p), &reply); err != nil {
		return Status{}, err
	}
	if reply.FileStatus == nil {
		return Status{}, exception.IO.Errorf("WebHDFS gave no status for %s", p)
	}
	return reply.FileStatus.at(p), nil
}

func (w *webHDFS) list(ctx context.Context, p Path, located bool) (statuses []Status, err error) {
	for after := ""; ; {
		var reply struct {
			DirectoryListing struct {
				PartialListing struct {
					FileStatuses struct{ FileStatus []webStatus }
				}
				RemainingEntries int
			}
		}
		if err := w.call(ctx, p, operation(http.MethodGet, "LISTSTATUS_BATCH", p, "startAfter", after), &reply); err != nil {
			return nil, err
		}
		entries := reply.DirectoryListing.PartialListing.FileStatuses.FileStatus
		for _, entry := range entries {
			statuses, after = append(statuses, entry.at(p)), entry.PathSuffix
		}
		if reply.DirectoryListing.RemainingEntries == 0 || len(entries) == 0 {
			break
		}
	}
	asking, ctx := errgroup.WithContext(ctx)
	asking.SetLimit(8)
	for i, status := range statuses {
		if located && status.Length > 0 {
			asking.Go(func() (err error) {
				statuses[i].Blocks, err = w.blocks(ctx, status.Path)
				return err
			})
		}
	}
	return statuses, asking.Wait()
}

// blocks uses the call that Hadoop's own client uses, since only recent versions have the documented one.
func (w *webHDFS) blocks(ctx context.Context, p Path) (blocks []Block, err error) {
	var reply struct {
		LocatedBlocks struct {
			LocatedBlocks []struct {
				StartOffset int64
				Block       struct{ NumBytes int64 }
				Locations   []struct{ HostName, Name, NetworkLocation string }
			}
		}
	}
	err = w.call(ctx, p, operation(http.MethodGet, "GET_BLOCK_LOCATIONS", p), &reply)
	for _, located := range reply.LocatedBlocks.LocatedBlocks {
		block := Block{Offset: located.StartOffset, Length: located.Block.NumBytes}
		for _, node := range located.Locations {
			block.Hosts, block.Names = append(block.Hosts, node.HostName), append(block.Names, node.Name)
			block.Racks = append(block.Racks, cmp.Or(node.NetworkLocation, defaultRack))
		}
		blocks = append(blocks, block)
	}
	return blocks, err
}

func octal(permission Permission) string { return strconv.FormatUint(uint64(permission), 8) }

func (w *webHDFS) mkdirs(ctx context.Context, p Path, permission Permission) error {
	return w.call(ctx, p, operation(http.MethodPut, "MKDIRS", p, "permission", octal(permission)), nil)
}

// rename always gives an option, without which the NameNode answers false where it should throw. HttpFS takes
// no options, and so does answer false.
func (w *webHDFS) rename(ctx context.Context, from, to Path, overwrite bool) error {
	if err := cmp.Or(checkName(from), checkName(to)); err != nil {
		return err
	}
	request := operation(http.MethodPut, "RENAME", from, "destination", to.Path, "renameoptions", "NONE")
	if request.Once = true; overwrite {
		request.Query.Set("renameoptions", "OVERWRITE")
	}
	response, err := w.nameNode.Do(ctx, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var reply struct{ Boolean bool }
	if err := json.NewDecoder(response.Body).Decode(&reply); err == io.EOF || reply.Boolean { // a NameNode's reply is empty
		return nil
	}
	return exception.IO.Errorf("Could not rename %s to %s: the server does not say why; HttpFS cannot replace a file", from, to)
}

func (w *webHDFS) delete(ctx context.Context, p Path, recursive bool) error {
	return w.call(ctx, p, operation(http.MethodDelete, "DELETE", p, "recursive", strconv.FormatBool(recursive)), nil)
}

func (w *webHDFS) setPermission(ctx context.Context, p Path, permission Permission) error {
	return w.call(ctx, p, operation(http.MethodPut, "SETPERMISSION", p, "permission", octal(permission)), nil)
}

func (w *webHDFS) setOwner(ctx context.Context, p Path, owner, group string) error {
	return w.call(ctx, p, operation(http.MethodPut, "SETOWNER", p, "owner", owner, "group", group), nil)
}

func (w *webHDFS) setReplication(ctx context.Context, p Path, replication int) error {
	var reply struct{ Boolean bool }
	if err := w.call(ctx, p, operation(http.MethodPut, "SETREPLICATION", p, "replication", strconv.Itoa(replication)), &reply); err != nil || reply.Boolean {
		return err
	}
	return exception.IO.Errorf("Could not set replication for: %s", p)
}

func (w *webHDFS) setTimes(ctx context.Context, p Path, modified, accessed time.Time) error {
	millis := func(t time.Time) string { return strconv.FormatInt(*timeToWire(t), 10) }
	return w.call(ctx, p, operation(http.MethodPut, "SETTIMES", p, "modificationtime", millis(modified), "accesstime", millis(accessed)), nil)
}

func (w *webHDFS) truncate(ctx context.Context, p Path, length int64) (bool, error) {
	var reply struct{ Boolean bool }
	err := w.call(ctx, p, operation(http.MethodPost, "TRUNCATE", p, "newlength", strconv.FormatInt(length, 10)), &reply)
	return reply.Boolean, err
}

func (w *webHDFS) checkAccess(ctx context.Context, p Path, rights Permission) error {
	return w.call(ctx, p, operation(http.MethodGet, "CHECKACCESS", p, "fsaction", rights.String()[6:]), nil)
}

// delegationToken labels the token for the client that a container will use, which for an hdfs: path speaks RPC.
func (w *webHDFS) delegationToken(ctx context.Context, renewer string) (*token.Token, error) {
	var reply struct{ Token *struct{ URLString string } }
	if err := w.call(ctx, w.root, operation(http.MethodGet, "GETDELEGATIONTOKEN", w.root, "renewer", renewer), &reply); err != nil || reply.Token == nil {
		return nil, err
	}
	encoded, err := base64.RawURLEncoding.DecodeString(reply.Token.URLString)
	if err != nil {
		return nil, err
	}
	issued, err := token.Parse(encoded)
	if err != nil {
		return nil, err
	}
	if w.root.Scheme == hdfsScheme {
		issued.Kind = auth.NameNodeToken
	}
	service, err := w.client.tokenService(ctx, w.root.Authority)
	issued.Service = strings.Replace(service, "ha-hdfs:", "ha-"+w.root.Scheme+":", 1)
	return &issued, err
}

func (w *webHDFS) close() error { return w.web.Close() }
