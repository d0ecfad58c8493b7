package namespace

import (
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// XAttr is an extended attribute. Its name starts with a namespace, as in "user.colour".
type XAttr struct {
	Name  string
	Value []byte
}

// XAttrFlags say whether SetXAttr may make a new attribute, replace one, or both.
type XAttrFlags struct{ Create, Replace bool }

func (ns *Namespace) mayUseXAttr(u *User, path, name string) bool {
	switch space, _, _ := strings.Cut(name, "."); space {
	case "user":
		return true
	case "trusted":
		return ns.isSuperuser(u)
	case "raw":
		return isRaw(path)
	}
	return false
}

func (ns *Namespace) checkXAttrName(u *User, path, name string) error {
	if ns.mayUseXAttr(u, path, name) {
		return nil
	}
	return exception.AccessControl.Errorf("User doesn't have permission for xattr: %s", name)
}

// xattrHolder resolves a path whose attribute is to change, and returns its other attributes.
func (ns *Namespace) xattrHolder(u *User, path, name string) (n *inode, others []XAttr, err error) {
	if err := ns.checkXAttrName(u, path, name); err != nil {
		return nil, nil, err
	}
	t, err := ns.resolve(u, path, toChange)
	if err != nil {
		return nil, nil, err
	}
	if n, err = t.existing(); err != nil {
		return nil, nil, err
	}
	switch {
	case ns.exempt(u) || !strings.HasPrefix(name, "user."):
	case n.isDir() && n.mode&Sticky != 0:
		err = ns.checkOwner(u, t)
	default:
		err = ns.checkAccess(u, n, Write)
	}
	return n, slices.DeleteFunc(slices.Clone(n.xattrs), func(x XAttr) bool { return x.Name == name }), err
}

// SetXAttr sets an extended attribute.
func (ns *Namespace) SetXAttr(u *User, path string, x XAttr, flags XAttrFlags) error {
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot set XAttr on ", path); err != nil {
		return err
	}
	_, bareName, _ := strings.Cut(x.Name, ".")
	if size := len(bareName) + len(x.Value); size > ns.config.MaxXAttrSize {
		return badArgument.Errorf("The XAttr is too big. The maximum combined size of the name and value is %d, but the total size is %d",
			ns.config.MaxXAttrSize, size)
	}
	n, others, err := ns.xattrHolder(u, path, x.Name)
	if err != nil {
		return err
	}
	switch exists := len(others) < len(n.xattrs); {
	case flags == XAttrFlags{}:
		return badArgument.Errorf("A flag must be specified.")
	case exists && !flags.Replace:
		return exception.IO.Errorf("XAttr: %s already exists. The REPLACE flag must be specified.", bareName)
	case !exists && !flags.Create:
		return exception.IO.Errorf("XAttr: %s does not exist. The CREATE flag must be specified.", bareName)
	case len(others) >= ns.config.MaxXAttrs:
		return exception.IO.Errorf("Cannot add additional XAttr to inode, would exceed limit of %d", ns.config.MaxXAttrs)
	}
	n.xattrs = append([]XAttr{x}, others...)
	return nil
}

// RemoveXAttr removes an extended attribute.
func (ns *Namespace) RemoveXAttr(u *User, path, name string) error {
	ns.begin()
	defer ns.end()
	if err := ns.checkWritable("Cannot remove XAttr entry on ", path); err != nil {
		return err
	}
	n, others, err := ns.xattrHolder(u, path, name)
	if err != nil {
		return err
	}
	if len(others) == len(n.xattrs) {
		return exception.IO.Errorf("No matching attributes found for remove operation")
	}
	n.xattrs = others
	return nil
}

// XAttrs returns the named attributes or, without names, all that the user may see.
func (ns *Namespace) XAttrs(u *User, path string, names []string) ([]XAttr, error) {
	for _, name := range names {
		if err := ns.checkXAttrName(u, path, name); err != nil {
			return nil, err
		}
	}
	ns.begin()
	defer ns.end()
	t, err := ns.resolveFor(u, path, toRead, Read)
	if err != nil {
		return nil, err
	}
	n, err := t.existing()
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return slices.DeleteFunc(slices.Clone(n.xattrs), func(x XAttr) bool { return !ns.mayUseXAttr(u, path, x.Name) }), nil
	}
	var found []XAttr
	for _, name := range names {
		i := slices.IndexFunc(n.xattrs, func(x XAttr) bool { return x.Name == name })
		if i < 0 {
			return nil, xattrNotFound.Errorf("At least one of the attributes provided was not found.")
		}
		found = append(found, n.xattrs[i])
	}
	return found, nil
}
