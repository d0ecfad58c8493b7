//go:build unix

package fs

import (
	"os"
	"os/user"
	"strconv"
	"sync"
	"syscall"
)

// ownerNames remembers the names of user and group ids, since each look-up reads a file.
type ownerNames struct{ users, groups sync.Map }

func (n *ownerNames) of(info os.FileInfo) (owner, group string) {
	stat := info.Sys().(*syscall.Stat_t)
	return remembered(&n.users, stat.Uid, userName), remembered(&n.groups, stat.Gid, groupName)
}

func remembered(names *sync.Map, id uint32, lookUp func(id string) string) string {
	name, ok := names.Load(id)
	if !ok {
		name, _ = names.LoadOrStore(id, lookUp(strconv.FormatUint(uint64(id), 10)))
	}
	return name.(string)
}

func userName(id string) string {
	if found, err := user.LookupId(id); err == nil {
		return found.Username
	}
	return id
}

func groupName(id string) string {
	if found, err := user.LookupGroupId(id); err == nil {
		return found.Name
	}
	return id
}

func chown(name, owner, group string) error {
	uid, gid := -1, -1
	if owner != "" {
		found, err := user.Lookup(owner)
		if err != nil {
			return err
		}
		uid, _ = strconv.Atoi(found.Uid) // always a number on Unix
	}
	if group != "" {
		found, err := user.LookupGroup(group)
		if err != nil {
			return err
		}
		gid, _ = strconv.Atoi(found.Gid)
	}
	return os.Chown(name, uid, gid)
}

func checkAccess(name string, access Permission) error { return syscall.Access(name, uint32(access)) }
