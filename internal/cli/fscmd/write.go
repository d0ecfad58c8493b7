package fscmd

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/cli/command"
)

const (
	copyingSuffix  = "._COPYING_"
	copyBufferSize = 128 << 10
	// progressFrom is the size from which a copy takes long enough for a progress bar.
	progressFrom   = 16 << 20
	cleanUpTimeout = 5 * time.Second
)

// filling writes a file's contents.
type filling func(io.Writer) error

// store creates target, which -f lets it overwrite.
func (s *shell) store(target item, fill filling, sources ...item) error {
	if target.exists && (target.IsDir || !s.options.has("f")) {
		return target.fail(fileExists)
	}
	return s.replace(target, fill, sources...)
}

// replace writes beside the target and then renames, so that a failure leaves the target as it was. It never
// opens one of the sources for writing.
func (s *shell) replace(target item, fill filling, sources ...item) error {
	options := fs.CreateOptions{Overwrite: true}
	if s.options.has("l") {
		options.Replication = 1
	}
	isSource := func(p fs.Path) bool {
		return slices.ContainsFunc(sources, func(source item) bool { return mayBeSameFile(source, item{Status: fs.Status{Path: p}}) })
	}
	switch device := isDevice(target); {
	case device && isSource(target.Path):
		return target.fail("Is also a source")
	case device, s.options.has("d") && !isSource(target.Path):
		return s.write(fill, func() (io.WriteCloser, error) { return s.files.Create(s.ctx, target.Path, options) })
	}
	temporary, created := target.Path, false
	for temporary == target.Path || isSource(temporary) {
		temporary.Path += copyingSuffix
	}
	options.Overwrite = !temporary.IsLocal() // only HDFS has leases, which stop a writer whose file was overwritten
	err := s.write(fill, func() (io.WriteCloser, error) {
		file, err := s.files.Create(s.ctx, temporary, options)
		if temporary.IsLocal() && errors.Is(err, os.ErrExist) { // another copy is under way
			temporary.Path = target.Path.Path + "." + rand.Text()[:8] + copyingSuffix
			file, err = s.files.Create(s.ctx, temporary, options)
		}
		created = err == nil
		return file, err
	})
	if err == nil && target.exists {
		err = s.files.Replace(s.ctx, temporary, target.Path)
	} else if err == nil {
		err = s.files.Rename(s.ctx, temporary, target.Path)
	}
	if err != nil && (created || s.ctx.Err() != nil && !temporary.IsLocal()) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), cleanUpTimeout)
		defer cancel()
		_ = s.files.Delete(ctx, temporary, false) // the first failure is the one to tell
	}
	return err
}

// isDevice is true of such targets as /dev/stdout, which must be written and not replaced.
func isDevice(target item) bool {
	if !target.exists || !target.Path.IsLocal() {
		return false
	}
	info, err := os.Stat(target.Path.OSPath())
	folder := target.Path.Parent().Path // a redirected /dev/stdout looks like a plain file, and those in /dev/shm are
	return err == nil && (!info.Mode().IsRegular() || folder == "/dev" || folder == "/dev/fd")
}

func (s *shell) write(fill filling, open func() (io.WriteCloser, error)) error {
	file, err := open()
	if err != nil {
		return err
	}
	err = fill(file)
	return cmp.Or(err, file.Close())
}

// pour copies from a reader of the given size, or of -1, and shows the progress on a terminal.
func (s *shell) pour(from io.Reader, label item, size int64) filling {
	return func(to io.Writer) error {
		if size >= progressFrom && !s.options.has("t") && command.IsTerminal(s.errOut) {
			bar := progressbar.NewOptions64(size, progressbar.OptionSetWriter(s.errOut), progressbar.OptionShowBytes(true),
				progressbar.OptionSetDescription(label.Path.Name()), progressbar.OptionThrottle(100*time.Millisecond),
				progressbar.OptionClearOnFinish())
			defer bar.Close()
			to = io.MultiWriter(to, bar)
		}
		if size < 0 || size >= progressFrom {
			s.spareCollector()
		}
		room := int64(copyBufferSize)
		if size >= 0 {
			room = min(room, max(size, 4096))
		}
		_, err := io.CopyBuffer(to, from, make([]byte, room))
		return err
	}
}

// spareCollector makes collections rare for the rest of the command. colinmarc/hdfs allocates twice what it sends, and
// with a heap as small as ours, collecting that is half of a large copy's work. The ballast is never touched.
func (s *shell) spareCollector() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ballast == nil {
		s.ballast = make([]byte, 24<<20)
	}
}

// standardInput gives up a blocked read when the command is interrupted.
func (s *shell) standardInput() io.Reader {
	from, to := io.Pipe()
	context.AfterFunc(s.ctx, func() { to.CloseWithError(s.ctx.Err()) })
	go func() {
		_, err := io.Copy(to, s.in)
		to.CloseWithError(err)
	}()
	return from
}

// joined writes files one after the other, each followed by what end gives for it.
func (s *shell) joined(sources []item, end func(item) string) filling {
	return func(to io.Writer) error {
		for source := range s.withData(sources) {
			err := s.reading(func(_ item, file fs.File) error { return s.pour(file, source, source.Length)(to) })(source)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(to, end(source)); err != nil {
				return err
			}
		}
		return nil
	}
}

func (s *shell) getmerge(args []string) error {
	patterns, last := cutDestination(args)
	target, err := s.local(last)
	if err != nil {
		return err
	} else if target.IsDir {
		return target.fail(isDirectory)
	}
	var sources []item
	s.eachItem(s.expandAll(patterns), existing(func(it item) error {
		entries, err := []item{it}, error(nil)
		if it.IsDir {
			entries, err = s.entries(it)
		}
		sortByName(entries)
		sources = append(sources, slices.DeleteFunc(entries, func(entry item) bool { return entry.IsDir })...)
		return err
	}))
	if s.failed || s.stopped() {
		return nil
	}
	return s.replace(target, s.joined(sources, func(source item) string {
		if !s.options.has("nl") || source.Length == 0 && s.options.has("skip-empty-file") {
			return ""
		}
		return "\n"
	}), sources...)
}

func (s *shell) appendToFile(args []string) error {
	names, last := cutDestination(args)
	target, err := s.remoteDestination(last)
	if err != nil {
		return err
	}
	fill, err := s.toAppend(names, target)
	if err != nil {
		return err
	}
	return s.write(fill, func() (io.WriteCloser, error) {
		if target.exists {
			return s.files.Append(s.ctx, target.Path)
		}
		return s.files.Create(s.ctx, target.Path, fs.CreateOptions{})
	})
}

// toAppend checks every source first, so that a slip in one name appends nothing.
func (s *shell) toAppend(names []string, target item) (filling, error) {
	if slices.Contains(names, "-") {
		if len(names) > 1 {
			return nil, errors.New("stdin (-) must be the sole input argument when present")
		}
		return s.pour(s.standardInput(), target, -1), nil
	}
	sources := make([]item, len(names))
	for i, name := range names {
		source, err := s.local(name)
		switch {
		case err != nil:
			return nil, err
		case !source.exists:
			return nil, source.fail(noSuchFile)
		case source.IsDir:
			return nil, source.fail(isDirectory)
		case sameFile(source, target): // it would grow without end
			return nil, errIdentical(source, target)
		}
		sources[i] = source
	}
	return s.joined(sources, func(item) string { return "" }), nil
}
