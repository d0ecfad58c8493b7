package fs

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/pagecache"
)

func TestALargeLocalFileKeepsWhatLeavesTheCache(t *testing.T) {
	const start = 256<<20 - 3
	file, err := os.Create(filepath.Join(t.TempDir(), "large"))
	require.NoError(t, err)
	large := &localFile{ctx: t.Context(), file: file, written: start}
	for _, piece := range []string{"ab", "cd", "ef"} {
		_, err = io.WriteString(large, piece)
		require.NoError(t, err)
	}
	pagecache.Drop(file, 0, start)
	require.NoError(t, large.Close())
	content, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	require.Equal(t, "abcdef", string(content))
}
