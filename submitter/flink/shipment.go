package flink

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

const (
	providedKey = "yarn.provided.lib.dirs"
	logFileKey  = "$internal.yarn.log-config-file"
	userLib     = "usrlib"
	jobGraph    = "job.graph"
)

// file is one of a container's local resources.
type file struct {
	key    string    // its path in the container's folder
	source fs.Status // a file that is not local is used where it lies
	data   []byte    // the content of a file that has no source
	kind   yarn.ResourceType
	public bool

	undescribed bool // left out of the descriptors of what TaskManagers get
}

func (f *file) needsUpload() bool { return f.source.Path.IsLocal() || f.source.Path == fs.Path{} }

func (f *file) size() int64 { return f.source.Length + int64(len(f.data)) }

// shipment is the files of a cluster, by the part that they play.
type shipment struct {
	dist   *file
	system []*file // on the class path
	user   []*file // on the class path where yarn.classpath.include-user-jar says
	others []*file // plugins and archives
}

// walk lists a file, or all the files below a folder, with keys that start with key.
func (c *Client) walk(ctx context.Context, root fs.Path, key string) ([]*file, error) {
	status, err := c.files.Stat(ctx, root)
	if err != nil {
		return nil, err
	}
	return c.walkFrom(ctx, status, key)
}

func (c *Client) walkFrom(ctx context.Context, status fs.Status, key string) (files []*file, err error) {
	if !status.IsDir {
		return []*file{{key: key, source: status, kind: yarn.File}}, nil
	}
	entries, err := c.files.List(ctx, status.Path)
	for _, entry := range entries {
		below, err := c.walkFrom(ctx, entry, key+"/"+entry.Path.Name())
		if err != nil {
			return nil, err
		}
		files = append(files, below...)
	}
	return files, err
}

// listed gives the files that a key names, each under its own name.
func (c *Client) listed(ctx context.Context, config *Config, key string) (files []*file, err error) {
	items, err := config.List(key)
	for _, item := range items {
		if item == "" {
			continue
		}
		root, err := userPath(item)
		var found []*file
		if err == nil {
			found, err = c.walk(ctx, root, root.Name())
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
		files = append(files, found...)
	}
	return files, err
}

// optionalDir lists a folder of the installation that need not exist.
func (c *Client) optionalDir(ctx context.Context, dir, key string) ([]*file, error) {
	if _, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	return c.walk(ctx, fs.LocalPath(dir), key)
}

// installed is the distribution on this machine.
func (c *Client) installed(ctx context.Context, config *Config) (s shipment, err error) {
	var dist fs.Path
	if chosen := config.Get("yarn.flink-dist-jar"); chosen != "" {
		dist, err = userPath(chosen)
	} else {
		dist, err = config.localDist()
	}
	if err != nil {
		return s, err
	}
	status, err := c.files.Stat(ctx, dist)
	if err != nil {
		return s, fmt.Errorf("the flink-dist jar: %w", err)
	}
	s.dist = &file{key: dist.Name(), source: status, kind: yarn.File, undescribed: true}
	if s.system, err = c.optionalDir(ctx, config.install.LibDir, "lib"); err != nil {
		return s, err
	}
	s.system = withoutDists(s.system)
	s.others, err = c.optionalDir(ctx, config.install.PluginsDir, "plugins")
	return s, err
}

func withoutDists(files []*file) []*file {
	return slices.DeleteFunc(files, func(f *file) bool { return isDist(path.Base(f.key)) })
}

// addUserFiles adds all that the configuration ships beside the distribution.
func (c *Client) addUserFiles(ctx context.Context, config *Config, s *shipment) error {
	shipped, err := c.listed(ctx, config, config.first("yarn.ship-files", "yarn.ship-directories"))
	if err != nil {
		return err
	}
	s.system = append(s.system, withoutDists(shipped)...)
	if logFile := config.Get(logFileKey); logFile != "" {
		found, err := c.walk(ctx, fs.LocalPath(logFile), fs.LocalPath(logFile).Name())
		if err != nil {
			return fmt.Errorf("%s: %w", logFileKey, err)
		}
		s.system = append(s.system, found...)
	}
	archives, err := c.listed(ctx, config, "yarn.ship-archives")
	if err != nil {
		return err
	}
	for _, archive := range archives {
		if archive.kind = yarn.Archive; !isArchive(archive.key) {
			return fmt.Errorf("yarn.ship-archives: Directories or non-archive files are included: %s", archive.source.Path)
		}
	}
	s.others = append(s.others, archives...)
	s.user, err = c.userLibrary(ctx, config)
	return err
}

func isArchive(key string) bool {
	return !strings.Contains(key, "/") && slices.ContainsFunc([]string{".tar.gz", ".tar", ".tgz", ".dst", ".jar", ".zip"},
		func(extension string) bool { return strings.HasSuffix(strings.ToLower(key), extension) })
}

// userLibrary is the usrlib folder, which stands beside lib unless one is provided.
func (c *Client) userLibrary(ctx context.Context, config *Config) ([]*file, error) {
	const key = "yarn.provided.usrlib.dir"
	if provided := config.Get(key); provided != "" {
		dir, err := c.remotePath(key, provided)
		if err != nil {
			return nil, err
		}
		return c.walk(ctx, dir, userLib)
	}
	if config.install.LibDir == "" {
		return nil, nil
	}
	return c.optionalDir(ctx, fs.LocalPath(config.install.LibDir).Parent().Join(userLib).OSPath(), userLib)
}

// all lists each file once, and refuses two different ones under one name.
func (s shipment) all(made ...*file) ([]*file, error) {
	var files []*file
	seen := map[string]*file{}
	for _, f := range slices.Concat([]*file{s.dist}, s.system, s.others, s.user, made) {
		switch first := seen[f.key]; {
		case first == nil:
			seen[f.key], files = f, append(files, f)
		case first.source.Path != f.source.Path || first.kind != f.kind:
			return nil, fmt.Errorf("%s would be shipped as %s, and so would another file", first.source.Path, f.key)
		}
	}
	return files, nil
}

// classPathOf has each jar, and the folder of each other file.
func classPathOf(files []*file) []string {
	var entries []string
	for _, f := range files {
		entry := f.key
		if !strings.HasSuffix(entry, "jar") {
			folder, _ := path.Split(entry)
			entry = strings.TrimSuffix(folder, "/")
		}
		entries = append(entries, entry)
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}
