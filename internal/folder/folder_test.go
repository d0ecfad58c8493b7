package folder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBothWaysRemoveATree(t *testing.T) {
	for _, remove := range []func(string) error{Remove, removeEach} {
		dir := filepath.Join(t.TempDir(), "a")
		require.NoError(t, os.MkdirAll(filepath.Join(dir, "b"), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "b", "read-only"), nil, 0o400))
		require.NoError(t, remove(dir))
		assert.NoDirExists(t, dir)
		assert.NoError(t, remove(dir))
	}
}

func TestDiscardRemovesReadOnlyFolders(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "locked", "inner"), 0o700))
	require.NoError(t, os.Chmod(filepath.Join(dir, "locked"), 0o500))

	require.NoError(t, Discard(dir))

	assert.NoDirExists(t, dir)
}
