package record

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"

	"github.com/bobbin/bobbin/internal/javatext"
	"github.com/bobbin/bobbin/internal/writable"
)

// Type is a Writable class. Inside the engine a value has a form whose byte order is the class's own order: text and
// bytes lose their length, and numbers are 8 bytes with the sign turned.
type Type uint8

// The Writable classes that the engine knows.
const (
	Text Type = iota
	Bytes
	TypedBytes
	Null
	Boolean
	Byte
	Short
	Int
	Long
	VInt
	VLong
	Float
	Double
	typeCount
)

// Class is the name of the Java class.
func (t Type) Class() string {
	const io = "org.apache.hadoop.io."
	return [typeCount]string{
		Text: io + "Text", Bytes: io + "BytesWritable", TypedBytes: "org.apache.hadoop.typedbytes.TypedBytesWritable",
		Null: io + "NullWritable", Boolean: io + "BooleanWritable", Byte: io + "ByteWritable", Short: io + "ShortWritable",
		Int: io + "IntWritable", Long: io + "LongWritable", VInt: io + "VIntWritable", VLong: io + "VLongWritable",
		Float: io + "FloatWritable", Double: io + "DoubleWritable",
	}[t]
}

// TypeOf finds a type by the name of its Java class.
func TypeOf(class string) (Type, error) {
	for t := range typeCount {
		if t.Class() == class {
			return t, nil
		}
	}
	return 0, Unsupported("key or value class", class)
}

// Binary reports whether values are strings of bytes, as those of a BinaryComparable are.
func (t Type) Binary() bool { return t <= TypedBytes }

const signBit = 1 << 63

// AppendInteger appends a value of any of the integer types, or of Boolean.
func AppendInteger(dst []byte, n int64) []byte {
	return binary.BigEndian.AppendUint64(dst, uint64(n)^signBit)
}

// Integer reads what AppendInteger wrote.
func Integer(value []byte) int64 { return int64(binary.BigEndian.Uint64(value) ^ signBit) }

func appendReal(dst []byte, x float64) []byte {
	bits := int64(math.Float64bits(x))
	if math.IsNaN(x) {
		bits = 0x7ff8 << 48 // Java has one NaN, and sorts it last
	}
	return AppendInteger(dst, bits^(bits>>63&math.MaxInt64))
}

func realOf(value []byte) float64 {
	bits := Integer(value)
	return math.Float64frombits(uint64(bits ^ (bits >> 63 & math.MaxInt64)))
}

// HashBytes goes on from hash as WritableComparator.hashBytes does.
func HashBytes(hash int32, data []byte) int32 {
	for ; len(data) >= 4; data = data[4:] {
		hash = 31*31*31*31*hash + 31*31*31*int32(int8(data[0])) + 31*31*int32(int8(data[1])) + 31*int32(int8(data[2])) + int32(int8(data[3]))
	}
	for _, b := range data {
		hash = 31*hash + int32(int8(b))
	}
	return hash
}

// Hash is the value's hashCode.
func (t Type) Hash(value []byte) int32 {
	switch t {
	case Text, Bytes, TypedBytes:
		return HashBytes(1, value)
	case Null:
		return 0
	case Boolean:
		return 1 - int32(Integer(value))
	case Float:
		return int32(math.Float32bits(float32(realOf(value))))
	case Double:
		return int32(math.Float64bits(realOf(value)))
	}
	return int32(Integer(value))
}

// AppendText appends the value's toString. Text keeps its bytes, valid or not.
func (t Type) AppendText(dst, value []byte) []byte {
	switch t {
	case Text:
		return append(dst, value...)
	case Bytes:
		for i := range value {
			if i > 0 {
				dst = append(dst, ' ')
			}
			dst = hex.AppendEncode(dst, value[i:i+1])
		}
		return dst
	case TypedBytes:
		dst, _ = appendTypedText(dst, value)
		return dst
	case Null:
		return append(dst, "(null)"...)
	case Boolean:
		return strconv.AppendBool(dst, Integer(value) != 0)
	case Float:
		return javatext.AppendFloat(dst, realOf(value), 32)
	case Double:
		return javatext.AppendFloat(dst, realOf(value), 64)
	}
	return strconv.AppendInt(dst, Integer(value), 10)
}

// AppendString appends the value's toString as Java would encode it again, which mends invalid UTF-8.
func (t Type) AppendString(dst, value []byte) []byte {
	if t == Text {
		value = javatext.Decoded(value)
	}
	return t.AppendText(dst, value)
}

// fixedSize is the serialized size of the types that have only one.
func (t Type) fixedSize() int {
	return int([typeCount]uint8{Boolean: 1, Byte: 1, Short: 2, Int: 4, Long: 8, Float: 4, Double: 8}[t])
}

// SerializedSize is the number of bytes that AppendSerialized appends.
func (t Type) SerializedSize(value []byte) int {
	switch t {
	case Text:
		return writable.VLongSize(int64(len(value))) + len(value)
	case Bytes, TypedBytes:
		return 4 + len(value)
	case VInt, VLong:
		return writable.VLongSize(Integer(value))
	}
	return t.fixedSize()
}

// AppendSerialized appends what the Writable's write method writes.
func (t Type) AppendSerialized(dst, value []byte) []byte {
	switch t {
	case Text:
		return writable.AppendBytes(dst, value)
	case Bytes, TypedBytes:
		return appendSized(dst, value)
	case Null:
		return dst
	case VInt, VLong:
		return writable.AppendVLong(dst, Integer(value))
	case Float:
		return binary.BigEndian.AppendUint32(dst, math.Float32bits(float32(realOf(value))))
	case Double:
		return binary.BigEndian.AppendUint64(dst, math.Float64bits(realOf(value)))
	}
	var long [8]byte
	binary.BigEndian.PutUint64(long[:], uint64(Integer(value)))
	return append(dst, long[8-t.fixedSize():]...)
}

func appendSized(dst, data []byte) []byte {
	return append(binary.BigEndian.AppendUint32(dst, uint32(len(data))), data...)
}

// AppendDeserialized appends the value that a Writable's bytes stand for.
func (t Type) AppendDeserialized(dst, serialized []byte) ([]byte, error) {
	in := writable.NewDecoder(serialized)
	switch t {
	case Text:
		dst = append(dst, in.Bytes()...)
	case Bytes:
		dst = append(dst, in.Next(int(in.Int32()))...)
	case TypedBytes:
		value := in.Next(int(in.Int32()))
		if size, err := new(TypedScanner).Scan(value); err != nil || size == 0 {
			in.Fail(fmt.Errorf("not typed bytes: % .20x", value))
		}
		dst = append(dst, value...)
	case Boolean:
		dst = AppendInteger(dst, int64(min(in.Byte(), 1)))
	case Byte:
		dst = AppendInteger(dst, int64(int8(in.Byte())))
	case Short:
		dst = AppendInteger(dst, int64(in.Int16()))
	case Int:
		dst = AppendInteger(dst, int64(in.Int32()))
	case Long:
		dst = AppendInteger(dst, in.Int64())
	case VInt, VLong:
		dst = AppendInteger(dst, in.VLong())
	case Float:
		dst = appendReal(dst, float64(math.Float32frombits(uint32(in.Int32()))))
	case Double:
		dst = appendReal(dst, math.Float64frombits(uint64(in.Int64())))
	}
	if in.Err() != nil {
		return nil, fmt.Errorf("read a %s: %w", t.Class(), in.Err())
	}
	return dst, nil
}
