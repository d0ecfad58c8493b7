// Package scratch is a cluster's temporary folder. It is made on first use, and one that a killed emulator left
// behind is removed by the next.
package scratch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/bobbin/bobbin/internal/folder"
)

const (
	prefix   = "bobbin-cluster-"
	lockName = "in-use"
)

// ownPrefix marks this process's folders, which its sweeps need not try: with many clusters, each would try all others'.
var ownPrefix = sync.OnceValue(func() string { return prefix + strings.ToLower(rand.Text()[:8]) })

// Folder is private to the OS user. The zero value lives in the system's temporary folder.
type Folder struct {
	Parent string

	mu      sync.Mutex
	root    string
	lock    *os.File
	removed bool
}

// Dir makes the named subfolder, if need be, and returns its absolute path.
func (f *Folder) Dir(elem ...string) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.removed {
		return "", errors.New("the cluster is closed")
	}
	if f.root == "" {
		if err := f.create(); err != nil {
			return "", fmt.Errorf("make the cluster's temporary folder: %w", err)
		}
	}
	dir := filepath.Join(f.root, filepath.Join(elem...))
	return dir, os.MkdirAll(dir, 0o700)
}

func (f *Folder) create() error {
	parent := f.Parent
	if parent == "" {
		parent = os.TempDir()
	}
	parent, err := filepath.Abs(parent)
	if err != nil {
		return err
	}
	sweep(parent)
	root, err := os.MkdirTemp(parent, ownPrefix())
	if err != nil {
		return err
	}
	lock, err := claim(filepath.Join(root, lockName))
	if err != nil {
		return errors.Join(err, os.RemoveAll(root))
	}
	f.root, f.lock = root, lock
	return nil
}

// sweep removes the folders whose owner is dead. It is a courtesy, so its failures are nobody's error.
func sweep(parent string) {
	dir, err := os.Open(parent)
	if err != nil {
		return
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if root := filepath.Join(parent, name); strings.HasPrefix(name, prefix) && !strings.HasPrefix(name, ownPrefix()) && abandoned(root) {
			_ = folder.Discard(root)
		}
	}
}

// Remove deletes the folder for good.
func (f *Folder) Remove() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.removed = true
	if f.root == "" {
		return nil
	}
	root := f.root
	f.root = ""
	return errors.Join(f.lock.Close(), folder.Discard(root))
}
