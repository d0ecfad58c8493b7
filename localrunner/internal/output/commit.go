package output

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/exception"
)

// Folder is a job's output folder. Each attempt writes to a folder of its own under _temporary, as with
// FileOutputCommitter, and nothing leaves there until the whole job has succeeded.
type Folder struct {
	files *fs.Client
	dir   fs.Path
	made  bool // by this job

	mu       sync.Mutex
	accepted map[string]bool // attempts, and whether each has a part file
	moved    []fs.Path       // into dir
}

// NewFolder makes the folder. If it exists already, that is an error unless mayExist.
func NewFolder(ctx context.Context, files *fs.Client, dir fs.Path, mayExist bool) (*Folder, error) {
	f := &Folder{files: files, dir: files.Qualify(dir), accepted: map[string]bool{}}
	exists, err := files.Exists(ctx, f.dir)
	if err != nil {
		return nil, err
	}
	if exists && !mayExist {
		return nil, exception.OutputAlreadyExists.Errorf("Output directory %s already exists", f.dir)
	}
	f.made = !exists
	return f, files.Mkdirs(ctx, f.attempts(), 0)
}

func (f *Folder) temporary() fs.Path { return f.dir.Join("_temporary") }
func (f *Folder) attempts() fs.Path  { return f.temporary().Join("1", "_temporary") }

// AttemptDir is where an attempt writes.
func (f *Folder) AttemptDir(id mapreduce.TaskAttemptID) fs.Path {
	return f.attempts().Join(id.String())
}

// Accept makes what an attempt wrote part of the job's output.
func (f *Folder) Accept(id mapreduce.TaskAttemptID, hasPart bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.accepted[id.String()] = hasPart
}

// Commit moves the accepted files into place. It overwrites nothing.
func (f *Folder) Commit(ctx context.Context, mark bool) error {
	if err := f.moveAccepted(ctx); err != nil {
		return fmt.Errorf("commit the output: %w", err)
	}
	if err := f.files.Delete(ctx, f.temporary(), true); err != nil || !mark {
		return err
	}
	marker := f.dir.Join("_SUCCESS")
	f.moved = append(f.moved, marker)
	return f.files.WriteFile(ctx, marker, nil, fs.CreateOptions{Overwrite: true})
}

func (f *Folder) moveAccepted(ctx context.Context) error {
	attempts, err := f.files.List(ctx, f.attempts())
	if err != nil {
		return err
	}
	for _, attempt := range attempts {
		if _, ok := f.accepted[attempt.Path.Name()]; ok {
			delete(f.accepted, attempt.Path.Name())
			if err := f.moveEntries(ctx, attempt.Path, f.dir); err != nil {
				return err
			}
		}
	}
	for attempt, hasPart := range f.accepted {
		if hasPart {
			return fmt.Errorf("the output of %s is gone: something else has removed %s", attempt, f.temporary())
		}
	}
	return nil
}

// moveEntries merges folders, since several tasks may have side files in one.
func (f *Folder) moveEntries(ctx context.Context, from, to fs.Path) error {
	entries, err := f.files.List(ctx, from)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		target := to.Join(entry.Path.Name())
		// A rename is not interrupted, so that Abort knows whether it took place.
		err := f.files.Rename(context.WithoutCancel(ctx), entry.Path, target)
		if err == nil {
			f.moved = append(f.moved, target)
		} else if entry.IsDir && errors.Is(err, os.ErrExist) {
			err = f.moveEntries(ctx, entry.Path, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Abort removes all that the job wrote, and the folder too if the job made it and nothing else is in it.
func (f *Folder) Abort(ctx context.Context) error {
	for _, path := range append(f.moved, f.temporary()) {
		if err := f.files.Delete(ctx, path, true); err != nil {
			return fmt.Errorf("remove the unfinished output: %w", err)
		}
	}
	if f.made {
		_ = f.files.Delete(ctx, f.dir, false) // fails if others have put files there, which must stay
	}
	return nil
}
