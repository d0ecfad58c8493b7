package codec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/dsnet/compress/bzip2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func text(length int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for len(data) < length {
		data = fmt.Appendf(data, "word%d\n", random.IntN(100_000))
	}
	return data[:length]
}

func compress(t testing.TB, c Codec, data []byte) []byte {
	var packed bytes.Buffer
	w := c.NewWriter(&packed)
	_, err := w.Write(data)
	require.NoError(t, errors.Join(err, w.Close()))
	return packed.Bytes()
}

func TestRoundTripOfJoinedStreams(t *testing.T) {
	for _, c := range all() {
		reader := c.NewReader(nil)
		for _, length := range []int{0, 1, writtenBlockSize + 1} {
			data := text(length)
			reader.Reset(bytes.NewReader(slices.Repeat(compress(t, c, data), 2)))
			got, err := io.ReadAll(reader)
			require.NoError(t, err, c.Class)
			assert.True(t, bytes.Equal(slices.Repeat(data, 2), got), "%s, %d bytes", c.Class, length)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for _, c := range all() {
		packed, reader := compress(t, c, text(200)), c.NewReader(nil)
		for length := 1; length < len(packed); length++ {
			reader.Reset(bytes.NewReader(packed[:length]))
			_, err := io.ReadAll(reader)
			require.ErrorContains(t, err, "Unexpected end of input stream", "%s cut to %d of %d", c.Class, length, len(packed))
		}
	}
}

func TestPlainTextIsAnError(t *testing.T) {
	for _, c := range all() {
		_, err := io.ReadAll(c.NewReader(bytes.NewReader(text(200))))
		assert.Error(t, err, c.Class)
	}
}

func TestSourceFailureIsKept(t *testing.T) {
	failure := errors.New("disk failed")
	for _, c := range all() {
		packed := compress(t, c, text(2000))
		_, err := io.ReadAll(c.NewReader(io.MultiReader(bytes.NewReader(packed[:300]), iotest.ErrReader(failure))))
		assert.ErrorIs(t, err, failure, c.Class)
	}
}

func TestLookUp(t *testing.T) {
	c, ok := ByExtension("part-0.BZ2")
	assert.True(t, ok && c.Splittable)
	_, ok = ByExtension("a.gz.txt")
	assert.False(t, ok)
	_, err := ByClass("com.hadoop.compression.lzo.LzopCodec")
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

// smallBlocks is two joined streams with blocks of 100 KB.
func smallBlocks(t *testing.T, data []byte) (packed []byte, secondStream int) {
	var out bytes.Buffer
	for part := range slices.Chunk(data, len(data)/2) {
		secondStream = out.Len()
		w, err := bzip2.NewWriter(&out, &bzip2.WriterConfig{Level: 1})
		require.NoError(t, err)
		_, err = w.Write(part)
		require.NoError(t, errors.Join(err, w.Close()))
	}
	return out.Bytes(), secondStream
}

func readSplit(t *testing.T, packed []byte, start, end int64) (own []byte, positions []int64) {
	r, err := NewSplitReader(bytes.NewReader(packed), start, end)
	require.NoError(t, err)
	for buffer := make([]byte, 1<<20); ; {
		n, err := r.Read(buffer)
		if errors.Is(err, io.EOF) || r.PastEnd() {
			return own, positions
		}
		require.NoError(t, err)
		own, positions = append(own, buffer[:n]...), append(positions, r.Position())
	}
}

func TestEachBzip2BlockIsInOneSplit(t *testing.T) {
	data := text(220_000)
	packed, _ := smallBlocks(t, data)
	size := int64(len(packed))
	_, positions := readSplit(t, packed, 0, size)
	require.Len(t, positions, 4)
	for _, cut := range []int64{1, 4, 5, positions[1] - 1, positions[1], positions[2] - 3, size - 1} {
		before, _ := readSplit(t, packed, 0, cut)
		after, _ := readSplit(t, packed, cut, size)
		assert.True(t, bytes.Equal(data, append(before, after...)), "cut at %d", cut)
	}
}

func TestDamagedBzip2MarkLosesNoBlockSilently(t *testing.T) {
	packed, secondStream := smallBlocks(t, text(220_000))
	_, positions := readSplit(t, packed, 0, int64(len(packed)))
	c, _ := ByExtension(".bz2")
	for _, at := range []int{6, int(positions[1]) + 1, secondStream + 6, 1000} {
		damaged := slices.Clone(packed)
		damaged[at] ^= 0x10
		_, err := io.ReadAll(c.NewReader(bytes.NewReader(damaged)))
		assert.Error(t, err, "byte %d", at)
	}
}

func FuzzReader(f *testing.F) {
	for i, c := range all() {
		f.Add(uint8(i), compress(f, c, text(100)), uint8(0))
	}
	f.Fuzz(func(t *testing.T, which uint8, packed []byte, start uint8) {
		c := all()[int(which)%len(all())]
		var r io.Reader = c.NewReader(bytes.NewReader(packed))
		if c.Splittable {
			r, _ = NewSplitReader(bytes.NewReader(packed), int64(start), int64(len(packed)))
		}
		_, err := io.Copy(io.Discard, io.LimitReader(r, 1<<20))
		assert.NotEqual(t, io.ErrUnexpectedEOF, err)
	})
}
