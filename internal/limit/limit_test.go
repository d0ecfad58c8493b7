package limit

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestInputIsWholeOrRefused(t *testing.T) {
	limittest.Cap(t)
	data, err := ReadAll(strings.NewReader("four"), 4, 4)
	require.NoError(t, err)
	assert.Equal(t, "four", string(data))

	_, err = ReadAll(rand.Reader, 0, 1<<19)
	assert.EqualError(t, err, "larger than the limit of 0.5 MB")

	name := filepath.Join(t.TempDir(), "large")
	limittest.Grow(t, name, 64<<20+1)
	_, err = ReadFile(name, 64<<20)
	assert.EqualError(t, err, name+" is larger than the limit of 64 MB")
}
