package nodemanager

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

const parallelDownloads = 4

// localizer fetches each of an application's resources once, and links it into the containers that ask for it.
type localizer struct {
	app    *application
	ctx    context.Context
	cancel context.CancelFunc
	slots  chan struct{}
	busy   sync.WaitGroup

	mu        sync.Mutex
	files     *fs.Client
	downloads map[yarn.LocalResource]*download
	count     int
}

type download struct {
	done chan struct{}
	name string // of the local copy
	err  error
}

func newLocalizer(app *application) *localizer {
	l := &localizer{app: app, slots: make(chan struct{}, parallelDownloads), downloads: map[yarn.LocalResource]*download{}}
	l.ctx, l.cancel = context.WithCancel(app.ctx)
	return l
}

// close is called once no container is left.
func (l *localizer) close() {
	l.cancel()
	l.busy.Wait()
	if l.files != nil {
		_ = l.files.Close() // it has only read
	}
	l.files, l.downloads = nil, nil
}

func (l *localizer) localize(c *container) error {
	names := slices.Sorted(maps.Keys(c.Launch.Resources))
	downloads := make([]*download, len(names))
	for i, name := range names {
		if !filepath.IsLocal(filepath.FromSlash(name)) || path.Clean(name) == "." {
			return fmt.Errorf("bobbin: the resource name %q does not lie inside the container's folder", name)
		}
		var err error
		if downloads[i], err = l.request(c.Launch.Resources[name]); err != nil {
			return err
		}
	}
	workDir, err := os.OpenRoot(c.workDir)
	if err != nil {
		return err
	}
	defer workDir.Close()
	for i, name := range names {
		select {
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		case <-downloads[i].done:
		}
		if err := downloads[i].err; err != nil {
			return downloadFailure(c, c.Launch.Resources[name], exception.From(err))
		}
		if err := linkResource(workDir, name, downloads[i].name); err != nil {
			return fmt.Errorf("cannot link the resource %s: %w", name, err)
		}
	}
	return nil
}

// downloadFailure has the wording of ResourceLocalizationService, which differs for its public cache.
func downloadFailure(c *container, r yarn.LocalResource, thrown *exception.Error) error {
	if r.Visibility == yarn.Public {
		return fmt.Errorf("Failed to download resource { { %s, %d, %s, null },pending,[(%s)],0,DOWNLOADING} %s",
			r.URL, r.Timestamp, r.Type, c.ID, thrown.Java())
	}
	return errors.New(thrown.Message + "\n" + thrown.Java() + "\n")
}

func (l *localizer) request(resource yarn.LocalResource) (d *download, err error) {
	resource.Size = 0 // Hadoop never looks at it
	l.mu.Lock()
	defer l.mu.Unlock()
	if d = l.downloads[resource]; d != nil {
		return d, nil
	}
	e := l.app.node.env
	if l.files == nil {
		if l.files, err = e.Files(e.Site(), l.app.user); err != nil {
			return nil, err
		}
	}
	l.count++
	dir, err := l.app.node.machine.osPath(path.Join(l.app.localDir, "filecache", strconv.Itoa(l.count)))
	if err != nil {
		return nil, err
	}
	d = &download{done: make(chan struct{})}
	l.downloads[resource] = d
	files := l.files
	l.busy.Go(func() {
		defer close(d.done)
		l.slots <- struct{}{}
		d.name, d.err = fetch(l.ctx, files, resource, dir)
		<-l.slots
		if d.err != nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			delete(l.downloads, resource) // the next attempt tries again
		}
	})
	return d, nil
}

// linkResource links a folder's entries, at the top of the container's folder, when the name ends in a star.
func linkResource(workDir *os.Root, name, target string) error {
	if path.Base(name) != "*" {
		return link(workDir, filepath.FromSlash(path.Clean(name)), target)
	}
	entries, err := os.ReadDir(target)
	for _, entry := range entries {
		err = errors.Join(err, link(workDir, entry.Name(), filepath.Join(target, entry.Name())))
	}
	return err
}

func link(workDir *os.Root, name, target string) error {
	if err := workDir.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	_ = workDir.Remove(name) // as ln -f does
	if runtime.GOOS != "windows" {
		return workDir.Symlink(target, name)
	}
	// Symbolic links take a privilege there.
	name = filepath.Join(workDir.Name(), name)
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return os.CopyFS(name, os.DirFS(target))
	}
	return os.Link(target, name)
}
