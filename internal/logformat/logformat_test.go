package logformat

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sample(t testing.TB) []byte {
	var file bytes.Buffer
	w, err := NewWriter(&file, "ann", map[string]string{"VIEW_APP": " "})
	require.NoError(t, err)
	require.NoError(t, w.Container("container_1", func(add func(Log) error) error {
		return errors.Join(add(Log{"stderr", 0, strings.NewReader("")}), add(Log{"stdout", 5, strings.NewReader("hello, and more")}))
	}))
	require.NoError(t, w.Close())
	return file.Bytes()
}

func starts(file []byte) (found []string, err error) {
	err = Scan(bytes.NewReader(file), int64(len(file)), func(container string, log Log) error {
		start, err := io.ReadAll(io.LimitReader(log.Content, 4))
		found = append(found, container+" "+log.Name+" "+string(start))
		return err
	})
	return found, err
}

func TestRoundTrip(t *testing.T) {
	found, err := starts(sample(t))
	require.NoError(t, err)
	assert.Equal(t, []string{"container_1 stderr ", "container_1 stdout hell"}, found)
}

func TestPart(t *testing.T) {
	for limit, want := range map[int64][2]int64{3: {0, 3}, 30: {0, 10}, -3: {7, 3}, math.MinInt64: {0, 10}} {
		offset, length := Part(10, limit)
		assert.Equal(t, want, [2]int64{offset, length})
	}
}

func FuzzScan(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(_ *testing.T, file []byte) { _, _ = starts(file) })
}
