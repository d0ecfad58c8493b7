package namespace

import (
	"maps"
	"slices"
)

const maxACLEntries = 32

// ACLEdit is one of the ways to change an ACL.
type ACLEdit int

// The edits, which are setfacl's -m, -x, --set, -k and -b.
const (
	ModifyEntries ACLEdit = iota
	RemoveEntries
	ReplaceACL
	RemoveDefaultACL
	RemoveACL
)

// EditACL changes a path's ACL.
func (ns *Namespace) EditACL(u *User, path string, edit ACLEdit, spec []ACLEntry) error {
	ns.begin()
	defer ns.end()
	refusal := [...]string{"modify ACL entries", "remove ACL entries", "set ACL", "remove default ACL entries", "remove ACL"}[edit]
	if err := ns.checkWritable("Cannot "+refusal+" on ", path); err != nil {
		return err
	}
	if err := ns.checkACLsEnabled(); err != nil {
		return err
	}
	t, err := ns.owned(u, path)
	if err != nil {
		return err
	}
	if err := t.target().editACL(edit, spec); err != nil {
		return badACL.Errorf("%v Path: %s", err, path)
	}
	return nil
}

func (n *inode) editACL(edit ACLEdit, spec []ACLEntry) error {
	access, defaults := n.accessScope(), scopeOf(n.acl, true)
	switch {
	case edit == RemoveACL || edit == ReplaceACL && len(spec) == 0:
		maps.DeleteFunc(access, func(key aclKey, _ Access) bool { return key.name != "" || key.kind == Mask })
		clear(defaults)
	case edit == RemoveDefaultACL:
		clear(defaults)
	default:
		if err := applyACLSpec(access, defaults, edit, spec); err != nil {
			return err
		}
	}
	if len(defaults) > 0 && !n.isDir() {
		return badACL.Errorf("Invalid ACL: only directories may have a default ACL. Path: %s", n.path())
	}
	n.storeACL(access, defaults)
	return nil
}

func applyACLSpec(access, defaults aclScope, edit ACLEdit, spec []ACLEntry) error {
	accessSpec, defaultSpec := scopeOf(spec, false), scopeOf(spec, true)
	if edit != RemoveEntries {
		if hasDuplicates(spec, edit, access, defaults) {
			return badACL.Errorf("Invalid ACL: multiple entries with same scope, type and name.")
		}
		if i := slices.IndexFunc(spec, func(e ACLEntry) bool { return e.Name != "" && e.Kind >= Mask }); i >= 0 {
			return badACL.Errorf("Invalid ACL: this entry type must not have a name: %s.", spec[i])
		}
	}
	if err := access.apply(edit, accessSpec, nil); err != nil {
		return err
	}
	if err := defaults.apply(edit, defaultSpec, access); err != nil {
		return err
	}
	if !access.has(ForUser) || !access.has(ForGroup) || !access.has(ForOthers) {
		return badACL.Errorf("Invalid ACL: the user, group and other entries are required.")
	}
	if size := max(len(access), len(defaults)); size > maxACLEntries {
		return badACL.Errorf("Invalid ACL: ACL has %d entries, which exceeds maximum of %d.", size, maxACLEntries)
	}
	return nil
}

// hasDuplicates lets a modification name an entry twice if that exists already, as AclTransformation does.
func hasDuplicates(spec []ACLEntry, edit ACLEdit, access, defaults aclScope) bool {
	seen := map[ACLEntry]bool{}
	for _, e := range spec {
		scope := access
		if e.Default {
			scope = defaults
		}
		_, exists := scope[aclKey{e.Kind, e.Name}]
		if e.Access = 0; seen[e] && e.Kind != Mask && (edit != ModifyEntries || !exists) {
			return true
		}
		seen[e] = true
	}
	return false
}

// apply edits one scope. Basic entries that it then lacks are taken from fallback.
func (s aclScope) apply(edit ACLEdit, spec, fallback aclScope) error {
	if edit == RemoveEntries {
		maps.DeleteFunc(spec, func(key aclKey, _ Access) bool { _, present := s[key]; return !present })
	}
	if len(spec) == 0 {
		return nil
	}
	switch edit {
	case RemoveEntries:
		for key := range spec {
			delete(s, key)
		}
	case ReplaceACL:
		clear(s)
		fallthrough
	default:
		maps.Copy(s, spec)
	}
	if len(s) == 1 && s.has(Mask) {
		clear(s) // it has nothing to mask
	}
	for _, kind := range []ACLKind{ForUser, ForGroup, ForOthers} {
		if len(s) > 0 && !s.has(kind) && fallback.has(kind) {
			s[aclKey{kind: kind}] = fallback[aclKey{kind: kind}]
		}
	}
	return s.settleMask(spec.has(Mask))
}

// settleMask makes the mask let through all that the entries under it grant, unless the edit itself was about the mask.
func (s aclScope) settleMask(edited bool) error {
	var union Access
	named := false
	for key, access := range s {
		if key.name != "" || key.kind == ForGroup {
			union |= access
		}
		named = named || key.name != ""
	}
	switch {
	case edited && named && !s.has(Mask):
		return badACL.Errorf("Invalid ACL: mask is required and cannot be deleted.")
	case !edited && (named || s.has(Mask)):
		s[aclKey{kind: Mask}] = union
	}
	return nil
}
