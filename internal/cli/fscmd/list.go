package fscmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/bobbin/bobbin/hadoop/fs"
)

// recursiveGroup is how many entries of -ls -R share their column widths.
const recursiveGroup = 100

// lister is -ls. Its columns only ever widen.
type lister struct {
	*shell
	replication, owner, group, length int
}

func (s *shell) ls(args []string) error {
	l := &lister{shell: s, replication: 3, length: 10}
	return s.each(orDefault(args, "."), func(it item) error {
		if it.IsDir && !s.options.has("d") {
			return l.folder(it)
		}
		l.print([]item{it})
		return nil
	})
}

func (l *lister) recursive() bool { return l.options.has("R") && !l.options.has("d") }

func (l *lister) folder(folder item) error {
	entries, err := l.entries(folder)
	if len(entries) == 0 {
		return err
	}
	group := recursiveGroup
	if !l.recursive() || l.options.has("t") || l.options.has("S") || l.options.has("r") {
		sortByName(entries)
		group = len(entries)
	}
	if !l.recursive() { // Ls ignores the order that -R is given
		l.order(entries)
		if !l.options.has("C") {
			l.heading("Found %d items\n", len(entries))
		}
	}
	for part := range slices.Chunk(entries, group) {
		l.print(part)
	}
	return nil
}

func (l *lister) order(entries []item) {
	direction := 1
	if l.options.has("r") {
		direction = -1
	}
	switch {
	case l.options.has("t"):
		slices.SortStableFunc(entries, func(a, b item) int { return direction * l.time(b).Compare(l.time(a)) })
	case l.options.has("S"):
		slices.SortStableFunc(entries, func(a, b item) int { return direction * cmp.Compare(b.Length, a.Length) })
	case l.options.has("r"):
		slices.Reverse(entries)
	}
}

func (l *lister) time(it item) time.Time {
	if l.options.has("u") {
		return it.AccessTime
	}
	return it.ModTime
}

func (l *lister) print(items []item) {
	policies, policyWidth := map[string]string{}, 0
	for _, it := range items {
		l.replication = max(l.replication, len(strconv.Itoa(it.Replication)))
		l.length = max(l.length, len(strconv.FormatInt(it.Length, 10)))
		l.owner = max(l.owner, utf8.RuneCountInString(it.Owner))
		l.group = max(l.group, utf8.RuneCountInString(it.Group))
		if l.options.has("e") {
			summary, err := l.files.Summarize(l.ctx, it.Path)
			l.report(err)
			policies[it.shown], policyWidth = summary.ErasureCodingPolicy, max(policyWidth, len(summary.ErasureCodingPolicy))
		}
	}
	listed := slices.Values(items)
	if l.recursive() {
		listed = l.withEntries(items)
	}
	l.eachIn(listed, func(it item) error {
		l.emit(it.Status, "%s\n", l.line(it, column(policies[it.shown], policyWidth)))
		if it.IsDir && l.recursive() {
			return l.folder(it)
		}
		return nil
	})
}

func (l *lister) line(it item, policy string) string {
	if l.options.has("C") {
		return it.shown
	}
	kind, replication, acl, name := "-", strconv.Itoa(it.Replication), " ", it.shown
	if it.IsDir {
		kind, replication = "d", "-"
	}
	if it.HasACL {
		acl = "+"
	}
	if l.options.has("q") {
		name = strings.Map(printable, name)
	}
	return fmt.Sprintf("%s%s%s%*s %s%s%s%*s %s %s", kind, it.Permission, acl, l.replication, replication,
		column(it.Owner, l.owner), column(it.Group, l.group), policy, l.length, l.size(it.Length),
		l.time(it).Format("2006-01-02 15:04"), name)
}

// column is left out when no entry has anything for it.
func column(text string, width int) string {
	if width == 0 {
		return ""
	}
	return fmt.Sprintf("%-*s ", width, text)
}

func printable(r rune) rune {
	if !unicode.IsGraphic(r) {
		return '?'
	}
	return r
}

func (s *shell) stat(args []string) error {
	format := "%y"
	if strings.Contains(args[0], "%") {
		format, args = args[0], args[1:]
	}
	if err := checkCount(args, 1, many); err != nil {
		return err
	}
	return s.each(args, s.descending(s.options.has("R"), func(it item) error {
		var line []byte
		for i := 0; i < len(format); i++ {
			if format[i] != '%' {
				line = append(line, format[i])
			} else if i++; i < len(format) {
				line = fmt.Append(line, statField(it, format[i:i+1]))
			}
		}
		s.emit(it.Status, "%s\n", line)
		return nil
	}))
}

func statField(it item, letter string) any {
	kind := "regular file"
	if it.IsDir {
		kind = "directory"
	}
	field, known := map[string]any{
		"a": strconv.FormatInt(int64(it.Permission), 8), "A": it.Permission, "b": it.Length, "F": kind, "g": it.Group,
		"n": it.Path.Name(), "o": it.BlockSize, "r": it.Replication, "u": it.Owner,
		"x": it.AccessTime.UTC().Format(time.DateTime), "X": it.AccessTime.UnixMilli(),
		"y": it.ModTime.UTC().Format(time.DateTime), "Y": it.ModTime.UnixMilli(),
	}[letter]
	if !known {
		return letter
	}
	return field
}

func (s *shell) test(args []string) error {
	if len(s.options) == 0 {
		return misusef("No test flag given")
	} else if len(s.options) > 1 {
		return misusef("Only one test flag is allowed")
	}
	s.eachItem(s.expandAll(args), func(it item) error {
		passed, err := s.passes(it)
		s.failed = s.failed || !passed
		return err
	})
	return nil
}

func (s *shell) passes(it item) (bool, error) {
	switch has := s.options.has; {
	case !it.exists:
		return false, nil
	case has("r"):
		return s.mayAccess(it, 4)
	case has("w"):
		return s.mayAccess(it, 2)
	default:
		return has("e") || has("d") && it.IsDir || has("f") && !it.IsDir || has("s") && it.Length > 0 || has("z") && it.Length == 0, nil
	}
}

func (s *shell) mayAccess(it item, rights fs.Permission) (bool, error) {
	err := s.files.CheckAccess(s.ctx, it.Path, rights)
	if errors.Is(err, os.ErrPermission) {
		return false, nil
	}
	return err == nil, err
}
