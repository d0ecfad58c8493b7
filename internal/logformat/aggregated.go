// Package logformat has the forms of YARN's container logs: the aggregated file, its place, and the printed layout.
package logformat

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/internal/tfile"
	"github.com/bobbin/bobbin/internal/writable"
)

// UnfinishedSuffix marks an aggregated file that is still being written.
const UnfinishedSuffix = ".tmp"

// Root is the folder of all aggregated logs, by the site files.
func Root(get func(key string) string) string {
	return cmp.Or(get("yarn.log-aggregation.TFile.remote-app-log-dir"), get("yarn.nodemanager.remote-app-log-dir"), "/tmp/logs")
}

// Folders are where an application's files lie below Root: since Hadoop 3.3, and before.
func Folders(get func(key string) string, user, application string, number int32) (current, older []string) {
	suffix := cmp.Or(get("yarn.nodemanager.remote-app-log-dir-suffix"), "logs")
	own := cmp.Or(get("yarn.log-aggregation.TFile.remote-app-log-dir-suffix"), suffix+"-tfile")
	return []string{user, "bucket-" + own, fmt.Sprintf("%04d", number%10000), application}, []string{user, suffix, application}
}

// FileName is the name of one node's file.
func FileName(node string) string { return strings.ReplaceAll(node, ":", "_") }

// Log is one file of a container. Content gives Size bytes.
type Log struct {
	Name    string
	Size    int64
	Content io.Reader
}

// Writer writes one node's logs of one application (AggregatedLogFormat).
type Writer struct{ file *tfile.Writer }

// NewWriter starts a file.
func NewWriter(out io.Writer, owner string, acls map[string]string) (*Writer, error) {
	w := &Writer{tfile.NewWriter(out)}
	var aclTexts []string
	for _, access := range slices.Sorted(maps.Keys(acls)) {
		aclTexts = append(aclTexts, access, acls[access])
	}
	return w, errors.Join(
		w.append("VERSION", func(out io.Writer) error { return binary.Write(out, binary.BigEndian, int32(1)) }),
		w.append("APPLICATION_ACL", func(out io.Writer) error { return writeTexts(out, aclTexts...) }),
		w.append("APPLICATION_OWNER", func(out io.Writer) error { return writeTexts(out, owner) }),
	)
}

func (w *Writer) append(key string, writeValue func(io.Writer) error) error {
	encoded, err := writable.AppendUTF(nil, key)
	if err != nil {
		return err
	}
	return w.file.Append(encoded, writeValue)
}

// Container adds a container, whose logs the function hands to add.
func (w *Writer) Container(id string, logs func(add func(Log) error) error) error {
	return w.append(id, func(out io.Writer) error {
		return logs(func(log Log) error {
			if err := writeTexts(out, log.Name, strconv.FormatInt(log.Size, 10)); err != nil {
				return err
			}
			_, err := io.CopyN(out, log.Content, log.Size)
			return err
		})
	})
}

// Close ends the file. It does not close the underlying writer.
func (w *Writer) Close() error { return w.file.Close() }

func writeTexts(out io.Writer, texts ...string) (err error) {
	var data []byte
	for _, text := range texts {
		if data, err = writable.AppendUTF(data, text); err != nil {
			return err
		}
	}
	_, err = out.Write(data)
	return err
}

// Scan calls visit for each log in an aggregated file. Its content can be read only during the call.
func Scan(file io.ReaderAt, size int64, visit func(container string, log Log) error) error {
	return tfile.Scan(file, size, func(key []byte, value io.Reader) error {
		container := writable.NewDecoder(key).UTF()
		if !strings.HasPrefix(container, "container_") {
			return nil
		}
		for in := bufio.NewReader(value); ; {
			if _, err := in.Peek(1); errors.Is(err, io.EOF) {
				return nil
			}
			if err := scanLog(in, func(log Log) error { return visit(container, log) }); err != nil {
				return err
			}
		}
	})
}

func scanLog(in io.Reader, visit func(Log) error) error {
	name, nameErr := readText(in)
	sizeText, sizeErr := readText(in)
	size, parseErr := strconv.ParseUint(sizeText, 10, 63)
	if err := cmp.Or(nameErr, sizeErr, parseErr); err != nil {
		return fmt.Errorf("a log's header is damaged: %w", err)
	}
	content := &io.LimitedReader{R: in, N: int64(size)}
	if err := visit(Log{name, int64(size), content}); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, content, content.N); err != nil {
		return fmt.Errorf("log %s is cut short: %w", name, err)
	}
	return nil
}

func readText(in io.Reader) (string, error) {
	data := make([]byte, 2)
	if _, err := io.ReadFull(in, data); err != nil {
		return "", err
	}
	data = append(data, make([]byte, binary.BigEndian.Uint16(data))...)
	if _, err := io.ReadFull(in, data[2:]); err != nil {
		return "", err
	}
	decoder := writable.NewDecoder(data)
	return decoder.UTF(), decoder.Err()
}
