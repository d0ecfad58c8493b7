package rest

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"strconv"
	"strings"
)

// TypeField names the field that XML has as the attribute xsi:type, and JSON as "type". It comes first in its object.
const TypeField = "@type"

// Object is fields in their order.
type Object []Field

// Field has a string, bool, number, fmt.Stringer or Object, or a []Object or []string, which XML has as repeated
// elements. As in Hadoop, a field that is nil or an empty list is left out.
type Field struct {
	Name  string
	Value any
}

// Fields makes an object of names and values in turn.
func Fields(pairs ...any) Object { return Object{}.With(pairs...) }

// With appends names and values in turn.
func (o Object) With(pairs ...any) Object {
	for i := 0; i < len(pairs); i += 2 {
		o = append(o, Field{pairs[i].(string), pairs[i+1]})
	}
	return o
}

// List describes each item.
func List[T any](items []T, describe func(T) Object) []Object {
	objects := make([]Object, len(items))
	for i, item := range items {
		objects[i] = describe(item)
	}
	return objects
}

func (f Field) items() (items []any, isList bool) {
	switch value := f.Value.(type) {
	case nil:
		return nil, false
	case []Object:
		return anys(value), true
	case []string:
		return anys(value), true
	}
	return []any{f.Value}, false
}

func anys[T any](list []T) []any {
	items := make([]any, len(list))
	for i, item := range list {
		items[i] = item
	}
	return items
}

// scalar is a value's text, and whether JSON has it without quotes. Java gives every float a decimal point.
func scalar(value any) (text string, plain bool) {
	switch value := value.(type) {
	case bool, int, int32, int64:
		return fmt.Sprint(value), true
	case float32:
		text = strconv.FormatFloat(float64(value), 'f', -1, 32)
	case float64:
		text = strconv.FormatFloat(value, 'f', -1, 32)
	default:
		return fmt.Sprint(value), false
	}
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text, true
}

func (r Reply) json() []byte {
	var out bytes.Buffer
	body := r.Body
	if r.Style == Wrapped {
		body = Fields(r.Root, body)
	}
	writeJSON(&out, body, r.Style == Quoted)
	return out.Bytes()
}

func writeJSON(out *bytes.Buffer, value any, quoted bool) {
	object, isObject := value.(Object)
	if !isObject {
		text, plain := scalar(value)
		if !plain || quoted {
			encoded, _ := json.Marshal(text)
			text = string(encoded)
		}
		out.WriteString(text)
		return
	}
	out.WriteByte('{')
	separator := ""
	for _, field := range object {
		if items, isList := field.items(); len(items) > 0 {
			fmt.Fprintf(out, "%s%q:", separator, strings.TrimPrefix(field.Name, "@"))
			writeJSONItems(out, items, isList && (!quoted || len(items) > 1), quoted)
			separator = ","
		}
	}
	out.WriteByte('}')
}

func writeJSONItems(out *bytes.Buffer, items []any, asList, quoted bool) {
	if asList {
		out.WriteByte('[')
		defer out.WriteByte(']')
	}
	for i, item := range items {
		if i > 0 {
			out.WriteByte(',')
		}
		writeJSON(out, item, quoted)
	}
}

func (r Reply) xml() []byte {
	out := bytes.NewBufferString(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>`)
	writeXML(out, r.Root, r.Body)
	return out.Bytes()
}

func writeXML(out *bytes.Buffer, name string, value any) {
	out.WriteString("<" + name)
	object, isObject := value.(Object)
	if len(object) > 0 && object[0].Name == TypeField {
		fmt.Fprintf(out, ` xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:type="%s"`, object[0].Value)
		object = object[1:]
	}
	out.WriteByte('>')
	if !isObject {
		text, _ := scalar(value)
		_ = xml.EscapeText(out, []byte(text))
	}
	for _, field := range object {
		items, _ := field.items()
		for _, item := range items {
			writeXML(out, field.Name, item)
		}
	}
	out.WriteString("</" + name + ">")
}
