package fs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/web"
)

// redirect asks the NameNode which DataNode is to take a call about data.
func (w *webHDFS) redirect(ctx context.Context, p Path, request web.Request) (*http.Response, error) {
	if err := checkName(p); err != nil {
		return nil, err
	}
	request.Redirected = true
	return w.nameNode.Do(ctx, request)
}

func (w *webHDFS) create(ctx context.Context, p Path, options CreateOptions) (io.WriteCloser, error) {
	settings := w.client.conf.Reader()
	request := operation(http.MethodPut, "CREATE", p, "overwrite", strconv.FormatBool(options.Overwrite), "permission", octal(options.Permission),
		"replication", strconv.Itoa(cmp.Or(options.Replication, settings.Int("dfs.replication", 3))),
		"blocksize", strconv.FormatInt(cmp.Or(options.BlockSize, settings.Bytes("dfs.blocksize", 128<<20)), 10))
	if err := settings.Err(); err != nil {
		return nil, err
	}
	return w.upload(ctx, p, request)
}

func (w *webHDFS) append(ctx context.Context, p Path) (io.WriteCloser, error) {
	return w.upload(ctx, p, operation(http.MethodPost, "APPEND", p))
}

// webWriter streams one request to a DataNode. It is the DataNode that opens the file, so a refusal comes from Write or Close.
type webWriter struct {
	pipe *io.PipeWriter
	done chan struct{}
	err  error // set before done is closed
}

func (w *webHDFS) upload(ctx context.Context, p Path, request web.Request) (io.WriteCloser, error) {
	redirect, err := w.redirect(ctx, p, request) //nolint:bodyclose // Follow closes it
	if err != nil {
		return nil, err
	}
	data, pipe := io.Pipe()
	writer := &webWriter{pipe: pipe, done: make(chan struct{})}
	go func() {
		defer close(writer.done)
		defer data.Close()
		defer context.AfterFunc(ctx, func() { pipe.CloseWithError(context.Cause(ctx)) })()
		response, err := w.nameNode.Follow(ctx, redirect, data)
		if writer.err = err; err == nil {
			response.Body.Close()
		}
	}()
	return writer, nil
}

func (w *webWriter) Write(data []byte) (int, error) {
	n, err := w.pipe.Write(data)
	if err != nil {
		<-w.done
		err = cmp.Or(w.err, os.ErrClosed)
	}
	return n, err
}

func (w *webWriter) Close() error {
	w.pipe.Close()
	<-w.done
	return w.err
}

// webReader reads a file as far as it went when it was opened.
type webReader struct {
	ctx    context.Context
	store  *webHDFS
	file   Status
	offset int64
	stream io.ReadCloser // from offset to the end; nil until it is needed

	interrupted bool
}

func (w *webHDFS) open(ctx context.Context, p Path) (File, error) {
	status, err := w.stat(ctx, p)
	if err != nil {
		return nil, err
	}
	if status.IsDir {
		return nil, exception.FileNotFound.Errorf("Path is not a file: %s", p.Path)
	}
	return &webReader{ctx: ctx, store: w, file: status}, nil
}

func (r *webReader) fetch(offset, length int64) (io.ReadCloser, error) {
	request := operation(http.MethodGet, "OPEN", r.file.Path, "offset", strconv.FormatInt(offset, 10), "length", strconv.FormatInt(length, 10))
	response, err := r.store.redirect(r.ctx, r.file.Path, request)
	if err == nil && response.StatusCode == http.StatusTemporaryRedirect { // HttpFS answers with the data itself
		response, err = r.store.nameNode.Follow(r.ctx, response, nil)
	}
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// Read asks again when a reply that has given data breaks off, as WebHdfsFileSystem does: a gateway hangs up on a reader
// that pauses.
func (r *webReader) Read(buffer []byte) (n int, err error) {
	resumable := r.stream != nil
	if n, err = r.read(buffer); err == nil || r.offset >= r.file.Length {
		return n, err
	}
	r.Close()
	r.interrupted = true
	if n > 0 {
		return n, nil
	} else if resumable {
		return r.read(buffer)
	}
	return 0, err
}

func (r *webReader) read(buffer []byte) (n int, err error) {
	if r.offset >= r.file.Length {
		return 0, io.EOF
	}
	if r.stream == nil {
		if err := r.checkUnchanged(); err != nil {
			return 0, err
		}
		if r.stream, err = r.fetch(r.offset, r.file.Length-r.offset); err != nil {
			return 0, err
		}
	}
	n, err = r.stream.Read(buffer)
	if r.offset += int64(n); errors.Is(err, io.EOF) && r.offset < r.file.Length {
		err = r.endedEarly()
	}
	return n, err
}

// checkUnchanged keeps a read that goes on after a break from joining two files, since each request opens the name anew.
func (r *webReader) checkUnchanged() error {
	if !r.interrupted {
		return nil
	}
	now, err := r.store.stat(r.ctx, r.file.Path)
	if err == nil && (now.Length != r.file.Length || !now.ModTime.Equal(r.file.ModTime)) {
		return exception.IO.Errorf("%s changed while it was being read", r.file.Path)
	}
	r.interrupted = err != nil
	return err
}

func (r *webReader) endedEarly() error {
	return fmt.Errorf("%s ended before its %d bytes: %w", r.file.Path, r.file.Length, io.ErrUnexpectedEOF)
}

func (r *webReader) ReadAt(buffer []byte, offset int64) (int, error) {
	length := min(int64(len(buffer)), r.file.Length-offset)
	if offset >= r.file.Length {
		return 0, io.EOF
	}
	stream, err := r.fetch(offset, length)
	if err != nil {
		return 0, err
	}
	defer stream.Close()
	n, err := io.ReadFull(stream, buffer[:length])
	switch {
	case errors.Is(err, io.EOF):
		return n, r.endedEarly()
	case err == nil && n < len(buffer):
		return n, io.EOF
	}
	return n, err
}

func (r *webReader) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += r.offset
	case io.SeekEnd:
		offset += r.file.Length
	}
	if offset < 0 {
		return r.offset, errors.New("Cannot seek to a negative offset")
	}
	if offset != r.offset {
		r.offset = offset
		return offset, r.Close()
	}
	return offset, nil
}

func (r *webReader) Close() (err error) {
	if r.stream != nil {
		err, r.stream = r.stream.Close(), nil
	}
	return err
}
