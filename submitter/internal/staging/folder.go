// Package staging puts an application's files where YARN's nodes fetch them, and takes them away if the application
// never comes to be. MapReduce and Flink submission share it.
package staging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/hadoop/fs"
)

// The modes of what is staged.
const (
	FolderMode fs.Permission = 0o700
	fileMode   fs.Permission = 0o644
)

const (
	parallelUploads = 8

	// cleanUpTime bounds work that goes on after the caller's context has ended.
	cleanUpTime = 5 * time.Second
)

// Folder is the staging folder of one application. Its methods are safe for concurrent use.
type Folder struct {
	Path fs.Path

	files  *fs.Client
	dryRun bool
	slots  chan struct{}

	mu     sync.Mutex
	staged []fs.Status
}

// New names a folder, and does not make it yet. On a dry run it only keeps a list of what it would hold.
func New(files *fs.Client, path fs.Path, dryRun bool) *Folder {
	return &Folder{Path: files.Qualify(path), files: files, dryRun: dryRun, slots: make(chan struct{}, parallelUploads)}
}

// Mkdir makes a private folder. Like all names here, name is relative to the staging folder, which itself is "".
func (f *Folder) Mkdir(ctx context.Context, name string) error {
	path := f.Path.Join(name)
	f.record(fs.Status{Path: path, IsDir: true, Permission: FolderMode})
	if f.dryRun {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, release := outliving(ctx)
	defer release()
	return f.files.Mkdirs(ctx, path, FolderMode)
}

// Stat describes something that was staged.
func (f *Folder) Stat(ctx context.Context, name string) (fs.Status, error) {
	path := f.Path.Join(name)
	if !f.dryRun {
		return f.files.Stat(ctx, path)
	}
	for _, status := range f.Staged() {
		if status.Path == path {
			return status, nil
		}
	}
	return fs.Status{}, fmt.Errorf("%s was not staged", path)
}

// Write stages data as a file. Replication 0 is the file system's default.
func (f *Folder) Write(ctx context.Context, name string, data []byte, replication int) (fs.Status, error) {
	return f.create(ctx, name, int64(len(data)), replication, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Upload stages a copy of a file, or of a folder with all that is in it.
func (f *Folder) Upload(ctx context.Context, name string, source fs.Status, replication int) (fs.Status, error) {
	if source.IsDir {
		return f.uploadFolder(ctx, name, source.Path, replication)
	}
	return f.create(ctx, name, source.Length, replication, func(w io.Writer) error {
		r, err := f.files.Open(ctx, source.Path)
		if err != nil {
			return err
		}
		defer r.Close()
		_, err = io.Copy(w, r)
		return err
	})
}

func (f *Folder) uploadFolder(ctx context.Context, name string, source fs.Path, replication int) (fs.Status, error) {
	entries, err := f.files.List(ctx, source)
	if err != nil {
		return fs.Status{}, err
	}
	if err := f.Mkdir(ctx, name); err != nil {
		return fs.Status{}, err
	}
	uploads, uploading := errgroup.WithContext(ctx)
	uploads.SetLimit(parallelUploads)
	for _, entry := range entries {
		uploads.Go(func() error {
			_, err := f.Upload(uploading, name+"/"+entry.Path.Name(), entry, replication)
			return err
		})
	}
	if err := uploads.Wait(); err != nil {
		return fs.Status{}, err
	}
	return f.Stat(ctx, name)
}

func (f *Folder) create(ctx context.Context, name string, length int64, replication int, fill func(io.Writer) error) (fs.Status, error) {
	planned := fs.Status{Path: f.Path.Join(name), Length: length, Permission: fileMode, Replication: replication}
	if f.record(planned); f.dryRun {
		return planned, nil
	}
	f.slots <- struct{}{}
	defer func() { <-f.slots }()
	if err := ctx.Err(); err != nil {
		return fs.Status{}, err
	}
	writing, release := outliving(ctx)
	defer release()
	w, err := f.files.Create(writing, planned.Path, fs.CreateOptions{Permission: fileMode, IgnoreUmask: true, NoErasureCoding: true, Replication: replication})
	if err == nil {
		defer context.AfterFunc(ctx, release)()
		err = cmp.Or(fill(w), w.Close())
	}
	if err != nil {
		return fs.Status{}, fmt.Errorf("staging %s: %w", name, err)
	}
	return f.files.Stat(ctx, planned.Path)
}

func (f *Folder) record(status fs.Status) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.staged = append(f.staged, status)
}

// Staged lists what was put in the folder, in the order of the paths, with modes, lengths and replication.
func (f *Folder) Staged() []fs.Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.SortedFunc(slices.Values(f.staged), func(a, b fs.Status) int { return cmp.Compare(a.Path.Path, b.Path.Path) })
}

// Remove deletes the folder, even if ctx has ended.
func (f *Folder) Remove(ctx context.Context) error {
	if f.dryRun {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTime)
	defer cancel()
	if err := f.files.Delete(ctx, f.Path, true); err != nil {
		return fmt.Errorf("%s is left behind: %w", f.Path, err)
	}
	return nil
}

// Abandon removes the folder of a submission that failed, and returns the cause of that.
func (f *Folder) Abandon(ctx context.Context, cause error) error {
	if err := f.Remove(ctx); err != nil {
		return errors.Join(cause, err)
	}
	return cause
}

// outliving returns a context that ends some time after ctx does. It is for calls that must not be given up midway: one
// that made a file after Remove would bring the folder back.
func outliving(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		timer := time.AfterFunc(cleanUpTime, cancel)
		context.AfterFunc(longer, func() { timer.Stop() })
	})
	return longer, func() { stop(); cancel() }
}
