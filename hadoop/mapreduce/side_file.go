package mapreduce

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
)

// SideFile is an entry of Hadoop's distributed cache: a file, folder or archive that every task finds in its folder.
type SideFile struct {
	Path fs.Path
	// Alias is the name after #, if there is one.
	Alias string
}

// ParseSideFile reads a URI such as hdfs:///dict/words-v2.txt#words, or a path in its place. As in Hadoop, %20 is a
// space. What a URI could not hold, such as a space or a lone %, stands for itself.
func ParseSideFile(uri string) (SideFile, error) {
	name, alias, _ := strings.Cut(uri, "#")
	path, err := fs.ParsePath(unescape(name))
	if err != nil {
		return SideFile{}, fmt.Errorf("side file %q: %w", uri, err)
	}
	if alias = unescape(alias); alias != "" && !filepath.IsLocal(alias) {
		return SideFile{}, fmt.Errorf("side file %q: Resource name must be relative, and stay in the task's folder", uri)
	}
	return SideFile{Path: path, Alias: alias}, nil
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// Local takes a path without a scheme for a file of this machine.
func (f SideFile) Local() SideFile {
	if f.Path.Scheme == "" {
		f.Path = fs.LocalPath(f.Path.OSPath())
	}
	return f
}

// Name is what tasks call the file.
func (f SideFile) Name() string { return cmp.Or(f.Alias, f.Path.Name()) }

// String is the URI, escaped so that it can stand in a list with commas.
func (f SideFile) String() string {
	uri := url.URL{Scheme: f.Path.Scheme, Host: f.Path.Authority, Path: f.Path.Path, Fragment: f.Alias, OmitHost: f.Path.Authority == ""}
	return strings.NewReplacer(",", "%2C", "%2A", "*").Replace(uri.String())
}
