package fscmd

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/overlap"
)

// The reasons that Hadoop's PathIOExceptions give.
const (
	noSuchFile     = "No such file or directory"
	fileExists     = "File exists"
	isDirectory    = "Is a directory"
	isNotDirectory = "Is not a directory"
)

// item is a path in the form that the user gave it, like Hadoop's PathData. Only Path is set unless it exists.
type item struct {
	fs.Status
	shown   string
	exists  bool
	fetched *fetched
}

func (it item) fail(reason string) error { return fmt.Errorf("`%s': %s", it.shown, reason) }

// namesFolder reports whether the spelling, such as a closing slash, calls for a folder.
func (it item) namesFolder() bool {
	name := filepath.ToSlash(it.shown)
	name = name[strings.LastIndexByte(name, '/')+1:]
	return name == "" || name == "." || name == ".."
}

func (it item) shownChild(name string) string {
	if it.shown == "." {
		return name
	}
	return strings.TrimSuffix(it.shown, "/") + "/" + name
}

// parsePath takes a Windows drive for the local disk, as PathData does.
func parsePath(arg string) (fs.Path, error) {
	if filepath.VolumeName(arg) != "" && !strings.HasPrefix(arg, "//") {
		return fs.LocalPath(arg), nil
	}
	return fs.ParsePath(arg)
}

func (s *shell) lookUp(p fs.Path, shown string) (item, error) {
	status, err := s.files.Stat(s.ctx, p)
	if errors.Is(err, os.ErrNotExist) {
		return item{Status: fs.Status{Path: s.files.Qualify(p)}, shown: shown}, nil
	}
	return item{Status: status, shown: shown, exists: err == nil}, err
}

// literal is an argument that is no pattern.
func (s *shell) literal(arg string) (item, error) {
	p, err := parsePath(arg)
	if err != nil {
		return item{}, err
	}
	return s.lookUp(p, arg)
}

// local is an argument that names a local file, as the system does or as a file: URI.
func (s *shell) local(arg string) (item, error) {
	if arg == "" {
		return s.literal(arg) // for Hadoop's refusal
	}
	if uri, err := url.Parse(arg); err == nil && uri.Scheme == "file" && uri.Path != "" {
		return s.lookUp(fs.Path{Scheme: "file"}.Join(uri.Path), uri.Path)
	}
	return s.lookUp(fs.LocalPath(arg), arg)
}

// expand gives what a pattern matches, which may be nothing. A plain path gives one item, whether or not it exists.
func (s *shell) expand(arg string) ([]item, error) {
	pattern, err := parsePath(arg)
	if err != nil {
		return nil, err
	}
	matches, err := s.files.Glob(s.ctx, pattern)
	if errors.Is(err, os.ErrNotExist) {
		if pattern.Path = unescape(pattern.Path); filepath.Separator == '/' {
			arg = unescape(arg)
		}
		return []item{{Status: fs.Status{Path: s.files.Qualify(pattern)}, shown: arg}}, nil
	}
	items := make([]item, len(matches))
	for i, match := range matches {
		items[i] = item{Status: match, shown: s.spell(match.Path, pattern), exists: true}
	}
	sortByName(items)
	return items, err
}

func (s *shell) expandAll(args []string) (all []item) {
	for items, err := range overlap.Map(args, func(arg string) ([]item, error) {
		items, err := s.expand(arg)
		if err == nil && len(items) == 0 {
			err = item{shown: arg}.fail(noSuchFile)
		}
		return items, err
	}) {
		if s.stopped() {
			break
		}
		s.report(err)
		all = append(all, items...)
	}
	return all
}

// spell writes a match in the manner of its pattern: with a scheme, absolute, or relative.
func (s *shell) spell(match, pattern fs.Path) string {
	switch {
	case pattern.Scheme != "":
		return match.Scheme + "://" + pattern.Authority + match.Path
	case pattern.IsAbs():
		return fs.Path{Path: match.Path}.String()
	}
	base, up := s.files.Qualify(fs.Path{}), ""
	for !base.Contains(match) && !base.IsRoot() {
		base, up = base.Parent(), up+"../"
	}
	return path.Clean(up + "./" + strings.TrimPrefix(match.Path, base.Path))
}

func unescape(pattern string) string {
	var plain []byte
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		plain = append(plain, pattern[i])
	}
	return string(plain)
}

// entries lists a folder in the file system's order.
func (s *shell) entries(folder item) ([]item, error) {
	if folder.fetched != nil {
		return folder.fetched.entries, folder.fetched.err
	}
	statuses, err := s.files.List(s.ctx, folder.Path)
	items := make([]item, len(statuses))
	for i, status := range statuses {
		items[i] = item{Status: status, shown: folder.shownChild(status.Path.Name()), exists: true}
	}
	return items, err
}

// child is an entry of a folder that need not exist. On Windows a name from HDFS could lead out of a local folder, with a
// backslash, or name a device.
func (s *shell) child(folder item, name string) (item, error) {
	child := item{Status: fs.Status{Path: folder.Path.Join(name)}, shown: folder.shownChild(name)}
	switch {
	case folder.Path.IsLocal() && name != "" && (!filepath.IsLocal(name) || filepath.Base(name) != name):
		return item{}, child.fail("Not a valid name on this system")
	case !folder.exists:
		return child, nil
	}
	return s.lookUp(child.Path, child.shown)
}

// requireParent fails if a missing item has no folder to be created in.
func (s *shell) requireParent(it item) error {
	if !it.namesFolder() {
		if exists, err := s.files.Exists(s.ctx, it.Path.Parent()); exists || err != nil {
			return err
		}
	}
	return it.fail(fmt.Sprintf("%s: `%s'", noSuchFile, it.Path))
}

// sortByName compares as java.net.URI does, where a character that needs escaping counts as its escape.
func sortByName(items []item) {
	slices.SortStableFunc(items, func(a, b item) int {
		x, y := a.Path.Path, b.Path.Path
		for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
			x, y = x[1:], y[1:]
		}
		return rank(x) - rank(y)
	})
}

func rank(rest string) int {
	switch {
	case rest == "":
		return 0
	case rest[0] <= ' ' || strings.IndexByte("\"#%<>?[\\]^`{|}\x7f", rest[0]) >= 0:
		return '%'<<8 | int(rest[0])
	}
	return int(rest[0]) << 8
}
