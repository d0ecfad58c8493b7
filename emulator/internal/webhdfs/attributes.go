package webhdfs

import (
	"encoding/json"
	"slices"

	"github.com/bobbin/bobbin/emulator/internal/namespace"
)

func (c *call) getXAttrs() (object, error) {
	found, err := c.ns.XAttrs(c.user, c.path, slices.DeleteFunc(c.Values["xattr.name"], func(name string) bool { return name == "" }))
	encoded := []object{}
	for _, x := range found {
		one := object{"name": x.Name, "value": nil}
		if len(x.Value) > 0 {
			one["value"] = encodeXAttr(x.Value, c.Get("encoding"))
		}
		encoded = append(encoded, one)
	}
	return object{"XAttrs": encoded}, err
}

func (c *call) listXAttrs() (object, error) {
	found, err := c.ns.XAttrs(c.user, c.path, nil)
	if err != nil {
		return nil, err
	}
	names := []string{}
	for _, x := range found {
		names = append(names, x.Name)
	}
	list, err := json.Marshal(names)
	return object{"XAttrNames": string(list)}, err // JSON within JSON, as in Hadoop
}

func (c *call) setXAttr() (object, error) {
	value, err := decodeXAttr(c.Get("xattr.value"))
	if err != nil {
		return nil, err
	}
	flags := namespace.XAttrFlags{Create: c.has("flag", "CREATE"), Replace: c.has("flag", "REPLACE")}
	return nil, c.ns.SetXAttr(c.user, c.path, namespace.XAttr{Name: c.Get("xattr.name"), Value: value}, flags)
}

func (c *call) removeXAttr() (object, error) {
	return nil, c.ns.RemoveXAttr(c.user, c.path, c.Get("xattr.name"))
}

func (c *call) aclStatus() (object, error) {
	status, entries, err := c.ns.ACL(c.user, c.path)
	lines := []string{}
	for _, e := range entries {
		lines = append(lines, e.String())
	}
	return object{"AclStatus": object{
		"owner": status.Owner, "group": status.Group, "permission": octal(status.Mode), "stickyBit": status.Mode&namespace.Sticky != 0, "entries": lines,
	}}, err
}

func editACL(edit namespace.ACLEdit) operation {
	return func(c *call) (object, error) {
		spec, err := parseACL(c.Get("aclspec"), edit != namespace.RemoveEntries)
		if err != nil {
			return nil, err
		}
		return nil, c.ns.EditACL(c.user, c.path, edit, spec)
	}
}
