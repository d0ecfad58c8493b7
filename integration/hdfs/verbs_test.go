package hdfs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/hadoop/fs"
	pb "github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const blockSize = 1 << 20

func verbs() map[string]verb {
	all := map[string]verb{
		"stat": stat, "list": list, "summary": summary, "blocks": blocks, "xattrs": xattrs, "acl": acl,
		"write": write, "append": appendTo, "read": read, "await": awaitClosed, "begin": beginBlock,
		"snapshots": snapshots, "snapshottables": snapshottables, "diff": snapshotDiff, "web": web,
	}
	for method, request := range requestsWithoutResult() {
		all[method] = func(u *user, a arguments) (string, error) {
			return "", u.call(wireName(method), request(u, a), &pb.Empty{})
		}
	}
	for method, request := range requestsWithBoolean() {
		all[method] = func(u *user, a arguments) (string, error) {
			var response pb.BoolResponse
			err := u.call(method, request(u, a), &response)
			return fmt.Sprint(response.GetResult()), err
		}
	}
	return all
}

// wireName lets "append" mean writing too, and "reopen" only the NameNode's call.
func wireName(verb string) string { return strings.Replace(verb, "reopen", "append", 1) }

type requests = map[string]func(*user, arguments) proto.Message

func pathOnly(_ *user, a arguments) proto.Message { return &pb.PathRequest{Path: a.text(0)} }

func mode(a arguments, i int) *pb.Permission {
	return &pb.Permission{Mode: new(uint32(*a.number(i, 8)))}
}

func has(a arguments, word string) *bool { return new(slices.Contains(a, word)) }

func rename(_ *user, a arguments) proto.Message {
	return &pb.RenameRequest{Source: a.text(0), Destination: a.text(1), Overwrite: has(a, "overwrite"), MoveToTrash: has(a, "trash")}
}

func requestsWithBoolean() requests {
	return requests{
		"isFileClosed": pathOnly, "rename": rename,
		"mkdirs": func(_ *user, a arguments) proto.Message {
			return &pb.MkdirsRequest{Path: a.text(0), Masked: mode(a, 1), CreateParent: new(!*has(a, "strict"))}
		},
		"delete": func(_ *user, a arguments) proto.Message {
			return &pb.DeleteRequest{Path: a.text(0), Recursive: has(a, "recursive")}
		},
		"truncate": func(u *user, a arguments) proto.Message {
			return &pb.TruncateRequest{Path: a.text(0), Length: a.number(1, 10), Client: u.client()}
		},
		"setReplication": func(_ *user, a arguments) proto.Message {
			return &pb.SetReplicationRequest{Path: a.text(0), Replication: new(uint32(*a.number(1, 10)))}
		},
		"complete": func(u *user, a arguments) proto.Message {
			return &pb.CompleteRequest{Path: a.text(0), Client: u.client(), FileId: new(uint64(0))}
		},
		"recoverLease": func(u *user, a arguments) proto.Message {
			return &pb.RecoverLeaseRequest{Path: a.text(0), Client: u.client()}
		},
		"setSafeMode": func(_ *user, a arguments) proto.Message {
			return &pb.SetSafeModeRequest{Action: pb.SafeModeAction(pb.SafeModeAction_value[a[0]]).Enum()}
		},
	}
}

func requestsWithoutResult() requests {
	snapshot := func(_ *user, a arguments) proto.Message {
		return &pb.SnapshotRequest{Path: a.text(0), Name: a.text(1), OtherName: a.optional(2)}
	}
	return requests{
		"rename2": rename, "create": create, "setXAttr": changeXAttr, "removeXAttr": changeXAttr,
		"setAcl": changeACL, "modifyAclEntries": changeACL, "removeAclEntries": changeACL, "removeAcl": pathOnly, "removeDefaultAcl": pathOnly,
		"allowSnapshot": pathOnly, "disallowSnapshot": pathOnly, "createSnapshot": snapshot, "deleteSnapshot": snapshot, "renameSnapshot": snapshot,
		"getErasureCodingPolicy": pathOnly, "getEZForPath": pathOnly, "getPreferredBlockSize": pathOnly,
		"setErasureCodingPolicy": func(_ *user, a arguments) proto.Message {
			return &pb.SetPolicyRequest{Path: a.text(0), Policy: a.text(1)}
		},
		"reopen": func(u *user, a arguments) proto.Message {
			return &pb.AppendRequest{Path: a.text(0), Client: u.client()}
		},
		"concat": func(_ *user, a arguments) proto.Message { return &pb.ConcatRequest{Target: a.text(0), Sources: a[1:]} },
		"setPermission": func(_ *user, a arguments) proto.Message {
			return &pb.SetPermissionRequest{Path: a.text(0), Permission: mode(a, 1)}
		},
		"setOwner": func(_ *user, a arguments) proto.Message {
			return &pb.SetOwnerRequest{Path: a.text(0), Owner: a.optional(1), Group: a.optional(2)}
		},
		"setTimes": func(_ *user, a arguments) proto.Message {
			return &pb.SetTimesRequest{Path: a.text(0), ModificationTime: a.number(1, 10), AccessTime: a.number(2, 10)}
		},
		"setQuota": func(_ *user, a arguments) proto.Message {
			return &pb.SetQuotaRequest{Path: a.text(0), NameQuota: a.number(1, 10), SpaceQuota: a.number(2, 10)}
		},
		"checkAccess": func(_ *user, a arguments) proto.Message {
			return &pb.CheckAccessRequest{Path: a.text(0), Access: new(int32(*a.number(1, 8)))}
		},
		"addBlock": func(u *user, a arguments) proto.Message {
			return &pb.AddBlockRequest{Path: a.text(0), Client: u.client(), FileId: new(uint64(*a.number(1, 10)))}
		},
	}
}

// create leaves the file open: PATH MODE [overwrite] [strict] [tiny].
func create(u *user, a arguments) proto.Message {
	request := &pb.CreateRequest{
		Path: a.text(0), Masked: mode(a, 1), Client: u.client(), Flags: new(uint32(1)),
		CreateParent: new(!*has(a, "strict")), Replication: new(uint32(1)), BlockSize: new(int64(blockSize)),
	}
	if *has(a, "overwrite") {
		*request.Flags |= 2
	}
	if *has(a, "tiny") {
		*request.BlockSize = 512
	}
	return request
}

func xattr(name string) *pb.XAttr {
	space, name, _ := strings.Cut(name, ".")
	return &pb.XAttr{Namespace: new(int32(slices.Index([]string{"user", "trusted", "security", "system", "raw"}, space))), Name: &name}
}

// changeXAttr takes PATH NAME VALUE FLAGS.
func changeXAttr(_ *user, a arguments) proto.Message {
	x := xattr(a[1])
	x.Value = []byte(*a.text(2))
	return &pb.XAttrsRequest{Path: a.text(0), Xattrs: []*pb.XAttr{x}, Flags: new(uint32(*a.number(3, 10)))}
}

// changeACL takes PATH and entries such as d:u:ann:5.
func changeACL(_ *user, a arguments) proto.Message {
	request := &pb.AclRequest{Path: a.text(0)}
	for _, text := range a[1:] {
		entry := &pb.AclEntry{Scope: new(int32(0))}
		if strings.HasPrefix(text, "d:") {
			text, *entry.Scope = text[2:], 1
		}
		parts := arguments(strings.Split(text, ":"))
		entry.Type, entry.Name, entry.Access = new(int32(strings.Index("ugmo", parts[0]))), parts.optional(1), new(int32(*parts.number(2, 8)))
		request.Entries = append(request.Entries, entry)
	}
	return request
}

func describe(s *pb.FileStatus) string {
	// Times that a call has set are small; the others are the clock's.
	clock := func(t uint64) string {
		if t > math.MaxInt32 {
			return "now"
		}
		return fmt.Sprint(t)
	}
	return fmt.Sprintf("%s %s %o %s:%s length=%d replication=%d children=%d flags=%d times=%s,%s", s.GetName(), s.GetType(), s.GetPermission().GetMode(),
		s.GetOwner(), s.GetGroup(), s.GetLength(), s.GetReplication(), s.GetChildren(), s.GetFlags(), clock(s.GetModificationTime()), clock(s.GetAccessTime()))
}

func stat(u *user, a arguments) (string, error) {
	var response pb.FileStatusResponse
	if err := u.call("getFileInfo", pathOnly(u, a), &response); err != nil || response.Status == nil {
		return "none", err
	}
	return describe(response.Status), nil
}

// list takes PATH [AFTER].
func list(u *user, a arguments) (string, error) {
	var response pb.GetListingResponse
	request := &pb.GetListingRequest{Path: a.text(0), StartAfter: []byte(*a.text(1)), NeedLocation: new(true)}
	if err := u.call("getListing", request, &response); err != nil || response.Listing == nil {
		return "none", err
	}
	var entries []string
	for _, entry := range response.Listing.Entries {
		entries = append(entries, fmt.Sprintf("%s blocks=%d", describe(entry), len(entry.GetLocations().GetBlocks())))
	}
	return fmt.Sprintf("[%s] %d more", strings.Join(entries, "; "), response.Listing.GetRemaining()), nil
}

func summary(u *user, a arguments) (string, error) {
	var response pb.GetContentSummaryResponse
	err := u.call("getContentSummary", pathOnly(u, a), &response)
	s := response.GetSummary()
	return fmt.Sprintf("folders=%d files=%d length=%d space=%d quotas=%d,%d retained=%d,%d,%d %s", s.GetDirectories(), s.GetFiles(), s.GetLength(), s.GetSpaceConsumed(),
		s.GetNameQuota(), s.GetSpaceQuota(), s.GetSnapshotDirectories(), s.GetSnapshotFiles(), s.GetSnapshotLength(), s.GetErasureCodingPolicy()), err
}

// blocks takes PATH OFFSET LENGTH.
func blocks(u *user, a arguments) (string, error) {
	var response pb.GetBlockLocationsResponse
	err := u.call("getBlockLocations", &pb.GetBlockLocationsRequest{Path: a.text(0), Offset: new(uint64(*a.number(1, 10))), Length: new(uint64(*a.number(2, 10)))}, &response)
	l := response.GetLocations()
	text := fmt.Sprintf("length=%d open=%t last=%d,%t", l.GetFileLength(), l.GetUnderConstruction(), l.GetLastBlock().GetOffset(), l.GetLastBlockComplete())
	for _, b := range l.GetBlocks() {
		text += fmt.Sprintf(" %d+%d", b.GetOffset(), b.GetBlock().GetLength())
	}
	return text, err
}

func xattrs(u *user, a arguments) (string, error) {
	request, response := &pb.XAttrsRequest{Path: a.text(0)}, &pb.XAttrsResponse{}
	for _, name := range a[1:] {
		request.Xattrs = append(request.Xattrs, xattr(name))
	}
	err := u.call("getXAttrs", request, response)
	var found []string
	for _, x := range response.Xattrs {
		found = append(found, fmt.Sprintf("%d.%s=%s", x.GetNamespace(), x.GetName(), x.GetValue()))
	}
	return fmt.Sprint(found), err
}

func acl(u *user, a arguments) (string, error) {
	var response pb.GetAclStatusResponse
	err := u.call("getAclStatus", pathOnly(u, a), &response)
	text := fmt.Sprintf("%o", response.GetStatus().GetPermission().GetMode())
	for _, e := range response.GetStatus().GetEntries() {
		text += fmt.Sprintf(" %s%c:%s:%d", []string{"", "d:"}[e.GetScope()], "ugmo"[e.GetType()], e.GetName(), e.GetAccess())
	}
	return text, err
}

func content(size int64) []byte {
	phrase := fmt.Appendf(nil, "%d bytes,", size)
	return bytes.Repeat(phrase, int(size)/len(phrase)+1)[:size]
}

func fill(w io.WriteCloser, size int64) error {
	_, err := w.Write(content(size))
	return errors.Join(err, w.Close())
}

// write takes PATH SIZE [overwrite].
func write(u *user, a arguments) (string, error) {
	w, err := u.files.Create(context.Background(), fs.Path{Path: a[0]}, fs.CreateOptions{BlockSize: blockSize, Overwrite: *has(a, "overwrite")})
	if err != nil {
		return "", err
	}
	return "", fill(w, *a.number(1, 10))
}

func appendTo(u *user, a arguments) (string, error) {
	w, err := u.files.Append(context.Background(), fs.Path{Path: a[0]})
	if err != nil {
		return "", err
	}
	return "", fill(w, *a.number(1, 10))
}

func read(u *user, a arguments) (string, error) {
	data, err := u.files.ReadFile(context.Background(), fs.Path{Path: a[0]})
	return fmt.Sprintf("%d bytes, crc %08x", len(data), crc32.ChecksumIEEE(data)), err
}

// awaitClosed polls, as clients do after a truncate or a lease recovery: nothing tells them of the end.
func awaitClosed(u *user, a arguments) (string, error) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		var closed pb.BoolResponse
		if err := u.call("isFileClosed", pathOnly(u, a), &closed); err != nil || closed.GetResult() {
			return "", err
		}
	}
	return "still open", nil
}

func snapshots(u *user, a arguments) (string, error) {
	var response pb.GetSnapshotListingResponse
	err := u.call("getSnapshotListing", pathOnly(u, a), &response)
	var names []string
	for _, s := range response.GetListing().GetSnapshots() {
		names = append(names, string(s.GetStatus().GetName()))
	}
	return strings.Join(names, " "), err
}

func snapshottables(u *user, _ arguments) (string, error) {
	var response pb.GetSnapshottableDirListingResponse
	err := u.call("getSnapshottableDirListing", &pb.Empty{}, &response)
	var paths []string
	for _, dir := range response.GetListing().GetDirectories() {
		if path := strings.TrimSuffix(string(dir.Parent), "/") + "/" + string(dir.GetStatus().GetName()); strings.HasPrefix(path+"/", u.root+"/") {
			paths = append(paths, path)
		}
	}
	return strings.Join(paths, " "), err
}

func snapshotDiff(u *user, a arguments) (string, error) {
	var response pb.GetSnapshotDiffReportResponse
	err := u.call("getSnapshotDiffReport", &pb.SnapshotRequest{Path: a.text(0), Name: a.text(1), OtherName: a.text(2)}, &response)
	var changes []string
	for _, change := range response.GetDiff().GetChanges() {
		changes = append(changes, strings.TrimSpace(fmt.Sprintf("%s ./%s %s", change.GetLabel(), change.Path, change.Target)))
	}
	return strings.Join(changes, ", "), err
}
