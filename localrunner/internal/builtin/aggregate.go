package builtin

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/bobbin/bobbin/internal/javatext"
	"github.com/bobbin/bobbin/internal/record"
)

// aggregator folds the values of one key.
type aggregator interface {
	reset()
	add(value []byte) error
	// report appends the result.
	report(dst []byte) []byte
}

// collector is an aggregator whose result is not enough to go on from.
type collector interface {
	// partial returns values that stand for all those that were added.
	partial() [][]byte
}

func newAggregator(name []byte) aggregator {
	switch string(bytes.ToLower(name)) {
	case "longvaluesum":
		return &longFold{fold: func(a, b int64) int64 { return a + b }}
	case "longvaluemax":
		return &longFold{start: math.MinInt64, fold: func(a, b int64) int64 { return max(a, b) }}
	case "longvaluemin":
		return &longFold{start: math.MaxInt64, fold: func(a, b int64) int64 { return min(a, b) }}
	case "doublevaluesum":
		return new(doubleSum)
	case "stringvaluemax":
		return &stringPick{direction: 1}
	case "stringvaluemin":
		return &stringPick{direction: -1}
	case "uniqvaluecount":
		return new(distinct)
	case "valuehistogram":
		return new(histogram)
	}
	return nil
}

// aggregate folds each group with the aggregator that its key names before a colon.
func aggregate(in record.Groups, done func(key, id []byte, result aggregator) error) error {
	var current aggregator
	var currentName []byte
	for key, ok := in.NextKey(); ok; key, ok = in.NextKey() {
		name, id, named := bytes.Cut(key, []byte{':'})
		if current == nil || !bytes.Equal(name, currentName) {
			current, currentName = newAggregator(name), append(currentName[:0], name...)
		}
		if !named || current == nil {
			return fmt.Errorf("the key %.100q does not start with an aggregator and a colon, as in LongValueSum:name", key)
		}
		current.reset()
		for value, ok := in.NextValue(); ok; value, ok = in.NextValue() {
			if err := current.add(value); err != nil {
				return fmt.Errorf("%w, a value of %.100q", err, key)
			}
		}
		if err := done(key, id, current); err != nil {
			return err
		}
	}
	return nil
}

func reportAggregates(_ record.Types, in record.Groups, out record.Sink) error {
	var text []byte
	return aggregate(in, func(_, id []byte, result aggregator) error {
		text = result.report(text[:0])
		return out(javatext.Decoded(id), text)
	})
}

func combineAggregates(_ record.Types, in record.Groups, out record.Sink) error {
	var text []byte
	return aggregate(in, func(key, _ []byte, result aggregator) error {
		collected, ok := result.(collector)
		if !ok {
			text = result.report(text[:0])
			return out(key, text)
		}
		for _, value := range collected.partial() {
			if err := out(key, value); err != nil {
				return err
			}
		}
		return nil
	})
}

type longFold struct {
	start, value int64
	fold         func(a, b int64) int64
}

func (f *longFold) reset()                   { f.value = f.start }
func (f *longFold) report(dst []byte) []byte { return strconv.AppendInt(dst, f.value, 10) }

func (f *longFold) add(value []byte) error {
	n, err := javatext.ParseLong(value)
	f.value = f.fold(f.value, n)
	return err
}

type doubleSum struct{ sum float64 }

func (s *doubleSum) reset()                   { s.sum = 0 }
func (s *doubleSum) report(dst []byte) []byte { return javatext.AppendFloat(dst, s.sum, 64) }

func (s *doubleSum) add(value []byte) error {
	x, err := javatext.ParseDouble(value)
	s.sum += x
	return err
}

type stringPick struct {
	direction int
	best      []byte
	found     bool
}

func (p *stringPick) reset()                   { p.found = false }
func (p *stringPick) report(dst []byte) []byte { return append(dst, p.best...) }

func (p *stringPick) add(value []byte) error {
	if value = javatext.Decoded(value); !p.found || p.direction*javatext.Compare(value, p.best) > 0 {
		p.best, p.found = append(p.best[:0], value...), true
	}
	return nil
}

// tally counts strings, and allocates only for a new one.
type tally struct{ counts map[string]*int64 }

func (t *tally) reset() { t.counts = map[string]*int64{} }

func (t *tally) count(value []byte, amount int64) {
	value = javatext.Decoded(value)
	if count, ok := t.counts[string(value)]; ok {
		*count += amount
	} else {
		t.counts[string(value)] = new(amount)
	}
}

func (t *tally) values() [][]byte {
	values := make([][]byte, 0, len(t.counts))
	for value := range t.counts {
		values = append(values, []byte(value))
	}
	slices.SortFunc(values, javatext.Compare)
	return values
}

type distinct struct{ tally }

func (d *distinct) report(dst []byte) []byte { return strconv.AppendInt(dst, int64(len(d.counts)), 10) }
func (d *distinct) partial() [][]byte        { return d.values() }

func (d *distinct) add(value []byte) error {
	d.count(value, 1)
	return nil
}

// histogram takes values that may end in a tab and a count.
type histogram struct{ tally }

func (h *histogram) add(value []byte) (err error) {
	amount := int64(1)
	if tab := bytes.LastIndexByte(value, '\t'); tab >= 0 {
		amount, err = javatext.ParseLong(value[tab+1:])
		value = value[:tab]
	}
	h.count(value, amount)
	return err
}

func (h *histogram) partial() [][]byte {
	values := h.values()
	for i, value := range values {
		values[i] = fmt.Appendf(value, "\t%d", *h.counts[string(value)])
	}
	return values
}

// report gives the number of values, then the least, median, greatest and mean count and their standard deviation.
func (h *histogram) report(dst []byte) []byte {
	counts, total := make([]int64, 0, len(h.counts)), int64(0)
	for count := range maps.Values(h.counts) {
		counts, total = append(counts, *count), total+*count
	}
	slices.Sort(counts)
	n := len(counts)
	mean, squares := float64(total)/float64(n), 0.0
	for _, count := range counts {
		distance := float64(count) - mean
		squares += float64(distance * distance) // the conversion forbids a fused multiply-add, which rounds otherwise
	}
	dst = javatext.AppendFloat(fmt.Appendf(dst, "%d\t%d\t%d\t%d\t", n, counts[0], counts[n/2], counts[n-1]), mean, 64)
	return javatext.AppendFloat(append(dst, '\t'), math.Sqrt(squares/float64(n)), 64)
}
