package seqfile

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestRecordsPastTheLimitAreRefused(t *testing.T) {
	limittest.Cap(t)
	for _, compression := range []Compression{None, Record, Block} {
		var file bytes.Buffer
		w, err := NewWriter(&file, header(compression))
		require.NoError(t, err)
		require.NoError(t, w.Append([]byte("key"), make([]byte, 1<<19+1)))
		require.NoError(t, w.Close())
		r, err := NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
		require.NoError(t, err)
		r.in.maxPart = 1 << 19
		_, _, err = r.Next()
		assert.ErrorContains(t, err, "larger than the limit of 0.5 MB", compression)
	}
}

func TestAClaimedLengthTakesNoMemory(t *testing.T) {
	limittest.Cap(t)
	file, _ := sample(t, None, 0)
	file = append(file, "\x3f\xff\xff\xff\x00\x00\x00\x00"...)
	_, err := readSplit(file, 0, len(file))
	assert.ErrorContains(t, err, "truncated")
}
