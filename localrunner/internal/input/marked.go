package input

import (
	"bufio"
	"errors"
	"io"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/record"
)

// readRecordReader reads what -inputreader has set.
func (f *Format) readRecordReader(settings *conf.Reader) error {
	const prefix = "stream.recordreader."
	switch class := settings.Trimmed(prefix+"class", ""); {
	case class == "":
		f.open, f.separator = openKeyValue, readSeparator(settings)
		return nil
	case class != streaming+"StreamXmlRecordReader":
		return record.Unsupported("record reader", class)
	case settings.Bool(prefix+"slowmatch", false):
		return record.Unsupported("record reader", class+" with slowmatch")
	}
	begin, end := settings.String(prefix+"begin", ""), settings.String(prefix+"end", "")
	if begin == "" || end == "" {
		return errors.New("JobConf: missing required property: " + prefix + "begin or " + prefix + "end")
	}
	f.open = func(_ *Format, from *source) (fileReader, error) {
		_, err := from.Seek(from.Start, io.SeekStart)
		return &markedReader{in: bufio.NewReaderSize(from, 64<<10), begin: begin, end: end, left: from.Length}, err
	}
	return nil
}

// markedReader is StreamXmlRecordReader: each key runs from a begin mark to the next end mark. Like Hadoop's, it does
// not decompress, and the byte that spoils a partial match cannot start a new one.
type markedReader struct {
	in         *bufio.Reader
	begin, end string
	left       int64 // of the split
	key        []byte
	failure    error
}

func (r *markedReader) Next() (key, value []byte, ok bool) {
	// A record belongs to the split in which its begin mark starts. The search for its end starts there too.
	if r.key = r.key[:0]; !r.find(r.begin, false) {
		return nil, nil, false
	}
	ok = r.find(r.end, true)
	return r.key, nil, ok
}

// find stops before the mark, or else keeps all that it passes, the mark included.
func (r *markedReader) find(mark string, keep bool) bool {
	for keep || r.left > 0 {
		ahead, err := r.in.Peek(len(mark))
		if err != nil {
			if !errors.Is(err, io.EOF) {
				r.failure = err
			}
			return false
		}
		matched := 0
		for matched < len(mark) && ahead[matched] == mark[matched] {
			matched++
		}
		if matched == len(mark) && !keep {
			return true
		}
		passed := ahead[:min(matched+1, len(mark))]
		if keep {
			r.key = append(r.key, passed...)
		}
		n, _ := r.in.Discard(len(passed)) // they are in the buffer
		if r.left -= int64(n); matched == len(mark) {
			return true
		}
	}
	return false
}

func (r *markedReader) types() record.Types {
	return record.Types{Key: record.Text, Value: record.Text}
}
func (r *markedReader) err() error { return r.failure }
