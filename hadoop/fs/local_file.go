package fs

import (
	"cmp"
	"context"
	"io"
	"os"
	"sync/atomic"

	"github.com/bobbin/bobbin/internal/pagecache"
)

// localFile stops reading and writing when its context ends.
type localFile struct {
	ctx  context.Context
	file *os.File

	written  int64
	dropping atomic.Bool
}

func (f *localFile) Read(b []byte) (int, error) {
	if f.ctx.Err() != nil {
		return 0, context.Cause(f.ctx)
	}
	return f.file.Read(b)
}

func (f *localFile) ReadAt(b []byte, offset int64) (int, error) {
	if f.ctx.Err() != nil {
		return 0, context.Cause(f.ctx)
	}
	return f.file.ReadAt(b, offset)
}

func (f *localFile) Write(b []byte) (int, error) {
	if f.ctx.Err() != nil {
		return 0, context.Cause(f.ctx)
	}
	n, err := f.file.Write(b)
	f.dropBehind(int64(n))
	return n, err
}

// dropBehind lets a large file's new bytes reuse the cache pages of its older ones. The writer never waits for it.
func (f *localFile) dropBehind(added int64) {
	const large, step, window = 256 << 20, 16 << 20, 128 << 20
	before := f.written
	if f.written += added; f.written < large || f.written/step == before/step || f.dropping.Swap(true) {
		return
	}
	end, _ := f.file.Seek(0, io.SeekCurrent) // fails for a pipe, and then so does Drop
	go func() {
		defer f.dropping.Store(false)
		pagecache.Drop(f.file, end/step*step-window, window)
	}()
}

func (f *localFile) Seek(offset int64, whence int) (int64, error) { return f.file.Seek(offset, whence) }

func (f *localFile) Close() error { return cmp.Or(f.file.Close(), context.Cause(f.ctx)) }
