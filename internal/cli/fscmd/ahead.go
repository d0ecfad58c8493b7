package fscmd

import (
	"bytes"
	"io"
	"iter"
	"slices"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/overlap"
)

// smallFile is the size up to which reading a file is mostly waiting for round trips.
const smallFile = 256 << 10

// fetched is what was read of an item before its turn: a small file's data or a folder's entries, or else the failure.
type fetched struct {
	data    []byte
	entries []item
	err     error
}

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

// withData yields the items while it reads the small files among the next ones. The loop must not change them.
func (s *shell) withData(items []item) iter.Seq[item] {
	small := func(it item) bool { return it.exists && !it.IsDir && !it.Path.IsLocal() && it.Length <= smallFile }
	return ahead(items, small, func(it item) *fetched {
		file, err := s.files.Open(s.ctx, it.Path)
		if err != nil {
			return &fetched{err: err}
		}
		defer file.Close()
		data := bytes.NewBuffer(make([]byte, 0, it.Length+bytes.MinRead))
		if n, err := data.ReadFrom(io.LimitReader(file, smallFile+1)); n <= smallFile {
			return &fetched{data: data.Bytes(), err: err}
		}
		return nil // it is being written, and longer than the NameNode knows
	})
}

// withEntries yields the items while it lists the folders among the next ones. The loop must not change them.
func (s *shell) withEntries(items []item) iter.Seq[item] {
	return ahead(items, func(it item) bool { return it.IsDir }, func(it item) *fetched {
		entries, err := s.entries(it)
		return &fetched{entries: entries, err: err}
	})
}

func ahead(items []item, wanted func(item) bool, fetch func(item) *fetched) iter.Seq[item] {
	if len(items) < 2 || !slices.ContainsFunc(items, wanted) {
		return slices.Values(items)
	}
	return func(yield func(item) bool) {
		for it := range overlap.Map(items, func(it item) (item, error) {
			if wanted(it) {
				it.fetched = fetch(it)
			}
			return it, nil
		}) {
			if !yield(it) {
				return
			}
		}
	}
}

func (s *shell) open(it item) (fs.File, error) {
	if it.fetched != nil {
		return memoryFile{bytes.NewReader(it.fetched.data)}, it.fetched.err
	}
	return s.files.Open(s.ctx, it.Path)
}

// askEach asks about several items at once, and visits the answers in order.
func askEach[R any](s *shell, items []item, ask func(item) (R, error), visit func(item, R)) {
	i := 0
	for answer, err := range overlap.Map(items, func(it item) (answer R, err error) {
		if !it.exists {
			return answer, it.fail(noSuchFile)
		}
		return ask(it)
	}) {
		if s.stopped() {
			return
		}
		if s.report(err); err == nil {
			visit(items[i], answer)
		}
		i++
	}
}
