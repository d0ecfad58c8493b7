package mapreduce

import (
	"bufio"
	"bytes"
	"io"
	"strings"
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
	blocks := newScanner(in, scanBlock)
	for blocks.Scan() {
		for line := range strings.SplitSeq(blocks.Text(), "\n") {
			if err := task.check(g.Map(task, line, emit)); err != nil {
				return err
			}
		}
	}
	if err := blocks.Err(); err != nil {
		return err
	}
	return flush()
}

// scanBlock finds all the whole lines there are, without the last one's end. A CR is data by the time Hadoop hands it on.
func scanBlock(data []byte, atEOF bool) (advance int, lines []byte, err error) {
	if bytes.IndexByte(data, '\n') >= 0 { // the search backwards is too slow for a long line
		i := bytes.LastIndexByte(data, '\n')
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
	if g.tables == nil {
		return table.add, table.flush, nil
	}
	table.borrow(g.tables)
	return table.add, func() error { return table.flushAndReturn(g.tables) }, nil
}
