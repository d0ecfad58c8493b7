package record

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWritables(t *testing.T) {
	for _, test := range []struct {
		Type
		serialized, text, typed string
		hash                    int32
	}{
		{Text, "\x02é", "é", "\x07\x00\x00\x00\x02é", 31*(31-61) - 87},
		{Bytes, "\x00\x00\x00\x02\x01\xff", "01 ff", "\x00\x00\x00\x00\x02\x01\xff", 31*32 - 1},
		{Boolean, "\x01", "true", "\x02\x01", 0},
		{Int, "\xff\xff\xff\xfe", "-2", "\x03\xff\xff\xff\xfe", -2},
		{VLong, "\x8f\xad", "173", "\x04\x00\x00\x00\x00\x00\x00\x00\xad", 173},
		{Float, "\xbf\xc0\x00\x00", "-1.5", "\x05\xbf\xc0\x00\x00", -0x40400000},
		{Null, "", "(null)", "\x32\x00\x00\x00\x25\x00\x00\x00\x21org.apache.hadoop.io.NullWritable", 0},
	} {
		found, err := TypeOf(test.Class())
		require.NoError(t, err)
		value, err := found.AppendDeserialized(nil, []byte(test.serialized))
		require.NoError(t, err)
		assert.Equal(t, test.serialized, string(found.AppendSerialized(nil, value)))
		assert.Len(t, test.serialized, found.SerializedSize(value))
		assert.Equal(t, test.text, string(found.AppendText(nil, value)))
		assert.Equal(t, test.typed, string(found.AppendTyped(nil, value)))
		assert.Equal(t, test.hash, found.Hash(value))
	}
	_, err := TypeOf("com.example.Point")
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestNumbersSortAsTheirBytesDo(t *testing.T) {
	var reals, integers [][]byte
	for _, x := range []float64{math.Inf(-1), -2.5, math.Copysign(0, -1), 0, 1e-9, 3, math.NaN()} {
		reals = append(reals, appendReal(nil, x))
	}
	for _, n := range []int64{math.MinInt64, -1, 0, 256, math.MaxInt64} {
		integers = append(integers, AppendInteger(nil, n))
	}
	assert.True(t, slices.IsSortedFunc(reals, bytes.Compare))
	assert.True(t, slices.IsSortedFunc(integers, bytes.Compare))
}

const (
	one    = "\x03\x00\x00\x00\x01"
	letter = "\x07\x00\x00\x00\x01"
	nested = "\x09" + "\x08\x00\x00\x00\x02" + one + "\x09\xff" + "\x0a\x00\x00\x00\x02" + letter + "b" + one + letter + "a\x02\x00" + "\x00\x00\x00\x00\x01\xab" + "\xff"
)

func TestTypedBytesPrintAsJavasCollectionsDo(t *testing.T) {
	assert.Equal(t, "[[1, []], {a=false, b=1}, ab]", string(TypedBytes.AppendText(nil, []byte(nested))))
}

func TestMalformedTypedBytes(t *testing.T) {
	for data, message := range map[string]string{
		"\x0b": "unknown type 11", "\x07\xff\xff\xff\xff": "bad length -1", "\x08\x00\x00\x00\x01\xff": "the end of a list",
		strings.Repeat("\x09", 2000): "nested deeper",
	} {
		_, err := new(TypedScanner).Scan([]byte(data))
		assert.ErrorContains(t, err, message)
	}
}

func FuzzTypedScanner(f *testing.F) {
	f.Add([]byte(nested + one))
	f.Fuzz(func(t *testing.T, data []byte) {
		size, err := new(TypedScanner).Scan(data)
		if err != nil || size == 0 {
			return
		}
		var inPieces TypedScanner
		for n := range size + 1 {
			got, err := inPieces.Scan(data[:n])
			require.NoError(t, err)
			require.Equal(t, n/size*size, got)
		}
		_, rest := appendTypedText(nil, data)
		require.Len(t, rest, len(data)-size)
	})
}
