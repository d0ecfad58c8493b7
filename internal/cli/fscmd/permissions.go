package fscmd

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
)

func (s *shell) chmod(args []string) error {
	mode := args[0]
	if _, err := fs.Permission(0).Change(mode, false); err != nil {
		return fmt.Errorf("chmod : %w", err)
	}
	return s.each(args[1:], s.descending(s.options.has("R"), func(it item) error {
		permission, err := it.Permission.Change(mode, it.IsDir)
		if err != nil || permission == it.Permission {
			return err
		}
		if err := s.files.SetPermission(s.ctx, it.Path, permission); err != nil {
			return fmt.Errorf("changing permissions of '%s': %w", it.shown, err)
		}
		return nil
	}))
}

func isAccountName(name string) bool {
	return regexp.MustCompile(`^[-+_./@a-zA-Z0-9]*$`).MatchString(name)
}

func (s *shell) chown(args []string) error {
	owner, group, _ := strings.Cut(strings.TrimSpace(args[0]), ":")
	switch {
	case !isAccountName(owner + group):
		return misusef("'%s' does not match expected pattern for [owner][:group].", args[0])
	case owner == "" && group == "":
		return misusef("'%s' does not specify owner or group.", args[0])
	}
	return s.setOwner(args[1:], owner, group)
}

func (s *shell) chgrp(args []string) error {
	group := strings.TrimSpace(args[0])
	if group == "" || !isAccountName(group) {
		return misusef("'%s' does not match expected pattern for group", args[0])
	}
	return s.setOwner(args[1:], "", group)
}

func (s *shell) setOwner(args []string, owner, group string) error {
	return s.each(args, s.descending(s.options.has("R"), func(it item) error {
		owner, group := unless(owner, it.Owner), unless(group, it.Group)
		if owner == "" && group == "" {
			return nil
		}
		if err := s.files.SetOwner(s.ctx, it.Path, owner, group); err != nil {
			return fmt.Errorf("changing ownership of '%s': %w", it.shown, err)
		}
		return nil
	}))
}

// unless drops a name that is set already, since setting it may take more rights than the user has.
func unless(wanted, present string) string {
	if wanted == present {
		return ""
	}
	return wanted
}

func (s *shell) getfacl(args []string) error {
	return s.each(args, s.descending(s.options.has("R"), func(it item) error {
		entries, err := s.files.ACL(s.ctx, it.Status)
		if err != nil {
			return err
		}
		s.heading("# file: %s\n# owner: %s\n# group: %s\n", it.shown, it.Owner, it.Group)
		if it.Permission&fs.Sticky != 0 {
			s.heading("# flags: --%s\n", it.Permission.String()[8:])
		}
		for _, entry := range entries {
			s.heading("%s%s\n", entry, effective(entry, entries))
		}
		s.emit(struct {
			fs.Status
			Entries []fs.ACLEntry `json:"entries"`
		}{it.Status, entries}, "\n")
		return nil
	}))
}

// effective notes what the mask leaves of an entry, if it takes anything away.
func effective(entry fs.ACLEntry, all []fs.ACLEntry) string {
	mask := slices.IndexFunc(all, func(e fs.ACLEntry) bool { return e.Type == "mask" && e.Default == entry.Default })
	if mask < 0 || entry.Name == "" && entry.Type != "group" || entry.Access&^all[mask].Access == 0 {
		return ""
	}
	return "\t#effective:" + (entry.Access & all[mask].Access).String()[6:]
}

func (s *shell) setfacl(args []string) error {
	change, entries, err := s.aclChange(args)
	if err != nil {
		return err
	}
	recursive := s.options.has("R")
	forFiles := slices.DeleteFunc(slices.Clone(entries), func(e fs.ACLEntry) bool { return e.Default })
	return s.each(args[len(args)-1:], s.descending(recursive, func(it item) error {
		switch {
		case it.IsDir || !recursive || entries == nil:
			return s.files.ChangeACL(s.ctx, it.Path, change, entries...)
		case len(forFiles) == 0:
			return nil
		}
		return s.files.ChangeACL(s.ctx, it.Path, change, forFiles...)
	}))
}

func (s *shell) aclChange(args []string) (change fs.ACLChange, entries []fs.ACLEntry, err error) {
	for option, meaning := range map[string]fs.ACLChange{
		"b": fs.ACLRemoveAll, "k": fs.ACLRemoveDefault, "m": fs.ACLModify, "x": fs.ACLRemove, "-set": fs.ACLSet,
	} {
		if s.options.has(option) && change != "" {
			return "", nil, misusef("Specified flags contains both remove and modify flags")
		} else if s.options.has(option) {
			change = meaning
		}
	}
	switch {
	case change == "":
		return "", nil, misusef("Expected one of -b, -k, -m, -x or --set options")
	case change == fs.ACLRemoveAll || change == fs.ACLRemoveDefault:
		return change, nil, checkCount(args, 1, 1)
	case len(args) < 2:
		return "", nil, misusef("Missing either <acl_spec> or <path>")
	}
	if entries, err = fs.ParseACL(args[0], change != fs.ACLRemove); err == nil && len(entries) == 0 {
		err = misusef("Missing <acl_spec> entry")
	}
	return change, entries, err
}

func (s *shell) setrep(args []string) error {
	parsed, err := strconv.ParseInt(args[0], 10, 16)
	if err != nil {
		return misusef("Illegal replication, a positive integer expected: %s", args[0])
	} else if parsed < 1 {
		return misusef("replication must be >= 1")
	}
	replication := int(parsed)
	var changed []item
	s.eachItem(s.expandAll(args[1:]), existing(s.descending(true, func(it item) error {
		if it.ErasureCoded && !it.IsDir {
			s.printf("Did not set replication for: %s, because it's an erasure coded file.\n", it.shown)
		} else if !it.IsDir {
			if err := s.files.SetReplication(s.ctx, it.Path, replication); err != nil {
				return err
			}
			s.printf("Replication %d set: %s\n", replication, it.shown)
			changed = append(changed, it)
		}
		return nil
	})))
	if s.options.has("w") {
		s.eachItem(changed, func(it item) error { return s.awaitReplicas(it, replication) })
	}
	return nil
}

func (s *shell) awaitReplicas(it item, replication int) error {
	s.printf("Waiting for %s ...", it.shown)
	err := s.await(func() (bool, error) {
		blocks, err := s.files.Blocks(s.ctx, it.Path)
		return !slices.ContainsFunc(blocks, func(b fs.Block) bool { return len(b.Hosts) != replication }), err
	})
	if err == nil {
		s.printf(" done\n")
	}
	return err
}
