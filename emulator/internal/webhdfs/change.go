package webhdfs

import (
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/internal/exception"
)

func boolean(result bool, err error) (object, error) { return object{"boolean": result}, err }

func (c *call) mkdirs() (object, error) {
	return boolean(true, c.ns.Mkdirs(c.user, c.path, c.modes(0o755), true))
}

func (c *call) rename() (object, error) {
	destination := c.Get("destination")
	switch {
	case !strings.HasPrefix(destination, "/"):
		return nil, badParameter("destination", `Invalid parameter value: destination = "%s" is not an absolute path.`, destination)
	case c.Get("renameoptions") == "":
		return boolean(c.ns.Rename(c.user, c.path, destination))
	}
	options := namespace.RenameOptions{Overwrite: c.has("renameoptions", "OVERWRITE"), ToTrash: c.has("renameoptions", "TO_TRASH")}
	return nil, c.ns.RenameStrictly(c.user, c.path, destination, options)
}

func (c *call) delete() (object, error) {
	return boolean(c.ns.Delete(c.user, c.path, c.recursive))
}

func (c *call) concat() (object, error) {
	return nil, c.ns.Concat(c.user, c.path, strings.Split(c.Get("sources"), ","))
}

func (c *call) truncate() (object, error) {
	return boolean(c.ns.Truncate(c.user, hdfs.NewClient(), c.path, c.newLength))
}

func (c *call) setOwner() (object, error) {
	if c.Get("owner") == "" && c.Get("group") == "" {
		return nil, exception.IllegalArgument.Errorf("Both owner and group are empty.")
	}
	return nil, c.ns.SetOwner(c.user, c.path, c.Get("owner"), c.Get("group"))
}

func (c *call) setPermission() (object, error) {
	return nil, c.ns.SetMode(c.user, c.path, c.modes(0o755).Masked)
}

func (c *call) setReplication() (object, error) {
	return boolean(c.ns.SetReplication(c.user, c.path, int(c.replication)))
}

func (c *call) setTimes() (object, error) {
	return nil, c.ns.SetTimes(c.user, c.path, c.modified, c.accessed)
}

func (c *call) setQuota() (object, error) {
	return nil, c.ns.SetQuota(c.user, c.path, c.nameQuota, c.spaceQuota)
}
