package folder

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDiscardRemovesReadOnlyFolders(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "locked", "inner"), 0o700))
	require.NoError(t, os.Chmod(filepath.Join(dir, "locked"), 0o500))

	require.NoError(t, Discard(dir))

	assert.NoDirExists(t, dir)
}
