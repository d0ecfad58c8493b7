package fs

import (
	"context"
	"crypto/rand"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/patience"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const clientProtocol = "org.apache.hadoop.hdfs.protocol.ClientProtocol"

// nameNode is one HDFS. It makes the calls about names itself, and leaves file data to a transfer.
type nameNode struct {
	client    *Client
	authority string
	rpc       *ipc.Client

	replication   int
	blockSize     int64
	useHostNames  bool
	protection    ipc.Protection // the least that a DataNode must offer; empty for no SASL
	socketTimeout time.Duration
	defaults      atomic.Pointer[hdfspb.GetServerDefaultsResponse]

	mu        sync.Mutex
	transfers map[*transfer]struct{} // nil once closed
}

func newNameNode(c *Client, p Path) (store, error) {
	if p.Authority == "" {
		return nil, exception.IO.Errorf("Incomplete HDFS URI, no host: hdfs://%s", p.Path)
	}
	settings := c.conf.Reader()
	addresses, err := nameNodeAddresses(settings, p.Authority)
	if err != nil {
		return nil, err
	}
	protection, err := transferProtection(c)
	if err != nil {
		return nil, err
	}
	name := "the NameNode"
	if canonicalRoot(p) == canonicalRoot(c.defaultFS) {
		name += " (fs.defaultFS)"
	}
	return &nameNode{
		client: c, authority: p.Authority,
		rpc: ipc.NewClient(c.identity.Dress(ipc.ClientConfig{
			Addresses: addresses, Protocol: clientProtocol, Name: name, Dial: c.dial,
			ReplyTimeout: patience.Reply(settings), FailoverTimeout: patience.NameNodes(c.conf, settings),
		}, "dfs.namenode.kerberos.principal")),
		protection:    protection,
		replication:   settings.Int("dfs.replication", 3),
		blockSize:     settings.Bytes("dfs.blocksize", 128<<20),
		useHostNames:  settings.Bool("dfs.client.use.datanode.hostname", false),
		socketTimeout: settings.Duration("dfs.client.socket-timeout", time.Minute),
		transfers:     map[*transfer]struct{}{},
	}, settings.Err()
}

func transferProtection(c *Client) (ipc.Protection, error) {
	levels, err := auth.ParseProtection(c.conf, "dfs.data.transfer.protection")
	for _, level := range ipc.Protections() {
		if c.identity.Kerberized() && slices.Contains(levels, level) {
			return level, nil
		}
	}
	return "", err
}

// nameNodeAddresses resolves an authority, which is a host or a highly available name service.
func nameNodeAddresses(settings *conf.Reader, authority string) ([]string, error) {
	var addresses []string
	service := withoutDefaultPort(authority)
	for _, id := range settings.Strings("dfs.ha.namenodes." + service) {
		key := "dfs.namenode.rpc-address." + service + "." + id
		address := settings.Trimmed(key, "")
		if address == "" {
			return nil, exception.IllegalArgument.Errorf("The NameNode %s of %s has no address: set %s", id, authority, key)
		}
		addresses = append(addresses, withDefaultPort(address))
	}
	if len(addresses) == 0 {
		addresses = []string{withDefaultPort(authority)}
	}
	return addresses, nil
}

// withoutDefaultPort finds the name service in hdfs://NAME:8020, which stock clients write for a job's resources.
func withoutDefaultPort(authority string) string {
	return strings.TrimSuffix(authority, ":"+defaultNameNodePort)
}

func withDefaultPort(address string) string {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return address + ":" + defaultNameNodePort
	}
	return address
}

// checkName refuses what DFSUtilClient.isValidName does.
func checkName(p Path) error {
	if strings.Contains(p.Path, ":") || slices.Contains(strings.Split(p.Path, "/"), "..") {
		return exception.IllegalArgument.Errorf("Pathname %s from %s is not a valid DFS filename.", p.Path, p)
	}
	return nil
}

// call makes a call that is about p.
func (n *nameNode) call(ctx context.Context, p Path, method string, request, response proto.Message) error {
	if err := checkName(p); err != nil {
		return err
	}
	return n.rpc.Call(ctx, method, request, response)
}

func (n *nameNode) stat(ctx context.Context, p Path) (Status, error) {
	var response hdfspb.FileStatusResponse
	if err := n.call(ctx, p, "getFileInfo", &hdfspb.PathRequest{Path: &p.Path}, &response); err != nil {
		return Status{}, err
	}
	if response.Status == nil {
		return Status{}, exception.FileNotFound.Errorf("File does not exist: %s", p)
	}
	return statusFromWire(p, response.Status), nil
}

func (n *nameNode) list(ctx context.Context, p Path, located bool) ([]Status, error) {
	var statuses []Status
	request := &hdfspb.GetListingRequest{Path: &p.Path, StartAfter: []byte{}, NeedLocation: &located}
	for {
		var response hdfspb.GetListingResponse
		if err := n.call(ctx, p, "getListing", request, &response); err != nil {
			return nil, err
		}
		if response.Listing == nil {
			return nil, exception.FileNotFound.Errorf("File %s does not exist.", p)
		}
		entries := response.Listing.Entries
		statuses = slices.Grow(statuses, len(entries))
		for _, entry := range entries {
			statuses = append(statuses, statusFromWire(p, entry))
		}
		if response.Listing.GetRemaining() == 0 || len(entries) == 0 {
			return statuses, nil
		}
		request.StartAfter = entries[len(entries)-1].Name
	}
}

func (n *nameNode) locate(ctx context.Context, p Path) (*hdfspb.LocatedBlocks, error) {
	var response hdfspb.GetBlockLocationsResponse
	request := &hdfspb.GetBlockLocationsRequest{Path: &p.Path, Offset: new(uint64(0)), Length: new(uint64(1<<63 - 1))}
	if err := n.call(ctx, p, "getBlockLocations", request, &response); err != nil {
		return nil, err
	}
	if response.Locations == nil {
		return nil, exception.FileNotFound.Errorf("File does not exist: %s", p.Path)
	}
	return response.Locations, nil
}

func (n *nameNode) blocks(ctx context.Context, p Path) ([]Block, error) {
	located, err := n.locate(ctx, p)
	return blocksFromWire(located), err
}

func (n *nameNode) mkdirs(ctx context.Context, p Path, permission Permission) error {
	request := &hdfspb.MkdirsRequest{Path: &p.Path, Masked: permission.wire(), CreateParent: new(true)}
	return n.call(ctx, p, "mkdirs", request, new(hdfspb.BoolResponse))
}

func (n *nameNode) rename(ctx context.Context, from, to Path, overwrite bool) error {
	if err := checkName(to); err != nil {
		return err
	}
	request := &hdfspb.RenameRequest{Source: &from.Path, Destination: &to.Path, Overwrite: &overwrite}
	return n.call(ctx, from, "rename2", request, new(hdfspb.Empty))
}

func (n *nameNode) delete(ctx context.Context, p Path, recursive bool) error {
	return n.call(ctx, p, "delete", &hdfspb.DeleteRequest{Path: &p.Path, Recursive: &recursive}, new(hdfspb.BoolResponse))
}

func (n *nameNode) setPermission(ctx context.Context, p Path, permission Permission) error {
	request := &hdfspb.SetPermissionRequest{Path: &p.Path, Permission: permission.wire()}
	return n.call(ctx, p, "setPermission", request, new(hdfspb.Empty))
}

func (n *nameNode) setOwner(ctx context.Context, p Path, owner, group string) error {
	request := &hdfspb.SetOwnerRequest{Path: &p.Path}
	if owner != "" {
		request.Owner = &owner
	}
	if group != "" {
		request.Group = &group
	}
	return n.call(ctx, p, "setOwner", request, new(hdfspb.Empty))
}

func (n *nameNode) setReplication(ctx context.Context, p Path, replication int) error {
	var response hdfspb.BoolResponse
	request := &hdfspb.SetReplicationRequest{Path: &p.Path, Replication: new(uint32(replication))}
	if err := n.call(ctx, p, "setReplication", request, &response); err != nil || response.GetResult() {
		return err
	}
	return exception.IO.Errorf("Could not set replication for: %s", p)
}

func (n *nameNode) setTimes(ctx context.Context, p Path, modified, accessed time.Time) error {
	request := &hdfspb.SetTimesRequest{Path: &p.Path, ModificationTime: timeToWire(modified), AccessTime: timeToWire(accessed)}
	return n.call(ctx, p, "setTimes", request, new(hdfspb.Empty))
}

func (n *nameNode) truncate(ctx context.Context, p Path, length int64) (bool, error) {
	var response hdfspb.BoolResponse
	request := &hdfspb.TruncateRequest{Path: &p.Path, Length: &length, Client: new("bobbin-" + rand.Text())}
	err := n.call(ctx, p, "truncate", request, &response)
	return response.GetResult(), err
}

func (n *nameNode) checkAccess(ctx context.Context, p Path, rights Permission) error {
	return n.call(ctx, p, "checkAccess", &hdfspb.CheckAccessRequest{Path: &p.Path, Access: new(int32(rights))}, new(hdfspb.Empty))
}

// serverDefaults asks once.
func (n *nameNode) serverDefaults(ctx context.Context) (*hdfspb.GetServerDefaultsResponse, error) {
	if known := n.defaults.Load(); known != nil {
		return known, nil
	}
	response := new(hdfspb.GetServerDefaultsResponse)
	if err := n.rpc.Call(ctx, "getServerDefaults", new(hdfspb.Empty), response); err != nil {
		return nil, err
	}
	n.defaults.Store(response)
	return response, nil
}

func (n *nameNode) close() error {
	n.mu.Lock()
	transfers := n.transfers
	n.transfers = nil
	n.mu.Unlock()
	for t := range transfers {
		t.end(errClosed())
	}
	return n.rpc.Close()
}
