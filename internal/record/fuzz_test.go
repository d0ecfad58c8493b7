package record

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzWritables(f *testing.F) {
	f.Add(uint8(Text), []byte("\x02ab"))
	f.Add(uint8(TypedBytes), []byte("\x00\x00\x00\x02\x09\xff"))
	f.Add(uint8(Float), []byte("\x7f\xc0\x00\x01"))
	types := []Type{Text, Bytes, TypedBytes, Null, Boolean, Byte, Short, Int, Long, VInt, VLong, Float, Double}
	slices.Sort(types)
	f.Fuzz(func(t *testing.T, which uint8, serialized []byte) {
		kind := types[int(which)%len(types)]
		value, err := kind.AppendDeserialized(nil, serialized)
		if err != nil {
			return
		}
		again, err := kind.AppendDeserialized(nil, kind.AppendSerialized(nil, value))
		require.NoError(t, err)
		assert.Equal(t, kind.AppendText(nil, value), kind.AppendText(nil, again))
	})
}
