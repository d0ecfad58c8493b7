// Package workdir makes the folders that a job's commands run in, with the files of the distributed cache.
package workdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/archive"
)

// Cache holds a local copy of each of a job's side files.
type Cache struct {
	files *fs.Client
	root  func() (string, error)
	links []link
}

type link struct{ name, target string }

// Localize copies the job's side files into the folder that root makes, and unpacks its archives.
func Localize(ctx context.Context, files *fs.Client, job *conf.Conf, root func() (string, error)) (*Cache, error) {
	c := &Cache{files: files, root: root}
	for _, kind := range []string{"archives", "files"} {
		for _, uri := range job.Reader().Strings("mapreduce.job.cache." + kind) {
			if err := c.add(ctx, uri, kind == "archives"); err != nil {
				return nil, fmt.Errorf("localize %s: %w", uri, err)
			}
		}
	}
	return c, nil
}

func (c *Cache) add(ctx context.Context, uri string, unpack bool) error {
	file, err := mapreduce.ParseSideFile(uri)
	if err != nil {
		return err
	}
	if file.Path.Name() != "*" {
		status, err := c.files.Stat(ctx, file.Path)
		if err != nil {
			return err
		}
		return c.fetch(ctx, file.Name(), status, unpack)
	}
	entries, err := c.files.List(ctx, file.Path.Parent())
	for _, entry := range entries {
		err = cmp.Or(err, c.fetch(ctx, entry.Path.Name(), entry, unpack))
	}
	return err
}

func (c *Cache) fetch(ctx context.Context, name string, status fs.Status, unpack bool) error {
	root, err := c.root()
	if err != nil {
		return err
	}
	dir := filepath.Join(root, "cache-"+strconv.Itoa(len(c.links)))
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	target, err := c.download(ctx, status, dir)
	if err == nil && unpack && !status.IsDir && archive.Known(target) {
		packed := target
		target += ".unpacked"
		err = archive.Unpack(ctx, packed, target, "")
	}
	c.links = append(c.links, link{name, target})
	return err
}

// download copies a file or a folder into dir. As on a node, files come out executable and read-only.
func (c *Cache) download(ctx context.Context, status fs.Status, dir string) (target string, err error) {
	if !filepath.IsLocal(status.Path.Name()) {
		return "", fmt.Errorf("%q cannot be the name of a local file", status.Path.Name())
	}
	target = filepath.Join(dir, status.Path.Name())
	if !status.IsDir {
		source, err := c.files.Open(ctx, status.Path)
		if err != nil {
			return "", err
		}
		defer source.Close()
		return target, save(source, target, 0o500)
	}
	entries, err := c.files.List(ctx, status.Path)
	if err = cmp.Or(err, os.Mkdir(target, 0o700)); err != nil {
		return "", err
	}
	for _, entry := range entries {
		if _, err := c.download(ctx, entry, target); err != nil {
			return "", err
		}
	}
	return target, nil
}

func save(source io.Reader, name string, mode os.FileMode) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return cmp.Or(err, file.Close())
}

// Private makes a folder that holds the side files and an empty tmp, as a container's does.
func (c *Cache) Private(name string) (string, error) {
	dir, err := c.newFolder(name)
	if err != nil {
		return "", err
	}
	return dir, os.MkdirAll(filepath.Join(dir, "tmp"), 0o700)
}

func (c *Cache) newFolder(name string) (string, error) {
	root, err := c.root()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, name)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	for _, l := range c.links {
		if err := l.make(dir); err != nil && !errors.Is(err, os.ErrExist) { // of two with one name, the first holds
			return "", err
		}
	}
	return dir, nil
}

// make falls back on a copy, since Windows lets few users make links.
func (l link) make(dir string) error {
	name := filepath.Join(dir, l.name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(l.target, name); err == nil || errors.Is(err, os.ErrExist) {
		return err
	}
	if info, err := os.Stat(l.target); err == nil && info.IsDir() {
		return os.CopyFS(name, os.DirFS(l.target))
	}
	return os.Link(l.target, name)
}
