package nodemanager

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/archive"
	"github.com/bobbin/bobbin/internal/exception"
)

const exitCodeException exception.Class = "org.apache.hadoop.util.Shell$ExitCodeException"

// fetch does FSDownload's work in the new folder dir, and returns the name of the local copy.
func fetch(ctx context.Context, files *fs.Client, resource yarn.LocalResource, dir string) (string, error) {
	source := fs.Path{Scheme: resource.URL.Scheme, Authority: resource.URL.Authority(), Path: resource.URL.Path}
	status, err := files.Stat(ctx, source)
	if err != nil {
		return "", err
	}
	if was := status.ModTime; was.UnixMilli() != resource.Timestamp {
		const layout = "2006-01-02T15:04:05.000-0700"
		return "", exception.IO.Errorf(`Resource %s changed on src filesystem - expected: "%s", was: "%s", current time: "%s"`,
			source, time.UnixMilli(resource.Timestamp).Format(layout), was.Local().Format(layout), time.Now().Format(layout))
	}
	if resource.Visibility == yarn.Public && !isPublic(ctx, files, status) {
		return "", exception.IO.Errorf("Resource %s is not publicly accessible and as such cannot be part of the public cache.", source)
	}
	local, err := localName(dir, status.Path)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		err = place(ctx, files, status, resource, local)
	}
	switch {
	case errors.Is(err, archive.ErrNotZip): // Java finds no entry in it, and then no folder
		return "", exitCodeException.Errorf("chmod: cannot access '%s': No such file or directory\n(bobbin: %v)", local, err)
	case err != nil:
		return "", exception.Yarn.Errorf("Download and unpack failed\nCaused by: %s", exception.From(err).Java())
	}
	return local, nil
}

// isPublic asks whether others may read the file and enter all the folders above it.
func isPublic(ctx context.Context, files *fs.Client, status fs.Status) bool {
	const othersRead, othersEnter = 0o004, 0o001
	if status.Permission&othersRead == 0 || status.IsDir && status.Permission&othersEnter == 0 {
		return false
	}
	for dir := status.Path; !dir.IsRoot(); {
		dir = dir.Parent()
		if above, err := files.Stat(ctx, dir); err != nil || above.Permission&othersEnter == 0 {
			return false
		}
	}
	return true
}

func localName(dir string, source fs.Path) (string, error) {
	if name := source.Name(); filepath.IsLocal(name) && filepath.Base(name) == name {
		return filepath.Join(dir, name), nil
	}
	return "", fmt.Errorf("%s cannot be a file name on this machine", source)
}

func place(ctx context.Context, files *fs.Client, status fs.Status, resource yarn.LocalResource, local string) error {
	isPacked := resource.Type == yarn.Archive || resource.Type == yarn.Pattern
	if status.IsDir || !isPacked || !archive.Known(local) {
		return copyTree(ctx, files, status, local)
	}
	packed := filepath.Join(filepath.Dir(local), "_"+filepath.Base(local))
	if err := copyFile(ctx, files, status, packed); err != nil {
		return err
	}
	if resource.Type == yarn.Pattern && archive.IsJar(local) {
		if err := archive.Unpack(ctx, packed, local, resource.Pattern); errors.Is(err, archive.ErrNotZip) {
			err = os.Mkdir(local, 0o700) // the failure is left to the class loader
			return errors.Join(err, os.Rename(packed, filepath.Join(local, filepath.Base(local))))
		} else if err != nil {
			return err
		}
		return os.Rename(packed, filepath.Join(local, filepath.Base(local)))
	}
	return errors.Join(archive.Unpack(ctx, packed, local, ""), os.Remove(packed))
}

func copyTree(ctx context.Context, files *fs.Client, status fs.Status, local string) error {
	if !status.IsDir {
		return copyFile(ctx, files, status, local)
	}
	entries, err := files.List(ctx, status.Path)
	if err == nil {
		err = os.Mkdir(local, 0o700)
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		var name string
		if name, err = localName(local, entries[i].Path); err == nil {
			err = copyTree(ctx, files, entries[i], name)
		}
	}
	return err
}

// copyFile makes the copy executable and read-only, as every localized file is.
func copyFile(ctx context.Context, files *fs.Client, status fs.Status, local string) error {
	from, err := files.Open(ctx, status.Path)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(local, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o500)
	if err != nil {
		return err
	}
	_, err = io.CopyBuffer(struct{ io.Writer }{to}, from, make([]byte, min(status.Length+1, 1<<20)))
	return errors.Join(err, to.Close())
}
