package mapreduce

import (
	"bufio"
	"bytes"
	"io"
	"math"
	"reflect"

	"github.com/bobbin/bobbin/hadoop/mapreduce/internal/ordered"
)

// combineBudget is about how much memory a map gives to the pairs that wait for others with their key.
const combineBudget = 16 << 20

func (g *Go[K, V, OutK, OutV]) runMap(task *Task, in io.Reader, out *bufio.Writer) error {
	write, flush, err := g.mapOutput(task.Reducers(), out)
	if err != nil {
		return err
	}
	emit := func(key K, value V) {
		if err := write(key, value); err != nil {
			task.fail(err)
		}
	}
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, pipeBuffer), math.MaxInt)
	lines.Split(scanLine)
	var arena ordered.Arena
	for lines.Scan() {
		if err := task.check(g.Map(task, arena.String(lines.Bytes()), emit)); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return flush()
}

// scanLine differs from bufio.ScanLines in keeping a CR, which is data by the time Hadoop hands it on.
func scanLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	if i := bytes.IndexByte(data, '\n'); i >= 0 {
		return i + 1, data[:i], nil
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (g *Go[K, V, OutK, OutV]) mapOutput(reducers int, out *bufio.Writer) (write func(K, V) error, flush func() error, err error) {
	nothing := func() error { return nil }
	if reducers == 0 {
		lines, err := newLineWriter[K, V](out)
		return lines.write, nothing, err
	}
	format, err := newWire[K, V](g.routed(), g.SortValues)
	if err != nil {
		return nil, nil, err
	}
	pairs := &pairWriter[K, V]{wire: format, out: out, partition: g.Partition, reducers: reducers}
	if g.Combine == nil {
		return pairs.write, nothing, nil
	}
	table := &combineTable[K, V]{
		pairs: pairs, combine: g.Combine, index: map[string]int32{}, flat: format.values.Flat(),
		entrySize: 64 + int(reflect.TypeFor[V]().Size()),
	}
	return table.add, table.flush, nil
}

// combineTable merges a map's values by key before they leave its process, which spares most of the sort.
type combineTable[K, V any] struct {
	pairs     *pairWriter[K, V]
	combine   func(a, b V) V
	flat      bool
	entrySize int

	index   map[string]int32 // by encoded key
	entries []combineEntry[V]
	size    int
	arena   ordered.Arena
	scratch []byte
}

type combineEntry[V any] struct {
	key   string
	value V
}

func (t *combineTable[K, V]) add(key K, value V) (err error) {
	if !t.flat { // the caller may go on to change what the value points at
		t.scratch = t.pairs.values.Append(t.scratch[:0], value)
		if value, _, err = t.pairs.values.Decode(t.scratch); err != nil {
			return err
		}
		t.size += len(t.scratch)
	}
	t.scratch = t.pairs.keys.Append(t.scratch[:0], key)
	if i, found := t.index[string(t.scratch)]; found {
		t.entries[i].value = t.combine(t.entries[i].value, value)
	} else {
		kept := t.arena.String(t.scratch)
		t.index[kept] = int32(len(t.entries))
		t.entries = append(t.entries, combineEntry[V]{kept, value})
		t.size += len(kept) + t.entrySize
	}
	if t.size > combineBudget {
		return t.flush()
	}
	return nil
}

func (t *combineTable[K, V]) flush() error {
	for _, entry := range t.entries {
		t.scratch = append(t.scratch[:0], entry.key...)
		key, _, err := t.pairs.keys.Decode(t.scratch)
		if err != nil {
			return err
		}
		if err := t.pairs.write(key, entry.value); err != nil {
			return err
		}
	}
	clear(t.index)
	clear(t.entries)
	t.entries, t.size = t.entries[:0], 0
	return nil
}
