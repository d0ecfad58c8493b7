package sorter

import (
	"context"
	"math"

	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/localrunner/internal/keys"
	"github.com/bobbin/bobbin/localrunner/internal/lines"
)

// Merge passes the records of segments, which are oldest first, to use in order. No map may be running by then.
// It tells onRead the size of each piece that it reads.
func (s *Sorter) Merge(ctx context.Context, segments []Segment, onRead func(int), use func(record.Source) error) error {
	s.onRead = onRead
	scratch := &spool{dir: s.config.Dir}
	defer scratch.close()
	for s.fitting(segments) < len(segments) {
		var err error
		if segments, err = s.mergePass(ctx, segments, scratch); err != nil {
			return err
		}
	}
	return s.mergeAtOnce(ctx, segments, use)
}

// mergePass joins neighbours, as many at a time as there is memory to read.
func (s *Sorter) mergePass(ctx context.Context, segments []Segment, to *spool) (fewer []Segment, err error) {
	s.writer.begin(ctx, to)
	for len(segments) > 0 {
		n := s.fitting(segments)
		if err := s.mergeAtOnce(ctx, segments[:n], func(in record.Source) error { return record.Each(in, s.writer.put) }); err != nil {
			return nil, err
		}
		fewer, segments = append(fewer, s.writer.cut(segments[0].Partition)), segments[n:]
	}
	return fewer, s.writer.flush()
}

// fitting is how many of the first segments can be read at once. Two always can.
func (s *Sorter) fitting(segments []Segment) int {
	room := s.arena.limit - 4*entrySize
	for i, segment := range segments {
		if room -= s.readSize(segment); room < 0 && i >= 2 {
			return i
		}
	}
	return len(segments)
}

// readSize has room for a block behind the start of a record.
func (s *Sorter) readSize(segment Segment) int {
	return int(min(segment.Size, int64(segment.largest)+int64(s.writer.blockSize))) + tagSize
}

func (s *Sorter) mergeAtOnce(ctx context.Context, segments []Segment, use func(record.Source) error) error {
	s.clear()
	total := 0
	for _, segment := range segments {
		total += s.readSize(segment)
	}
	inArena := s.arena.reserve(total)
	m := &merger{order: s.config.Order, cursors: make([]cursor, len(segments))}
	for i, segment := range segments {
		var buffer []byte
		if size := s.readSize(segment); inArena {
			buffer = s.arena.data[s.arena.take(size):][:size:size]
		} else {
			buffer = make([]byte, size)
		}
		reader := &segmentReader{ctx: ctx, onRead: s.onRead, scratch: &s.compressed, spool: segment.spool, at: segment.start, next: segment.first}
		m.cursors[i] = cursor{window: lines.NewWindow(reader, buffer), left: segment.Records}
	}
	err := use(m)
	if m.err != nil {
		return m.err
	}
	return err
}

// cursor is at the least record that a segment has not yet given.
type cursor struct {
	window     *lines.Window
	left       int64
	key, value []byte
	done       bool
}

// contender is a cursor with its key's prefix, which settles most comparisons.
type contender struct {
	prefix uint64
	cursor int
}

// merger is a record.Source over a tree of losers: each inner node holds who lost there, and node 0 the winner.
type merger struct {
	order   *keys.Order
	cursors []cursor
	tree    []contender
	err     error
}

func (m *merger) Next() (key, value []byte, ok bool) {
	switch {
	case len(m.cursors) == 0:
		return nil, nil, false
	case m.tree == nil:
		m.tree = make([]contender, len(m.cursors))
		m.tree[0] = m.play(1)
	default:
		m.replay(m.advance(m.tree[0].cursor))
	}
	least := &m.cursors[m.tree[0].cursor]
	return least.key, least.value, !least.done && m.err == nil
}

// play fills the tree below a node, and returns who won there.
func (m *merger) play(node int) contender {
	if node >= len(m.cursors) {
		return m.advance(node - len(m.cursors))
	}
	winner, loser := m.play(2*node), m.play(2*node+1)
	if loser.prefix < winner.prefix || loser.prefix == winner.prefix && m.winsTie(loser, winner) {
		winner, loser = loser, winner
	}
	m.tree[node] = loser
	return winner
}

func (m *merger) replay(winner contender) {
	for node := (winner.cursor + len(m.tree)) / 2; node > 0; node /= 2 {
		other := m.tree[node]
		lost := other.prefix < winner.prefix
		if other.prefix == winner.prefix {
			lost = m.winsTie(other, winner)
		}
		if lost {
			winner, other = other, winner
		}
		m.tree[node] = other
	}
	m.tree[0] = winner
}

func (m *merger) winsTie(a, b contender) bool {
	x, y := &m.cursors[a.cursor], &m.cursors[b.cursor]
	if x.done || y.done {
		return y.done
	}
	if !m.order.Settles(a.prefix) {
		if result := m.order.Compare(x.key, y.key); result != 0 {
			return result < 0
		}
	}
	return a.cursor > b.cursor
}

func (m *merger) advance(i int) contender {
	c := &m.cursors[i]
	if c.left > 0 && c.read() {
		c.left--
		return contender{m.order.Prefix(c.key), i}
	}
	if c.done = true; c.left > 0 {
		m.err = c.window.Err()
	}
	return contender{math.MaxUint64, i}
}

func (c *cursor) read() bool {
	// At the segment's end there may be fewer bytes than the longest header has.
	if len(c.window.Bytes()) < maxHeader && !c.window.Need(maxHeader) && c.window.Err() != nil {
		return false
	}
	keyStart, keyEnd, end := bounds(c.window.Bytes())
	if len(c.window.Bytes()) < end && !c.window.Need(end) {
		return false
	}
	stored := c.window.Bytes()
	c.key, c.value = stored[keyStart:keyEnd], stored[keyEnd:end]
	c.window.Discard(end)
	return true
}
