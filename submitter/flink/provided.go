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
)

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

func (c *Client) publish(ctx context.Context, files []*file, target fs.Path) (err error) {
	partial := target.Parent().Join("." + target.Name() + "." + rand.Text()[:8])
	if err := c.files.Mkdirs(ctx, partial, 0o755); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.discard(ctx, partial))
		}
	}()
	if err := c.checkOpen(ctx, target.Parent(), map[fs.Path]bool{}); err != nil {
		return err
	}
	if _, err := c.upload(ctx, files, partial, fs.CreateOptions{Permission: 0o644, IgnoreUmask: true}); err != nil {
		return err
	}
	opened := map[fs.Path]bool{partial.Parent(): true}
	for _, f := range files {
		for dir := partial.Join(f.key).Parent(); !opened[dir]; dir = dir.Parent() {
			opened[dir] = true
			if err := c.files.SetPermission(ctx, dir, 0o755); err != nil { // whatever the umask is
				return err
			}
		}
	}
	return c.files.Replace(ctx, partial, target)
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
	open := map[fs.Path]bool{}
	for _, text := range dirs {
		dir, err := c.remotePath(providedKey, text)
		if err != nil {
			return s, err
		}
		files, err := c.publicFiles(ctx, dir, open)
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

func (c *Client) publicFiles(ctx context.Context, dir fs.Path, open map[fs.Path]bool) ([]*file, error) {
	files, err := c.walk(ctx, dir, dir.Name())
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		if f.public = true; f.source.Permission&0o004 == 0 {
			return nil, notPublic(f.source)
		}
	}
	return files, c.checkOpen(ctx, dir, open)
}

// checkOpen checks that anyone may pass through dir and the folders above it, as FSDownload does of a public resource.
func (c *Client) checkOpen(ctx context.Context, dir fs.Path, known map[fs.Path]bool) error {
	for ; !known[dir]; dir = dir.Parent() {
		status, err := c.files.Stat(ctx, dir)
		if err != nil {
			return err
		}
		if known[dir] = true; status.Permission&0o001 == 0 {
			return notPublic(status)
		}
	}
	return nil
}

func notPublic(status fs.Status) error {
	return fmt.Errorf("%s is not publicly accessible (%s), so nodes would refuse to share it", status.Path, status.Permission)
}
