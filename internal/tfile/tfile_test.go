package tfile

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

func TestNumbers(t *testing.T) {
	for n, want := range map[int64]string{
		-32: "e0", 127: "7f", 128: "cc80", -33: "cbdf", 5119: "dfff", 5120: "a81400", 1 << 20: "90100000",
		1 << 27: "8308000000", 1 << 31: "840080000000", math.MinInt64: "878000000000000000",
	} {
		data := appendNumber(nil, n)
		assert.Equal(t, want, hex.EncodeToString(data), n)
		got, err := readNumber(bytes.NewReader(data))
		require.NoError(t, err)
		assert.Equal(t, n, got)
	}
}

func sample(t testing.TB, values ...string) []byte {
	var file bytes.Buffer
	w := NewWriter(&file)
	for _, value := range values {
		require.NoError(t, w.Append([]byte("key"), func(out io.Writer) error {
			_, _ = io.WriteString(out, value[:len(value)/2])
			_, err := io.WriteString(out, value[len(value)/2:])
			return err
		}))
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

func valuesOf(file []byte) (values []string, err error) {
	err = Scan(bytes.NewReader(file), int64(len(file)), func(_ []byte, value io.Reader) error {
		data, err := io.ReadAll(value)
		values = append(values, string(data))
		return err
	})
	return values, err
}

func TestRoundTrip(t *testing.T) {
	for _, want := range [][]string{nil, {"", "x", strings.Repeat("long", 50_000)}} {
		got, err := valuesOf(sample(t, want...))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestTruncatedFile(t *testing.T) {
	file := sample(t, "value")
	for size := range file {
		_, err := valuesOf(file[:size])
		assert.Error(t, err, size)
	}
}

func FuzzScan(f *testing.F) {
	f.Add(sample(f, "one", "two"))
	f.Fuzz(func(_ *testing.T, file []byte) { _, _ = valuesOf(file) })
}
