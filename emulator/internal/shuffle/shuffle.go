// Package shuffle serves map outputs to reducers, as the NodeManager's mapreduce_shuffle service does.
package shuffle

import (
	"crypto/hmac"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/internal/token"
	"github.com/bobbin/bobbin/internal/writable"
)

// ServiceName is the shuffle's name among a node's auxiliary services.
const ServiceName = "mapreduce_shuffle"

const (
	protocolName    = "mapreduce"
	protocolVersion = "1.0.0"
	indexEntrySize  = 24
	checksumSize    = 8
	maxIndexSize    = 1_000_000*indexEntrySize + checksumSize
)

// Job is what a node knows of a job whose tasks it has run.
type Job struct {
	Secret token.Secret
	Dir    string // the application's local folder
}

// Handler answers GET /mapOutput.
type Handler struct {
	Job func(id string) (Job, bool)
	// Port is the one that reducers were told, which they sign.
	Port func() int
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("name", protocolName)
	w.Header().Set("version", protocolVersion)
	if status, err := h.serve(w, r); err != nil {
		http.Error(w, err.Error(), status)
	}
}

func (h Handler) serve(w http.ResponseWriter, r *http.Request) (status int, err error) {
	query := r.URL.Query()
	reduce, err := strconv.ParseUint(query.Get("reduce"), 10, 31)
	switch {
	case r.Header.Get("name") != protocolName || r.Header.Get("version") != protocolVersion:
		return http.StatusBadRequest, errors.New("Incompatible shuffle request version")
	case !query.Has("job") || !query.Has("map") || !query.Has("reduce"):
		return http.StatusBadRequest, errors.New("Required param job, map and reduce")
	case err != nil:
		return http.StatusBadRequest, errors.New("Bad reduce parameter")
	}
	job, known := h.Job(query.Get("job"))
	if !known {
		return http.StatusUnauthorized, errors.New("Can't find job token for job " + query.Get("job") + " !!")
	}
	signature := r.Header.Get("UrlHash")
	if !hmac.Equal([]byte(signature), []byte(job.sign(strconv.Itoa(h.Port())+r.RequestURI))) {
		return http.StatusUnauthorized, errors.New("Verification of the hashReply failed")
	}
	w.Header().Set("ReplyHash", job.sign(signature))
	return http.StatusInternalServerError, job.send(w, strings.Split(strings.Join(query["map"], ","), ","), int64(reduce))
}

func (j Job) sign(text string) string {
	return base64.StdEncoding.EncodeToString(j.Secret.Password([]byte(text)))
}

// segment is one map's output for one reducer.
type segment struct {
	file           string
	header         []byte
	offset, length int64
}

// send returns an error only while it can still be told to the reducer.
func (j Job) send(w http.ResponseWriter, maps []string, reduce int64) error {
	root, err := os.OpenRoot(j.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	segments := make([]segment, len(maps))
	var total int64
	for i, attempt := range maps {
		if segments[i], err = findSegment(root, attempt, reduce); err != nil {
			return fmt.Errorf("Error Reading IndexFile of %s: %w", attempt, err)
		}
		total += int64(len(segments[i].header)) + segments[i].length
	}
	w.Header().Set("Content-Length", strconv.FormatInt(total, 10))
	for _, s := range segments {
		if s.send(w, root) != nil {
			panic(http.ErrAbortHandler)
		}
	}
	return nil
}

// findSegment reads a map's index (SpillRecord): offset, raw length and stored length for each reducer, then a CRC-32.
func findSegment(root *os.Root, attempt string, reduce int64) (segment, error) {
	file := "output/" + attempt + "/file.out"
	indexFile, err := root.Open(file + ".index")
	if err != nil {
		return segment{}, err
	}
	defer indexFile.Close()
	index, err := io.ReadAll(io.LimitReader(indexFile, maxIndexSize))
	if err != nil {
		return segment{}, err
	}
	end := len(index) - checksumSize
	if int64(end) < (reduce+1)*indexEntrySize {
		return segment{}, fmt.Errorf("Invalid request: it has no reducer %d", reduce)
	}
	if binary.BigEndian.Uint64(index[end:]) != uint64(crc32.ChecksumIEEE(index[:end])) {
		return segment{}, errors.New("Checksum error reading spill index")
	}
	entry := writable.NewDecoder(index[reduce*indexEntrySize:])
	offset, rawLength, length := entry.Int64(), entry.Int64(), entry.Int64()
	header := writable.AppendString(nil, attempt)
	for _, number := range []int64{length, rawLength, reduce} {
		header = writable.AppendVLong(header, number)
	}
	return segment{file, header, offset, length}, nil
}

func (s segment) send(w io.Writer, root *os.Root) error {
	file, err := root.Open(s.file)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(s.offset, io.SeekStart); err != nil {
		return err
	}
	if _, err := w.Write(s.header); err != nil {
		return err
	}
	_, err = io.CopyN(w, file, s.length)
	return err
}
