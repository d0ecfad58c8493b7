package mapreduce

import (
	"bufio"
	"bytes"
	"io"
	"iter"

	"github.com/bobbin/bobbin/hadoop/mapreduce/internal/ordered"
)

// Values are the values of one key. They are read once, and only during the call of Reduce.
type Values[V any] struct {
	source interface{ nextValue() (V, bool) }
}

// All yields the values that have not been read yet.
func (v *Values[V]) All() iter.Seq[V] {
	return func(yield func(V) bool) {
		for {
			if value, ok := v.Next(); !ok || !yield(value) {
				return
			}
		}
	}
}

// Next returns the next value, if there is one.
func (v *Values[V]) Next() (value V, ok bool) { return v.source.nextValue() }

// groupReader reads a reduce's sorted pairs, and groups them by K.
type groupReader[K, V any] struct {
	wire[K, V]
	task *Task
	in   *bufio.Scanner

	key, value []byte // of the pair that is next
	more       bool
	group      []byte // the current K, encoded
}

func (r *groupReader[K, V]) advance() {
	if r.more = r.in.Scan(); r.more {
		r.key, r.value = cutPair(r.in.Bytes())
	} else if err := r.in.Err(); err != nil {
		r.task.fail(err)
	}
}

// inGroup can go by the prefix of a routed key, since no K's encoding is the start of another's there.
func (r *groupReader[K, V]) inGroup() bool {
	return r.more && bytes.HasPrefix(r.key, r.group) && (r.routed || len(r.key) == len(r.group))
}

func (r *groupReader[K, V]) startGroup() (K, error) {
	key, rest, err := r.keys.Decode(r.key)
	r.group = append(r.group[:0], r.key[:len(r.key)-len(rest)]...)
	if err == nil && !r.inGroup() {
		err = ordered.ErrMalformed
	}
	return key, err
}

func (r *groupReader[K, V]) nextValue() (value V, ok bool) {
	if !r.inGroup() {
		return value, false
	}
	encoded := r.value
	if r.sortValues {
		encoded = r.key[len(r.group):]
	}
	value, _, err := r.values.Decode(encoded)
	if err != nil {
		r.task.fail(err)
		return value, false
	}
	r.advance()
	return value, true
}

func (g *Go[K, V, OutK, OutV]) runReduce(task *Task, in io.Reader, out *bufio.Writer) error {
	format, err := newWire[K, V](g.routed(), g.SortValues)
	if err != nil {
		return err
	}
	groups := &groupReader[K, V]{wire: format, task: task, in: newScanner(in, scanPair)}
	if g.Reduce == nil {
		return reduceGroups(groups, out, g.passOn)
	}
	return reduceGroups(groups, out, g.Reduce)
}

// passOn stands in for Reduce. It finishes the combining, so that the output does not depend on the splits.
func (g *Go[K, V, OutK, OutV]) passOn(_ *Task, key K, values *Values[V], emit func(K, V)) error {
	merged, _ := values.Next()
	for value := range values.All() {
		if g.Combine == nil {
			emit(key, merged)
			merged = value
		} else {
			merged = g.Combine(merged, value)
		}
	}
	emit(key, merged)
	return nil
}

func reduceGroups[K, V, OutK, OutV any](groups *groupReader[K, V], out *bufio.Writer, reduce func(*Task, K, *Values[V], func(OutK, OutV)) error) error {
	lines, err := newLineWriter[OutK, OutV](out)
	if err != nil {
		return err
	}
	task, values := groups.task, &Values[V]{source: groups}
	emit := func(key OutK, value OutV) {
		if err := lines.write(key, value); err != nil {
			task.fail(err)
		}
	}
	for groups.advance(); groups.more; {
		key, err := groups.startGroup()
		if err != nil {
			return err
		}
		if err := task.check(reduce(task, key, values, emit)); err != nil {
			return err
		}
		for groups.inGroup() {
			groups.advance()
		}
	}
	return nil
}
