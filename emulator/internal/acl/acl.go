// Package acl reads Hadoop's access control lists.
package acl

import (
	"slices"
	"strings"
)

// List is an AccessControlList.
type List struct {
	users, groups []string
}

// Parse reads users, a space, then groups, each with commas between them. A star is everyone.
func Parse(text string) List {
	users, groups, _ := strings.Cut(text, " ")
	names := func(list string) []string {
		return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r <= ' ' })
	}
	return List{names(users), names(groups)}
}

// Allows looks up the user's groups only if it has to.
func (l List) Allows(user string, groupsOf func(user string) []string) bool {
	if slices.Contains(l.users, "*") || slices.Contains(l.groups, "*") || slices.Contains(l.users, user) {
		return true
	}
	return len(l.groups) > 0 && slices.ContainsFunc(groupsOf(user), func(group string) bool { return slices.Contains(l.groups, group) })
}
