package namespace

import (
	"cmp"
	"slices"
)

// ACLKind is whom an entry of an ACL is about.
type ACLKind uint8

// The kinds, in the order and with the numbers that Hadoop gives them.
const (
	ForUser ACLKind = iota
	ForGroup
	Mask
	ForOthers
)

func (k ACLKind) String() string { return [...]string{"user", "group", "mask", "other"}[k&ForOthers] }

// ACLEntry is one line of an ACL. Without a name, ForUser and ForGroup mean the owner and the owning group.
type ACLEntry struct {
	Default bool // handed down to new children, and without effect on the folder itself
	Kind    ACLKind
	Name    string
	Access  Access
}

// String is the form that getfacl prints.
func (e ACLEntry) String() string {
	text := e.Kind.String() + ":" + e.Name + ":" + e.Access.String()
	if e.Default {
		return "default:" + text
	}
	return text
}

// aclScope is the entries of an ACL that are default ones, or those that are not.
type aclScope map[aclKey]Access

type aclKey struct {
	kind ACLKind
	name string
}

func scopeOf(entries []ACLEntry, defaults bool) aclScope {
	scope := aclScope{}
	for _, e := range slices.Backward(entries) { // of two with one key, the first counts
		if e.Default == defaults {
			scope[aclKey{e.Kind, e.Name}] = e.Access
		}
	}
	return scope
}

func (s aclScope) has(kind ACLKind) bool {
	_, ok := s[aclKey{kind: kind}]
	return ok
}

// groupClass is the entry that the mode's group bits stand for.
func (s aclScope) groupClass() aclKey {
	if s.has(Mask) {
		return aclKey{kind: Mask}
	}
	return aclKey{kind: ForGroup}
}

func (s aclScope) entries(defaults bool) []ACLEntry {
	var entries []ACLEntry
	for key, access := range s {
		entries = append(entries, ACLEntry{defaults, key.kind, key.name, access})
	}
	slices.SortFunc(entries, func(a, b ACLEntry) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	return entries
}

func (n *inode) hasAccessACL() bool { return len(n.acl) > 0 && !n.acl[0].Default }

// accessScope is the whole access ACL, with the entries that the mode holds.
func (n *inode) accessScope() aclScope {
	scope := scopeOf(n.acl, false)
	groupBits := ForGroup
	if n.hasAccessACL() {
		groupBits = Mask
	}
	scope[aclKey{kind: ForUser}], scope[aclKey{kind: groupBits}], scope[aclKey{kind: ForOthers}] = n.mode.user(), n.mode.group(), n.mode.other()
	return scope
}

// storeACL splits an ACL between the mode and the list, so that chmod changes the mask.
func (n *inode) storeACL(access, defaults aclScope) {
	inMode := []aclKey{{kind: ForUser}, access.groupClass(), {kind: ForOthers}}
	n.mode = n.mode.with(access[inMode[0]], access[inMode[1]], access[inMode[2]])
	listed := slices.DeleteFunc(access.entries(false), func(e ACLEntry) bool { return slices.Contains(inMode, aclKey{e.Kind, e.Name}) })
	n.acl = append(listed, defaults.entries(true)...)
}

// inherit gives a new inode its mode, and the ACL that its parent hands down.
func (n *inode) inherit(parent *inode, modes Modes) {
	if len(parent.acl) == 0 || !parent.acl[len(parent.acl)-1].Default {
		n.mode = modes.Masked
		return
	}
	n.mode = modes.Unmasked
	access, defaults := scopeOf(parent.acl, true), aclScope{}
	access[aclKey{kind: ForUser}] &= n.mode.user()
	access[access.groupClass()] &= n.mode.group()
	access[aclKey{kind: ForOthers}] &= n.mode.other()
	if n.isDir() {
		defaults = scopeOf(parent.acl, true)
	}
	n.storeACL(access, defaults)
}

// aclPermits decides for a user who is not the owner.
func (n *inode) aclPermits(u *User, wanted Access) bool {
	inGroup := false
	for _, e := range n.acl {
		granted := (e.Access & n.mode.group()).allows(wanted)
		switch {
		case e.Default:
		case e.Kind == ForUser && e.Name == u.Name:
			return granted
		case e.Kind == ForGroup && u.in(cmp.Or(e.Name, n.group)):
			if granted {
				return true
			}
			inGroup = true
		}
	}
	return !inGroup && n.mode.other().allows(wanted)
}

// ACL returns a path's status and those entries of its ACL that the mode does not hold.
func (ns *Namespace) ACL(u *User, path string) (Status, []ACLEntry, error) {
	if err := ns.checkACLsEnabled(); err != nil {
		return Status{}, nil, err
	}
	ns.begin()
	defer ns.end()
	t, err := ns.resolve(u, path, toRead)
	if err != nil {
		return Status{}, nil, err
	}
	n, err := t.existing()
	if err != nil {
		return Status{}, nil, err
	}
	return n.status("", false), n.acl, nil
}

func (ns *Namespace) checkACLsEnabled() error {
	if ns.config.ACLs {
		return nil
	}
	return badACL.Errorf("The ACL operation has been rejected.  Support for ACLs has been disabled by setting dfs.namenode.acls.enabled to false.")
}
