package hdfs

import (
	"slices"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

func (c caller) setPermission(r *hdfspb.SetPermissionRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.SetMode(c.user, r.GetPath(), namespace.NewMode(r.GetPermission().GetMode()))
}

func (c caller) setOwner(r *hdfspb.SetOwnerRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.SetOwner(c.user, r.GetPath(), r.GetOwner(), r.GetGroup())
}

func (c caller) setTimes(r *hdfspb.SetTimesRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.SetTimes(c.user, r.GetPath(), r.GetModificationTime(), r.GetAccessTime())
}

func (c caller) setReplication(r *hdfspb.SetReplicationRequest) (*hdfspb.BoolResponse, error) {
	return boolean(c.Namespace.SetReplication(c.user, r.GetPath(), int(int16(r.GetReplication()))))
}

// setErasureCodingPolicy is how every MapReduce job turns erasure coding off for its staging folder.
func (c caller) setErasureCodingPolicy(r *hdfspb.SetPolicyRequest) (*hdfspb.Empty, error) {
	if r.GetPolicy() == "" {
		return nil, checkReplicated("RS-6-3-1024k") // Hadoop's default
	}
	if err := checkReplicated(r.GetPolicy()); err != nil {
		return nil, err
	}
	return nil, c.Namespace.KeepReplicated(c.user, r.GetPath())
}

func checkReplicated(policy string) error {
	if policy == "" || policy == "replication" {
		return nil
	}
	return exception.UnsupportedOperation.Errorf("bobbin has no erasure coding, so it cannot use the policy %s", policy)
}

// getErasureCodingPolicy answers with none, as Hadoop does for replicated files.
func (c caller) getErasureCodingPolicy(r *hdfspb.PathRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.CheckAccess(c.user, r.GetPath(), namespace.Read)
}

// getEncryptionZone answers with none, also for a path that is yet to be made.
func (c caller) getEncryptionZone(r *hdfspb.PathRequest) (*hdfspb.Empty, error) {
	if err := c.Namespace.CheckAccess(c.user, r.GetPath(), namespace.Read); !exception.FileNotFound.Matches(err) {
		return nil, err
	}
	return nil, nil
}

// xattrSpaces are in the order of their numbers on the wire.
func xattrSpaces() []string { return []string{"user", "trusted", "security", "system", "raw"} }

func xattrName(x *hdfspb.XAttr) string {
	spaces := xattrSpaces()
	if n := int(x.GetNamespace()); n >= 0 && n < len(spaces) {
		return spaces[n] + "." + x.GetName()
	}
	return "unknown." + x.GetName()
}

func onlyXAttr(r *hdfspb.XAttrsRequest) (namespace.XAttr, error) {
	if len(r.Xattrs) != 1 {
		return namespace.XAttr{}, exception.IllegalArgument.Errorf("Expected one XAttr, not %d", len(r.Xattrs))
	}
	return namespace.XAttr{Name: xattrName(r.Xattrs[0]), Value: r.Xattrs[0].Value}, nil
}

func (c caller) setXAttr(r *hdfspb.XAttrsRequest) (*hdfspb.Empty, error) {
	x, err := onlyXAttr(r)
	if err != nil {
		return nil, err
	}
	return nil, c.Namespace.SetXAttr(c.user, r.GetPath(), x, namespace.XAttrFlags{Create: r.GetFlags()&1 != 0, Replace: r.GetFlags()&2 != 0})
}

func (c caller) removeXAttr(r *hdfspb.XAttrsRequest) (*hdfspb.Empty, error) {
	x, err := onlyXAttr(r)
	if err != nil {
		return nil, err
	}
	return nil, c.Namespace.RemoveXAttr(c.user, r.GetPath(), x.Name)
}

func (c caller) getXAttrs(r *hdfspb.XAttrsRequest) (*hdfspb.XAttrsResponse, error) {
	var names []string
	for _, x := range r.Xattrs {
		names = append(names, xattrName(x))
	}
	found, err := c.Namespace.XAttrs(c.user, r.GetPath(), names)
	response := &hdfspb.XAttrsResponse{}
	for _, x := range found {
		space, name, _ := strings.Cut(x.Name, ".")
		response.Xattrs = append(response.Xattrs, &hdfspb.XAttr{Namespace: new(int32(slices.Index(xattrSpaces(), space))), Name: &name, Value: x.Value})
	}
	return response, err
}

const aclDefaultScope = 1

func editACL(edit namespace.ACLEdit) func(caller, *hdfspb.AclRequest) (*hdfspb.Empty, error) {
	return func(c caller, r *hdfspb.AclRequest) (*hdfspb.Empty, error) {
		var spec []namespace.ACLEntry
		for _, e := range r.Entries {
			spec = append(spec, namespace.ACLEntry{
				Default: e.GetScope() == aclDefaultScope, Kind: namespace.ACLKind(e.GetType()) & namespace.ForOthers,
				Name: e.GetName(), Access: namespace.Access(e.GetAccess()) & namespace.All,
			})
		}
		return nil, c.Namespace.EditACL(c.user, r.GetPath(), edit, spec)
	}
}

func (c caller) getACLStatus(r *hdfspb.PathRequest) (*hdfspb.GetAclStatusResponse, error) {
	s, entries, err := c.Namespace.ACL(c.user, r.GetPath())
	status := &hdfspb.AclStatus{
		Owner: &s.Owner, Group: &s.Group, Sticky: new(s.Mode&namespace.Sticky != 0), Permission: &hdfspb.Permission{Mode: new(uint32(s.Mode))},
	}
	for _, e := range entries {
		entry := &hdfspb.AclEntry{Type: new(int32(e.Kind)), Scope: new(int32(0)), Access: new(int32(e.Access))}
		if e.Default {
			*entry.Scope = aclDefaultScope
		}
		if e.Name != "" {
			entry.Name = &e.Name
		}
		status.Entries = append(status.Entries, entry)
	}
	return &hdfspb.GetAclStatusResponse{Status: status}, err
}
