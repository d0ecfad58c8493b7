// Package record defines what flows through a job: pairs of byte strings, and the Writable types that they stand for.
package record

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/bobbin/bobbin/internal/exception"
)

// Source yields records. Whoever made it asks it afterwards whether it ended early.
type Source interface {
	// Next returns a record whose bytes are valid until the next call.
	Next() (key, value []byte, ok bool)
}

// Groups yields sorted records key by key.
type Groups interface {
	// NextKey skips what is left of the current group. The key is valid until the next call of NextKey.
	NextKey() (key []byte, ok bool)
	// NextValue returns false at the end of the group. The value is valid until the next call of either method.
	NextValue() (value []byte, ok bool)
}

// Sink takes one record, and does not keep its bytes.
type Sink = func(key, value []byte) error

// Types are the types of a stream's keys and values.
type Types struct{ Key, Value Type }

// Expect complains if the types are not of these classes. The format gets "key" or "value", the class that it has, and
// the one that it should have.
func (t Types) Expect(format, keyClass, valueClass string) error {
	switch {
	case t.Key.Class() != keyClass:
		return exception.IO.Errorf(format, "key", t.Key.Class(), keyClass)
	case t.Value.Class() != valueClass:
		return exception.IO.Errorf(format, "value", t.Value.Class(), valueClass)
	}
	return nil
}

// Unsupported refuses a Java class that the engine has no counterpart of.
func Unsupported(role, class string) error {
	return unsupportedError(fmt.Sprintf("bobbin's engine cannot run the %s %s", role, class))
}

type unsupportedError string

func (e unsupportedError) Error() string        { return string(e) }
func (e unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }

// Grouper finds the groups in a sorted Source.
type Grouper struct {
	// Keys and Values count what has been handed out.
	Keys, Values int64

	source         Source
	group          []byte // the current group's key
	key, value     []byte // a record that was read ahead
	ahead, inGroup bool
}

// NewGrouper groups adjacent records with identical keys. That is all that the old API does with the comparators that
// the engine knows, since Task.ValuesIterator compares keys as objects.
func NewGrouper(source Source) *Grouper { return &Grouper{source: source} }

// NextKey implements Groups.
func (g *Grouper) NextKey() ([]byte, bool) {
	for g.inGroup {
		g.NextValue()
	}
	if g.Keys == 0 {
		g.key, g.value, g.ahead = g.source.Next()
	}
	if !g.ahead {
		return nil, false
	}
	g.Keys++
	g.group, g.inGroup = append(g.group[:0], g.key...), true
	return g.group, true
}

// NextValue implements Groups.
func (g *Grouper) NextValue() ([]byte, bool) {
	if !g.inGroup {
		return nil, false
	}
	if !g.ahead {
		g.key, g.value, g.ahead = g.source.Next()
		if !g.ahead || !bytes.Equal(g.group, g.key) {
			g.inGroup = false
			return nil, false
		}
	}
	g.ahead = false
	g.Values++
	return g.value, true
}

// Each passes every record of in to out.
func Each(in Source, out Sink) error {
	for key, value, ok := in.Next(); ok; key, value, ok = in.Next() {
		if err := out(key, value); err != nil {
			return err
		}
	}
	return nil
}

// EachValue passes every record of in to out.
func EachValue(in Groups, out Sink) error {
	for key, ok := in.NextKey(); ok; key, ok = in.NextKey() {
		for value, ok := in.NextValue(); ok; value, ok = in.NextValue() {
			if err := out(key, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// CannotCast is Java's complaint when a class gets values of a type that it does not take.
func CannotCast(got Type, wanted string) error {
	const classCast exception.Class = "java.lang.ClassCastException"
	return classCast.Errorf("class %s cannot be cast to class %s", got.Class(), wanted)
}
