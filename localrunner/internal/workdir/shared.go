package workdir

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Shared is the folder of all tasks of a local job. LocalJobRunner runs them in the user's working folder and puts
// links to the side files there, where jobs that run side by side would trip over each other's. So a job with side
// files gets a stand-in, with links to them and to all that the working folder has.
type Shared struct {
	Dir string

	working string
	ours    map[string]bool // the names of the side files
}

// Shared makes the folder.
func (c *Cache) Shared() (*Shared, error) {
	working, err := os.Getwd()
	s := &Shared{Dir: working, working: working}
	if err != nil || len(c.links) == 0 {
		return s, err
	}
	if s.Dir, err = c.newFolder("work"); err != nil {
		return nil, err
	}
	s.ours = map[string]bool{}
	for _, l := range c.links {
		first, _, _ := strings.Cut(l.name, "/")
		s.ours[first] = true
	}
	entries, _ := os.ReadDir(working) // a job needs only its side files, as on a cluster
	for _, entry := range entries {
		_ = os.Symlink(filepath.Join(working, entry.Name()), filepath.Join(s.Dir, entry.Name()))
	}
	return s, nil
}

// Close moves the files that tasks made in a stand-in to the working folder.
func (s *Shared) Close() error {
	if s.Dir == s.working {
		return nil
	}
	entries, err := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if !s.ours[entry.Name()] && entry.Type() != os.ModeSymlink {
			err = errors.Join(err, s.handOver(entry))
		}
	}
	return err
}

func (s *Shared) handOver(entry os.DirEntry) error {
	made, target := filepath.Join(s.Dir, entry.Name()), filepath.Join(s.working, entry.Name())
	if os.Rename(made, target) == nil {
		return nil
	}
	// The two folders may be on different disks.
	if entry.IsDir() {
		return os.CopyFS(target, os.DirFS(made))
	}
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	return copyOver(made, target, info.Mode())
}

// copyOver replaces target as a rename would: a task may have put a new file in place of the link, as sed -i does.
func copyOver(made, target string, mode os.FileMode) error {
	file, err := os.Open(made)
	if err != nil {
		return err
	}
	defer file.Close()
	beside := filepath.Join(filepath.Dir(target), ".bobbin-"+rand.Text())
	defer os.Remove(beside)
	if err := save(file, beside, mode); err != nil {
		return err
	}
	return os.Rename(beside, target)
}
