package flink

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

const openFolder fs.Permission = 0o755

// Provide copies the installation's lib and plugins to a new folder on the cluster, such as hdfs:///flink/1.20, and
// returns the list to give as yarn.provided.lib.dirs. Submissions then upload only the job, and nodes keep Flink between
// applications. Anyone can read the folder, as YARN requires. It appears whole or not at all; if it exists with the same
// names and sizes, nothing is done.
func (c *Client) Provide(ctx context.Context, folder string) ([]string, error) {
	target, err := c.remotePath("the folder to fill", folder)
	if err != nil {
		return nil, err
	}
	s, err := c.installed(ctx, c.config)
	if err != nil {
		return nil, err
	}
	s.dist.key = "lib/" + s.dist.key
	files, err := s.all()
	if err != nil {
		return nil, err
	}
	dirs := []string{target.Join("lib").String()}
	if len(s.others) > 0 {
		dirs = append(dirs, target.Join("plugins").String())
	}
	switch present, err := c.walk(ctx, target, ""); {
	case errors.Is(err, os.ErrNotExist), err == nil && len(present) == 0:
		return dirs, c.publish(ctx, files, target)
	case err != nil:
		return nil, err
	case !slices.Equal(inventory(present), inventory(files)):
		return nil, fmt.Errorf("%s holds other files than this Flink's; running applications may need them, so choose a new folder", target)
	}
	return dirs, nil
}

func inventory(files []*file) (lines []string) {
	for _, f := range files {
		lines = append(lines, fmt.Sprint(strings.TrimPrefix(f.key, "/"), " ", f.size()))
	}
	slices.Sort(lines)
	return lines
}

func (c *Client) publish(ctx context.Context, files []*file, target fs.Path) error {
	if err := c.files.Mkdirs(ctx, target.Parent(), openFolder); err != nil {
		return err
	}
	if err := c.checkPublic(ctx, fs.Status{Path: target, Permission: openFolder}); err != nil {
		return err
	}
	partial := staging.New(c.files, target.Parent().Join("."+target.Name()+"."+rand.Text()[:8]), false)
	_, err := upload(ctx, partial, files, 0)
	opened := map[fs.Path]bool{target.Parent(): true}
	for _, f := range files {
		for dir := partial.Path.Join(f.key).Parent(); err == nil && !opened[dir]; dir = dir.Parent() {
			opened[dir], err = true, c.files.SetPermission(ctx, dir, openFolder)
		}
	}
	if err == nil {
		err = c.files.Replace(ctx, partial.Path, target)
	}
	if err != nil {
		return partial.Abandon(ctx, err)
	}
	return nil
}

// remotePath reads a path on the cluster. One without a scheme is on the default file system.
func (c *Client) remotePath(what, text string) (fs.Path, error) {
	parsed, err := fs.ParsePath(text)
	if err != nil {
		return parsed, fmt.Errorf("%s: %w", what, err)
	}
	if parsed = c.files.Qualify(parsed); parsed.IsLocal() {
		return parsed, fmt.Errorf("%s must be where all nodes can reach it, but %s is on this machine", what, parsed)
	}
	return parsed, nil
}

// provided is the distribution that lies on the cluster.
func (c *Client) provided(ctx context.Context, dirs []string) (s shipment, err error) {
	var dists []string
	for _, text := range dirs {
		dir, err := c.remotePath(providedKey, text)
		if err != nil {
			return s, err
		}
		files, err := c.publicFiles(ctx, dir)
		if err != nil {
			return s, fmt.Errorf("%s: %w", providedKey, err)
		}
		for _, f := range files {
			switch {
			case isDist(path.Base(f.key)):
				s.dist, dists = f, append(dists, f.source.Path.String())
			case strings.Contains(f.source.Path.Path, "/plugins/"):
				s.others = append(s.others, f)
			default:
				s.system = append(s.system, f)
			}
		}
	}
	return s, exactlyOneDist(providedKey, dists)
}

// publicFiles checks the folders above the first file only, since the others share most of them.
func (c *Client) publicFiles(ctx context.Context, dir fs.Path) ([]*file, error) {
	files, err := c.walk(ctx, dir, dir.Name())
	for i, f := range files {
		if f.public = true; err == nil && (i == 0 || f.source.Permission != files[0].source.Permission) {
			err = c.checkPublic(ctx, f.source)
		}
	}
	return files, err
}

func (c *Client) checkPublic(ctx context.Context, status fs.Status) error {
	public, err := staging.IsPublic(ctx, c.files, status)
	if err == nil && !public {
		return fmt.Errorf("%s is not publicly accessible, so nodes would refuse it: others must be able to read it, "+
			"and to enter every folder above it", status.Path)
	}
	return err
}
