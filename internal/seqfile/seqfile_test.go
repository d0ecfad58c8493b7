package seqfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func header(compression Compression) Header {
	h := Header{KeyClass: "K", ValueClass: "V", Compression: compression, Metadata: map[string]string{"a": "1", "b": ""}}
	if compression != None {
		h.CodecClass = "org.apache.hadoop.io.compress.SnappyCodec"
	}
	return h
}

func sample(t testing.TB, compression Compression, count int) (file []byte, records []string) {
	var out bytes.Buffer
	w, err := NewWriter(&out, header(compression))
	require.NoError(t, err)
	w.BlockSize = 30_000
	for i := range count {
		key, value := fmt.Sprint("key", i), strings.Repeat("v", i%50)
		require.NoError(t, w.Append([]byte(key), []byte(value)))
		records = append(records, key+"="+value)
	}
	require.NoError(t, w.Close())
	return out.Bytes(), records
}

func readSplit(file []byte, start, end int) (records []string, err error) {
	r, err := NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, err
	}
	r.Split(int64(start), int64(end))
	for {
		key, value, err := r.Next()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return records, err
		}
		records = append(records, string(key)+"="+string(value))
	}
}

func TestEachRecordIsInOneSplit(t *testing.T) {
	for _, compression := range []Compression{None, Record, Block} {
		file, want := sample(t, compression, 8000)
		r, err := NewReader(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		assert.Equal(t, header(compression), r.Header)
		headerEnd, lastSync := int(r.Position()), bytes.LastIndex(file, r.sync)
		require.Greater(t, lastSync, headerEnd)
		for _, cut := range []int{1, headerEnd, headerEnd + 1, len(file) / 2, lastSync, lastSync + 1, len(file)} {
			before, err := readSplit(file, 0, cut)
			require.NoError(t, err)
			after, err := readSplit(file, cut, len(file))
			require.NoError(t, err)
			require.Equal(t, want, append(before, after...), "%s cut at %d", compression, cut)
		}
	}
}

func TestTruncationIsAnError(t *testing.T) {
	for _, compression := range []Compression{None, Record, Block} {
		empty, _ := sample(t, compression, 0)
		file, _ := sample(t, compression, 1)
		for length := range file {
			_, err := readSplit(file[:length], 0, length)
			assert.Equal(t, length != len(empty), err != nil, "%s cut to %d: %v", compression, length, err)
		}
	}
}

func TestReadingAllocatesNothingPerRecord(t *testing.T) {
	for _, compression := range []Compression{None, Block} {
		file, _ := sample(t, compression, 2000)
		r, err := NewReader(bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		assert.Zero(t, testing.AllocsPerRun(1500, func() { _, _, _ = r.Next() }), compression)
	}
}

func FuzzReader(f *testing.F) {
	for _, compression := range []Compression{None, Record, Block} {
		file, _ := sample(f, compression, 5)
		f.Add(file, uint8(0))
	}
	f.Fuzz(func(t *testing.T, file []byte, start uint8) {
		records, _ := readSplit(file, int(start), len(file))
		assert.LessOrEqual(t, len(records), 255*len(file))
	})
}
