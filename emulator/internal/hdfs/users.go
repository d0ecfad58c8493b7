package hdfs

import (
	"errors"
	"os/user"
	"strings"
	"sync"

	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/hadoop/conf"
)

const (
	staticGroupsKey = "hadoop.user.group.static.mapping.overrides"
	// maxKnownUsers bounds the cache, since clients may call themselves anything.
	maxKnownUsers = 10_000
)

// users finds groups as Hadoop does: in the static mapping, or else in the NameNode's operating system.
type users struct {
	static map[string][]string

	mu    sync.Mutex
	known map[string]*namespace.User
}

func newUsers(settings *conf.Reader) *users {
	u := &users{static: map[string][]string{}, known: map[string]*namespace.User{}}
	for mapping := range strings.SplitSeq(settings.Trimmed(staticGroupsKey, ""), ";") {
		name, groups, _ := strings.Cut(strings.TrimSpace(mapping), "=")
		if strings.Contains(groups, "=") {
			settings.Reject(staticGroupsKey, errors.New("expected USER=GROUP,GROUP;USER=GROUP"))
		}
		u.static[name] = strings.FieldsFunc(groups, func(r rune) bool { return r == ',' })
	}
	return u
}

func (u *users) find(name string) *namespace.User {
	u.mu.Lock()
	defer u.mu.Unlock()
	if found := u.known[name]; found != nil {
		return found
	}
	groups := sync.OnceValue(func() []string { // the superuser needs none, and asking the system loads its libraries
		if groups, static := u.static[name]; static {
			return groups
		}
		return systemGroups(name)
	})
	if len(u.known) >= maxKnownUsers {
		clear(u.known)
	}
	u.known[name] = &namespace.User{Name: name, Groups: groups}
	return u.known[name]
}

// systemGroups is empty for a user whom the system does not know.
func systemGroups(name string) (groups []string) {
	account, err := user.Lookup(name)
	if err != nil {
		return nil
	}
	ids, _ := account.GroupIds()
	for _, id := range ids {
		if group, err := user.LookupGroupId(id); err == nil {
			groups = append(groups, group.Name)
		}
	}
	return groups
}
