package mapreduce

import (
	"bufio"
	"bytes"
	"io"
	"math"

	"github.com/bobbin/bobbin/hadoop/mapreduce/internal/ordered"
)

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
	table := newCombineTable(pairs, g.Combine)
	return table.add, table.flush, nil
}
