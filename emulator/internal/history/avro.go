package history

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

const (
	maxAvroDepth   = 32
	maxEventValues = 100_000 // each takes far more memory than its bytes
)

// avroDecoder reads Avro's binary encoding into what its JSON encoding decodes to. Avro libraries allocate whatever
// count a file claims, so one corrupt file would end the process that hosts the cluster.
type avroDecoder struct {
	schema any
	named  map[string]any
	data   []byte
	budget int // of values still to decode, since some take no bytes
	values int // of the current event
	err    error
}

func newAvroDecoder(schema, data []byte) (*avroDecoder, error) {
	d := &avroDecoder{named: map[string]any{}, data: data, budget: 8 * len(data)}
	err := json.Unmarshal(schema, &d.schema)
	d.declare(d.schema)
	return d, err
}

// declare notes the named types. Hadoop's are all in one namespace.
func (d *avroDecoder) declare(schema any) {
	switch schema := schema.(type) {
	case []any:
		for _, part := range schema {
			d.declare(part)
		}
	case map[string]any:
		if kind := schema["type"]; kind == "record" || kind == "enum" {
			d.named[record(schema).text("name")] = schema
		}
		for _, part := range schema {
			d.declare(part)
		}
	}
}

// Decode gives the next value, or io.EOF.
func (d *avroDecoder) Decode(into any) error {
	if len(d.data) == 0 {
		return io.EOF
	}
	d.values = 0
	*into.(*any) = d.value(d.schema, 0)
	return d.err
}

func (d *avroDecoder) fail(err error) any {
	if d.err == nil {
		d.err = err
	}
	return nil
}

func (d *avroDecoder) value(schema any, depth int) any {
	if d.budget--; d.budget < 0 || depth > maxAvroDepth || d.err != nil {
		return d.fail(errors.New("its events are too many for its size, or nested too deep"))
	}
	if d.values++; d.values > maxEventValues {
		return d.fail(fmt.Errorf("an event has more than %d values", maxEventValues))
	}
	switch schema := schema.(type) {
	case []any:
		return map[string]any{"": d.value(d.choose(schema), depth+1)}
	case map[string]any:
		return d.complex(schema, depth+1)
	case string:
		return d.simple(schema, depth+1)
	}
	return d.fail(errors.New("its schema is malformed"))
}

func (d *avroDecoder) simple(name string, depth int) any {
	switch name {
	case "null":
		return nil
	case "boolean":
		return d.long() != 0
	case "int", "long":
		return d.long()
	case "string":
		return d.text()
	}
	if d.named[name] == nil {
		return d.fail(fmt.Errorf("its schema has the unknown type %.40q", name))
	}
	return d.value(d.named[name], depth)
}

func (d *avroDecoder) complex(schema record, depth int) any {
	fields := map[string]any{}
	switch schema.text("type") {
	case "record":
		for _, field := range schema.records("fields") {
			fields[field.text("name")] = d.value(field["type"], depth)
		}
	case "map":
		d.blocks(func() { key := d.text(); fields[key] = d.value(schema["values"], depth) })
	case "array":
		var items []any
		d.blocks(func() { items = append(items, d.value(schema["items"], depth)) })
		return items
	case "enum":
		symbols, _ := schema["symbols"].([]any)
		return d.choose(symbols)
	default:
		return d.value(schema["type"], depth)
	}
	return fields
}

func (d *avroDecoder) blocks(item func()) {
	for count := d.long(); count != 0 && d.err == nil; count = d.long() {
		if count < 0 {
			count = -count
			d.long() // the block's size
		}
		for ; count > 0 && d.err == nil; count-- {
			item()
		}
	}
}

func (d *avroDecoder) choose(options []any) any {
	if i := d.long(); i >= 0 && i < int64(len(options)) {
		return options[i]
	}
	return d.fail(errors.New("an event does not fit the schema"))
}

func (d *avroDecoder) long() int64 {
	value, size := binary.Varint(d.data)
	if size <= 0 {
		d.fail(io.ErrUnexpectedEOF)
		return 0
	}
	d.data = d.data[size:]
	return value
}

func (d *avroDecoder) text() (text string) {
	size := d.long()
	if size < 0 || size > int64(len(d.data)) {
		d.fail(io.ErrUnexpectedEOF)
		return ""
	}
	text, d.data = string(d.data[:size]), d.data[size:]
	return text
}
