// Package archive unpacks the archives that YARN localizes, as FSDownload does, but with no entry or link leaving the
// folder and with limits on expansion.
package archive

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"

	"github.com/bobbin/bobbin/internal/folder"
)

// ErrNotZip is the cause when a .zip or .jar file is not one.
var ErrNotZip = zip.ErrFormat

// Known reports whether a file of this name is unpacked. YARN leaves any other as it is, even when told it is an archive.
func Known(name string) bool {
	return hasExtension(name, ".jar", ".zip", ".tar", ".tar.gz", ".tgz")
}

// IsJar reports whether a file of this name is a jar, the one kind to which a pattern applies.
func IsJar(name string) bool { return hasExtension(name, ".jar") }

func hasExtension(name string, extensions ...string) bool {
	for _, extension := range extensions {
		if strings.HasSuffix(strings.ToLower(name), extension) {
			return true
		}
	}
	return false
}

// Unpack expands a local file, whose name gives its format, into the new folder dir, and leaves no folder if it fails.
// Of a jar it takes only the files whose whole name matches pattern, unless that is empty. As on a node, all files come
// out executable and read-only.
func Unpack(ctx context.Context, file, dir, pattern string) error {
	return unpack(ctx, file, dir, pattern, limits{entries: maxEntries, bytes: freeBytes, ratio: maxRatio})
}

func unpack(ctx context.Context, file, dir, pattern string, allowed limits) error {
	source, err := os.Open(file)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	out, err := newDestination(ctx, dir, allowed, info.Size())
	if err != nil {
		return err
	}
	switch {
	case IsJar(file):
		err = unpackJar(out, source, info.Size(), pattern)
	case hasExtension(file, ".zip"):
		err = unpackZip(out, source, info.Size(), func(int, string) bool { return true })
	case hasExtension(file, ".tar"):
		err = unpackTar(out, source)
	case Known(file):
		err = unpackTarGz(out, source)
	default:
		err = errors.New("not a .jar, .zip, .tar, .tar.gz or .tgz file")
	}
	if err = errors.Join(err, out.finish()); err != nil {
		return errors.Join(fmt.Errorf("unpack %s: %w", info.Name(), err), folder.Discard(dir))
	}
	return nil
}

func unpackJar(out *destination, source io.ReaderAt, size int64, pattern string) error {
	if pattern == "" {
		pattern = ".*"
	}
	wanted, err := regexp.Compile("^(?:" + pattern + ")$")
	if err != nil {
		return err
	}
	return unpackZip(out, source, size, func(index int, name string) bool {
		// JarInputStream swallows a leading manifest.
		manifest := index < 2 && strings.EqualFold(name, "META-INF/MANIFEST.MF")
		return !manifest && !strings.HasSuffix(name, "/") && wanted.MatchString(name)
	})
}

// unpackZip writes a symbolic link as a plain file, as Java does.
func unpackZip(out *destination, source io.ReaderAt, size int64, wanted func(index int, name string) bool) error {
	entries, err := zip.NewReader(source, size)
	if err != nil {
		return err
	}
	for i, entry := range entries.File {
		if !wanted(i, entry.Name) {
			continue
		}
		if err := unpackZipEntry(out, entry); err != nil {
			return fmt.Errorf("expanding %s: %w", entry.Name, err)
		}
	}
	return nil
}

func unpackZipEntry(out *destination, entry *zip.File) error {
	if strings.HasSuffix(entry.Name, "/") {
		return out.mkdir(entry.Name)
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return out.write(entry.Name, content, entry.UncompressedSize64, entry.Modified)
}

func unpackTarGz(out *destination, source io.Reader) error {
	plain, err := gzip.NewReader(source)
	if err != nil {
		return err
	}
	if err := unpackTar(out, plain); err != nil {
		return err
	}
	// The checksum follows the padding of the last record.
	_, err = io.Copy(io.Discard, io.LimitReader(plain, 1<<20))
	return err
}

func unpackTar(out *destination, source io.Reader) error {
	entries := tar.NewReader(source)
	for {
		entry, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := unpackTarEntry(out, entry, entries); err != nil {
			return fmt.Errorf("expanding %s: %w", entry.Name, err)
		}
	}
}

func unpackTarEntry(out *destination, entry *tar.Header, content io.Reader) error {
	switch entry.Typeflag {
	case tar.TypeDir:
		return out.mkdir(entry.Name)
	case tar.TypeReg, tar.TypeGNUSparse:
		return out.write(entry.Name, content, uint64(entry.Size), entry.ModTime)
	case tar.TypeSymlink:
		return out.symlink(entry.Name, entry.Linkname)
	case tar.TypeLink:
		return out.hardLink(entry.Name, entry.Linkname)
	case tar.TypeXGlobalHeader:
		return out.count(0)
	}
	return errors.New("devices and pipes are not unpacked")
}
