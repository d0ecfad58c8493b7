// Package ordered turns Go values into bytes that sort as the values do, and back. A Go job's keys cross the shuffle
// in this form, since the shuffle of a real cluster can compare only bytes.
package ordered

import (
	"fmt"
	"reflect"
	"slices"
)

type kind int

const (
	boolean kind = iota
	signed
	unsigned
	float
	text
	blob
	list
	array
	record
)

// shape is what the encoding needs of a type, worked out once.
type shape struct {
	kind       kind
	descending bool
	bare       bool    // a text or blob that nothing follows, so that it needs no terminator
	parts      []shape // a record's fields, or the one element type of a list or an array
}

func shapeOf(t reflect.Type, last bool, within []reflect.Type) (shape, error) {
	if slices.Contains(within, t) {
		return shape{}, fmt.Errorf("%s contains itself", t)
	}
	switch t.Kind() {
	case reflect.Bool:
		return shape{kind: boolean}, nil
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return shape{kind: signed}, nil
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return shape{kind: unsigned}, nil
	case reflect.Float32, reflect.Float64:
		return shape{kind: float}, nil
	case reflect.String:
		return shape{kind: text, bare: last}, nil
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return shape{kind: blob, bare: last}, nil
		}
		element, err := shapeOf(t.Elem(), false, append(within, t))
		return shape{kind: list, parts: []shape{element}}, err
	case reflect.Array:
		element, err := shapeOf(t.Elem(), false, append(within, t))
		return shape{kind: array, parts: []shape{element}}, err
	case reflect.Struct:
		return shapeOfStruct(t, last, append(within, t))
	default:
		return shape{}, fmt.Errorf("%s is not a string, number or bool, nor a slice, array or struct of those", t)
	}
}

func shapeOfStruct(t reflect.Type, last bool, within []reflect.Type) (shape, error) {
	whole := shape{kind: record}
	for i := range t.NumField() {
		field := t.Field(i)
		if !field.IsExported() {
			return shape{}, fmt.Errorf("field %s of %s is not exported", field.Name, t)
		}
		tag := field.Tag.Get("mapreduce")
		if tag != "" && tag != "desc" {
			return shape{}, fmt.Errorf(`field %s of %s has the tag mapreduce:%q, and only "desc" is known`, field.Name, t, tag)
		}
		part, err := shapeOf(field.Type, last && i == t.NumField()-1 && tag == "", within)
		if err != nil {
			return shape{}, err
		}
		part.descending = tag == "desc"
		whole.parts = append(whole.parts, part)
	}
	return whole, nil
}

// flat reports whether a copy of a value shares no memory with it.
func (s *shape) flat() bool {
	if s.kind == text || s.kind == blob || s.kind == list {
		return false
	}
	return !slices.ContainsFunc(s.parts, func(part shape) bool { return !part.flat() })
}

// element returns the shape and the value of v's i-th field or element.
func (s *shape) element(v reflect.Value, i int) (*shape, reflect.Value) {
	if s.kind == record {
		return &s.parts[i], v.Field(i)
	}
	return &s.parts[0], v.Index(i)
}

func (s *shape) elements(v reflect.Value) int {
	if s.kind == record {
		return len(s.parts)
	}
	return v.Len()
}
