package fs

import (
	"context"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// ACLEntry is one line of an access control list.
type ACLEntry struct {
	Default bool       // for new entries of a folder
	Type    string     // user, group, mask or other
	Name    string     // empty for the owner and the owning group
	Access  Permission // read 4, write 2, execute 1
}

// aclTypes is in the order of their numbers on the wire.
func aclTypes() []string { return []string{"user", "group", "mask", "other"} }

// String is the entry as setfacl takes it, such as default:user:bob:r-x.
func (e ACLEntry) String() string {
	text := e.Type + ":" + e.Name + ":" + e.Access.String()[6:]
	if e.Default {
		return "default:" + text
	}
	return text
}

// MarshalText gives String.
func (e ACLEntry) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// ParseACL reads entries that are separated by commas. For ACLRemove they come without their access.
func ParseACL(spec string, withAccess bool) ([]ACLEntry, error) {
	var entries []ACLEntry
	for text := range strings.FieldsFuncSeq(spec, func(r rune) bool { return r == ',' }) {
		entry, err := parseACLEntry(text, withAccess)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func parseACLEntry(text string, withAccess bool) (entry ACLEntry, err error) {
	rest, isDefault := strings.CutPrefix(strings.TrimRight(text, ":"), "default:")
	kind, rest, _ := strings.Cut(rest, ":")
	name, access, _ := strings.Cut(rest, ":")
	entry = ACLEntry{Default: isDefault, Type: strings.ToLower(kind), Name: name}
	switch {
	case !slices.Contains(aclTypes(), entry.Type):
		return entry, exception.IllegalArgument.Errorf("Invalid type of acl in <aclSpec> :%s", text)
	case withAccess != (access != "") || strings.Contains(access, ":"):
		return entry, exception.IllegalArgument.Errorf("Invalid <aclSpec> : %s", text)
	}
	entry.Access, _ = letterBits(access, "rwx-", 4, 2, 1, 0)
	if withAccess && entry.Access.String()[6:] != access {
		return entry, exception.IllegalArgument.Errorf("Invalid permission in <aclSpec> : %s", text)
	}
	return entry, nil
}

// ACL gives the whole list of a file or folder, with the entries that its mode stands for.
func (c *Client) ACL(ctx context.Context, status Status) ([]ACLEntry, error) {
	var response hdfspb.GetAclStatusResponse
	if status.HasACL {
		n, p, err := c.onHDFS(ctx, status.Path, "getAclStatus")
		if err != nil {
			return nil, err
		}
		if err := n.call(ctx, p, "getAclStatus", &hdfspb.PathRequest{Path: &p.Path}, &response); err != nil {
			return nil, err
		}
	}
	entries, groupBits := []ACLEntry{{Type: "user", Access: status.Permission >> 6 & 7}}, "group"
	var defaults []ACLEntry
	for _, from := range response.Status.GetEntries() {
		entry := ACLEntry{from.GetScope() == 1, aclTypes()[from.GetType()&3], from.GetName(), Permission(from.GetAccess())}
		if entry.Default {
			defaults = append(defaults, entry)
		} else {
			entries, groupBits = append(entries, entry), "mask"
		}
	}
	entries = append(entries,
		ACLEntry{Type: groupBits, Access: status.Permission >> 3 & 7}, ACLEntry{Type: "other", Access: status.Permission & 7})
	return append(entries, defaults...), nil
}

// ACLChange is a way to change an access control list.
type ACLChange string

// The changes. The last two take no entries.
const (
	ACLSet           ACLChange = "setAcl"
	ACLModify        ACLChange = "modifyAclEntries"
	ACLRemove        ACLChange = "removeAclEntries"
	ACLRemoveDefault ACLChange = "removeDefaultAcl"
	ACLRemoveAll     ACLChange = "removeAcl"
)

// ChangeACL changes the access control list of a file or folder on HDFS.
func (c *Client) ChangeACL(ctx context.Context, p Path, change ACLChange, entries ...ACLEntry) error {
	n, p, err := c.onHDFS(ctx, p, string(change))
	if err != nil {
		return err
	}
	request := &hdfspb.AclRequest{Path: &p.Path}
	for _, entry := range entries {
		kind := slices.Index(aclTypes(), entry.Type)
		if kind < 0 {
			return exception.IllegalArgument.Errorf("Invalid type of acl in <aclSpec> :%s", entry)
		}
		wire := &hdfspb.AclEntry{Type: new(int32(kind)), Scope: new(int32(0)), Access: new(int32(entry.Access & 7))}
		if entry.Default {
			*wire.Scope = 1
		}
		if entry.Name != "" {
			wire.Name = &entry.Name
		}
		request.Entries = append(request.Entries, wire)
	}
	return n.call(ctx, p, string(change), request, new(hdfspb.Empty))
}
