package mapreduce

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/bobbin/bobbin/hadoop/mapreduce/internal/ordered"
)

const (
	pipeBuffer = 128 << 10

	// routeSize is the length of the end of a key that BinaryPartitioner hashes.
	routeSize = 4
	// maxRouted is how many partitions those bytes can tell apart, as digits in base 31 of which the first goes to 127.
	maxRouted = 128 * 31 * 31 * 31

	// maxFieldSize is past any key or value that Hadoop can hold in one array.
	maxFieldSize = 1<<31 - 1
)

// wire is the form in which a Go job's pairs cross the shuffle. The key's bytes hold K, then V if values are sorted,
// then the route if the job chooses partitions itself.
type wire[K, V any] struct {
	keys               *ordered.Codec[K]
	values             *ordered.Codec[V]
	routed, sortValues bool
}

func newWire[K, V any](routed, sortValues bool) (wire[K, V], error) {
	keys, keyErr := ordered.New[K](!routed)
	values, valueErr := ordered.New[V](!sortValues)
	return wire[K, V]{keys: keys, values: values, routed: routed, sortValues: sortValues}, cmp.Or(keyErr, valueErr)
}

func (s *settings) routeByKeySuffix() error {
	if reducers := s.Reader().Int(reducesKey, 1); reducers > maxRouted {
		return fmt.Errorf("a Go job with Partition or SortValues can have %d reducers, not %d", maxRouted, reducers)
	}
	s.set("mapred.partitioner.class", oldPackage+"lib.BinaryPartitioner")
	s.set("mapreduce.partition.binarypartitioner.left.offset", fmt.Sprint(-routeSize))
	s.set("mapreduce.partition.binarypartitioner.right.offset", "-1")
	return nil
}

// partitionByHash is what Hadoop's partitioners make of bytes (WritableComparator.hashBytes).
func partitionByHash(key []byte, reducers int) int {
	hash := int32(1)
	for _, b := range key {
		hash = 31*hash + int32(int8(b))
	}
	return int(hash&(1<<31-1)) % reducers
}

// appendRoute appends bytes that partitionByHash sends to the given partition.
func appendRoute(dst []byte, partition, reducers int) []byte {
	const hashOfZeros = 31 * 31 * 31 * 31
	n := (partition - hashOfZeros%reducers + reducers) % reducers
	return append(dst, byte(n/(31*31*31)), byte(n/(31*31)%31), byte(n/31%31), byte(n%31))
}

// pairWriter writes a map's pairs in streaming's rawbytes framing.
type pairWriter[K, V any] struct {
	wire[K, V]
	out       *bufio.Writer
	partition func(K, int) int
	reducers  int
	record    []byte
}

func (w *pairWriter[K, V]) write(key K, value V) error {
	const lengthSize = 4
	record := w.keys.Append(append(w.record[:0], 0, 0, 0, 0), key)
	keyEnd := len(record)
	if w.sortValues {
		record = w.values.Append(record, value)
	}
	if w.routed {
		var partition int
		if w.partition == nil {
			partition = partitionByHash(record[lengthSize:keyEnd], w.reducers)
		} else if partition = w.partition(key, w.reducers); partition < 0 || partition >= w.reducers {
			return fmt.Errorf("Illegal partition for %v (%d)", key, partition)
		}
		record = appendRoute(record, partition, w.reducers)
	}
	binary.BigEndian.PutUint32(record, uint32(len(record)-lengthSize))
	valueAt := len(record)
	if record = append(record, 0, 0, 0, 0); !w.sortValues {
		record = w.values.Append(record, value)
	}
	binary.BigEndian.PutUint32(record[valueAt:], uint32(len(record)-valueAt-lengthSize))
	if w.record = record; len(record) > maxFieldSize {
		return fmt.Errorf("a pair of %d bytes is too large", len(record))
	}
	_, err := w.out.Write(record)
	return err
}

// readField reads one key or value of the rawbytes framing into buffer. It gives io.EOF only before the first byte.
func readField(in *bufio.Reader, buffer []byte) ([]byte, error) {
	header, err := in.Peek(4)
	if err != nil {
		if len(header) > 0 {
			err = io.ErrUnexpectedEOF
		}
		return nil, err
	}
	size := int(int32(binary.BigEndian.Uint32(header)))
	if _, _ = in.Discard(4); size < 0 {
		return nil, ordered.ErrMalformed
	}
	for buffer = buffer[:0]; len(buffer) < size; { // the buffer grows with what has arrived, not with what is claimed
		step := min(size-len(buffer), pipeBuffer)
		buffer = slices.Grow(buffer, step)[:len(buffer)+step]
		if _, err := io.ReadFull(in, buffer[len(buffer)-step:]); err == io.EOF {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
	}
	return buffer, nil
}

// lineWriter writes a job's output.
type lineWriter[K, V any] struct {
	keys   *ordered.Codec[K]
	values *ordered.Codec[V]
	out    *bufio.Writer
	line   []byte
}

func newLineWriter[K, V any](out *bufio.Writer) (*lineWriter[K, V], error) {
	w, err := newWire[K, V](false, false)
	return &lineWriter[K, V]{keys: w.keys, values: w.values, out: out}, err
}

// framing keeps Hadoop from adding a tab to lines that have no value.
func (w *lineWriter[K, V]) framing() string {
	if reflect.TypeFor[V]().Size() == 0 || reflect.TypeFor[K]().Size() == 0 {
		return "keyonlytext"
	}
	return "text"
}

func (w *lineWriter[K, V]) write(key K, value V) error {
	w.line = w.values.AppendColumns(w.keys.AppendColumns(w.line[:0], key), value)
	line := w.line[min(1, len(w.line)):]
	if bytes.IndexByte(line, '\n') >= 0 || bytes.IndexByte(line, '\r') >= 0 {
		return fmt.Errorf("output is lines of text, so a key or value cannot hold a line end: %.200q", line)
	}
	_, _ = w.out.Write(line) // the writer keeps its error
	return w.out.WriteByte('\n')
}
