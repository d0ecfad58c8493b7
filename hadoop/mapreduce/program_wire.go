package mapreduce

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"reflect"

	"github.com/bobbin/bobbin/hadoop/mapreduce/internal/ordered"
)

const (
	pipeBuffer = 128 << 10

	// lengthSize is the size of the length before each key and value.
	lengthSize = 4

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
	return w.writeRecord(key, w.keys.View(key), value)
}

// writeEncoded decodes the key only for the job's Partition.
func (w *pairWriter[K, V]) writeEncoded(encoded []byte, value V) (err error) {
	var key K
	if w.partition != nil {
		if key, _, err = w.keys.Decode(encoded); err != nil {
			return err
		}
	}
	return w.writeRecord(key, encoded, value)
}

func (w *pairWriter[K, V]) partitionOf(key K, encoded []byte) (int, error) {
	if w.partition == nil {
		return partitionByHash(encoded, w.reducers), nil
	}
	partition := w.partition(key, w.reducers)
	if partition < 0 || partition >= w.reducers {
		return 0, fmt.Errorf("Illegal partition for %v (%d)", key, partition)
	}
	return partition, nil
}

func (w *pairWriter[K, V]) writeRecord(key K, encoded []byte, value V) error {
	record := append(append(w.record[:0], 0, 0, 0, 0), encoded...)
	if w.sortValues {
		record = w.values.Append(record, value)
	}
	if w.routed {
		partition, err := w.partitionOf(key, encoded)
		if err != nil {
			return err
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

// newScanner has a buffer that grows with what has arrived, and not with what a length claims.
func newScanner(in io.Reader, split bufio.SplitFunc) *bufio.Scanner {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(make([]byte, 2*pipeBuffer), math.MaxInt) // takes a whole write at once, so that the writer can go on
	scanner.Split(split)
	return scanner
}

// scanPair finds a key and its value in the rawbytes framing, for cutPair.
func scanPair(data []byte, atEOF bool) (advance int, pair []byte, err error) {
	var end int64
	for range 2 {
		if end += lengthSize; end > int64(len(data)) {
			break
		}
		size := int32(binary.BigEndian.Uint32(data[end-lengthSize:]))
		if size < 0 {
			return 0, nil, ordered.ErrMalformed
		}
		end += int64(size)
	}
	switch {
	case end <= int64(len(data)):
		return int(end), data[:end], nil
	case atEOF && len(data) > 0:
		return 0, nil, io.ErrUnexpectedEOF
	}
	return 0, nil, nil
}

func cutPair(pair []byte) (key, value []byte) {
	keyEnd := lengthSize + int(binary.BigEndian.Uint32(pair))
	return pair[lengthSize:keyEnd], pair[keyEnd+lengthSize:]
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
