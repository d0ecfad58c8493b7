package writable

import (
	"bytes"
	"encoding/hex"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestVLongHasHadoopsBytes(t *testing.T) {
	for v, want := range map[int64]string{
		0: "00", 127: "7f", 128: "8f80", 256: "8e0100", -1: "ff", -112: "90", -113: "8770", -257: "860100",
		math.MaxInt64: "887fffffffffffffff", math.MinInt64: "807fffffffffffffff",
	} {
		coded := AppendVLong(nil, v)
		assert.Equal(t, want, hex.EncodeToString(coded))
		assert.Len(t, coded, VLongSize(v))
		assert.Equal(t, v, NewDecoder(coded).VLong())
	}
}

func TestUTFCodesNulAndSurrogatesAsJavaDoes(t *testing.T) {
	coded, err := AppendUTF(nil, "a\x00é😀")
	require.NoError(t, err)
	assert.Equal(t, "000b61c080c3a9eda0bdedb880", hex.EncodeToString(coded))
	assert.Equal(t, "a\x00é😀", NewDecoder(coded).UTF())

	_, err = AppendUTF(nil, strings.Repeat("é", 1<<15))
	assert.ErrorContains(t, err, "too long")
}

func TestDecoderKeepsItsFirstFailure(t *testing.T) {
	d := NewDecoder([]byte{0xff, 0xff, 0xff, 0xfe, 5, 'a'})
	assert.EqualValues(t, -2, d.Int32())
	assert.Empty(t, d.Text())
	assert.Zero(t, d.Byte())
	assert.ErrorIs(t, d.Err(), io.ErrUnexpectedEOF)

	d = NewDecoder(AppendVLong(nil, 1<<30))
	assert.Zero(t, d.Count())
	assert.Error(t, d.Err())
}

func FuzzDecoder(f *testing.F) {
	f.Add([]byte{0x8e, 1, 0})
	f.Add([]byte{0x86, 1})
	f.Add([]byte{0, 2, 0xc0, 0x80})
	f.Fuzz(func(t *testing.T, data []byte) {
		d := NewDecoder(data)
		streamed, err := ReadVLong(bytes.NewReader(data))
		assert.Equal(t, streamed, d.VLong())
		assert.Equal(t, err == nil, d.Err() == nil)
		assert.Equal(t, streamed, NewDecoder(AppendVLong(nil, streamed)).VLong())

		text := NewDecoder(data).UTF()
		if coded, err := AppendUTF(nil, text); err == nil {
			assert.Equal(t, text, NewDecoder(coded).UTF())
		}
	})
}
