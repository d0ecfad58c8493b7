package workdir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileFromAnotherDiskReplacesTheOldOne(t *testing.T) {
	working := t.TempDir()
	made, target := filepath.Join(t.TempDir(), "note"), filepath.Join(working, "note")
	require.NoError(t, os.WriteFile(made, []byte("new"), 0o600))
	require.NoError(t, os.WriteFile(target, []byte("old"), 0o600))
	require.NoError(t, copyOver(made, target, 0o600))
	text, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Equal(t, "new", string(text))
	left, err := os.ReadDir(working)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}
