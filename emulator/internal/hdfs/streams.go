package hdfs

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"

	"github.com/bobbin/bobbin/emulator/internal/blockstore"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/internal/exception"
)

// NewClient names a writer inside the DataNode, which is WebHDFS's client of the NameNode.
func NewClient() namespace.Client {
	return namespace.Client{Name: "DFSClient_NONMAPREDUCE_" + rand.Text()[:10], Machine: "127.0.0.1"}
}

// Upload makes a file of data.
func (h *HDFS) Upload(u *namespace.User, path string, spec namespace.NewFile, data io.Reader) error {
	if chunk := int64(h.Defaults.Checksum.ChunkSize); spec.BlockSize%chunk != 0 {
		return exception.IllegalArgument.Errorf("Invalid values: dfs.bytes-per-checksum (=%d) must divide block size (=%d).", chunk, spec.BlockSize)
	}
	client := NewClient()
	status, err := h.Namespace.Create(u, client, path, spec)
	if err != nil {
		return err
	}
	return h.newUpload(u, client, path, status).run(data, false)
}

// UploadMore appends data to a file.
func (h *HDFS) UploadMore(u *namespace.User, path string, data io.Reader) error {
	client := NewClient()
	status, unfilled, err := h.Namespace.Append(u, client, path, false)
	if err != nil {
		return err
	}
	w := h.newUpload(u, client, path, status)
	w.last = unfilled
	return w.run(data, unfilled != nil)
}

// upload is a file that the DataNode writes for a client.
type upload struct {
	*HDFS
	user      *namespace.User
	handle    namespace.Handle
	blockSize int64
	last      *namespace.Block
}

func (h *HDFS) newUpload(u *namespace.User, client namespace.Client, path string, status namespace.Status) *upload {
	return &upload{HDFS: h, user: u, handle: namespace.Handle{Path: path, ID: status.ID, Client: client.Name}, blockSize: status.BlockSize}
}

// run closes the file even if the data breaks off, as Hadoop does, so that no lease is left behind.
func (w *upload) run(data io.Reader, resume bool) error {
	buffered, _ := w.uploads.Get().(*bufio.Reader)
	if buffered == nil {
		buffered = bufio.NewReaderSize(nil, 64<<10)
	}
	defer w.uploads.Put(buffered)
	defer buffered.Reset(nil)
	buffered.Reset(renewing{data, w})
	err := w.fill(buffered, resume)
	closed, closeErr := w.Namespace.Complete(w.user, w.handle, w.last)
	if err == nil && closeErr == nil && !closed {
		return exception.IO.Errorf("Unable to close file because the last block %s does not have enough number of replicas.", w.last)
	}
	return errors.Join(err, closeErr)
}

func (w *upload) fill(data *bufio.Reader, resume bool) error {
	for ; ; resume = false {
		if _, err := data.Peek(1); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		replica, err := w.nextReplica(resume)
		if err != nil {
			return err
		}
		err = pour(replica, data, w.blockSize-w.last.Length)
		w.last.Length = replica.Length()
		if err := errors.Join(err, replica.Finalize()); err != nil {
			return err
		}
	}
}

// pour is io.Copy of at most so many bytes, straight from the reader's buffer.
func pour(to io.Writer, from *bufio.Reader, most int64) error {
	for most > 0 {
		if _, err := from.Peek(1); err == io.EOF { // a wrapped EOF is a lost connection
			return nil
		} else if err != nil {
			return err
		}
		piece, _ := from.Peek(int(min(most, int64(from.Buffered()))))
		if _, err := to.Write(piece); err != nil {
			return err
		}
		_, _ = from.Discard(len(piece))
		most -= int64(len(piece))
	}
	return nil
}

func (w *upload) nextReplica(resume bool) (*blockstore.Writer, error) {
	if resume {
		return w.store.Reopen(w.last.ID, w.last.Generation, w.last.Length, w.last.Length)
	}
	block, err := w.Namespace.AddBlock(w.user, w.handle, w.last, w.placement(0))
	if err != nil {
		return nil, err
	}
	w.last = block
	return w.store.Create(block.ID, block.Generation, w.Defaults.Checksum)
}

// renewing keeps an upload's lease for as long as data arrives.
type renewing struct {
	io.Reader
	upload *upload
}

func (r renewing) Read(p []byte) (int, error) {
	_ = r.upload.Namespace.RenewLease(r.upload.handle.Client) // refused in safe mode, when leases do not expire
	return r.Reader.Read(p)
}

// Download is a file as it was when it was opened, with all that its writer had flushed.
type Download struct {
	Length int64
	hdfs   *HDFS
	blocks []namespace.Block
}

// Open finds a file's blocks.
func (h *HDFS) Open(u *namespace.User, path string) (*Download, error) {
	located, err := h.Namespace.Locate(u, path, 0, capacity)
	if err != nil {
		return nil, err
	}
	d := &Download{Length: located.Length, hdfs: h, blocks: located.Blocks}
	if !located.LastOpen {
		return d, nil
	}
	last := *located.Last
	if n := len(d.blocks); n > 0 && d.blocks[n-1].ID == last.ID {
		d.blocks = d.blocks[:n-1]
	}
	if replica, err := h.store.Open(last.ID); err == nil {
		replica.Close()
		last.Length = replica.Length
		d.blocks, d.Length = append(d.blocks, last), d.Length+last.Length
	}
	return d, nil
}

// Copy writes the bytes from offset up to end.
func (d *Download) Copy(w io.Writer, offset, end int64) error {
	for _, b := range d.blocks {
		from, to := max(offset-b.Offset, 0), min(end-b.Offset, b.Length)
		if from >= to {
			continue
		}
		replica, err := d.hdfs.store.Open(b.ID)
		if err != nil {
			return err
		}
		_, err = io.CopyN(w, io.NewSectionReader(replica, from, to-from), to-from)
		if replica.Close(); err != nil {
			return err
		}
	}
	return nil
}
