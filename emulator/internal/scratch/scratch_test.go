package scratch

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRemoveLeavesNothingAndEndsUse(t *testing.T) {
	folder := Folder{Parent: t.TempDir()}
	dir, err := folder.Dir("node", "logs")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "stderr"), nil, 0o400))
	require.NoError(t, os.Chmod(dir, 0o500))

	require.NoError(t, folder.Remove())

	left, err := os.ReadDir(folder.Parent)
	require.NoError(t, err)
	assert.Empty(t, left)
	_, err = folder.Dir("late")
	assert.ErrorContains(t, err, "closed")
}

func TestOnlyAbandonedFoldersAreSwept(t *testing.T) {
	parent := t.TempDir()
	live, killed, next := Folder{Parent: parent}, Folder{Parent: parent}, Folder{Parent: parent}
	liveDir, err := live.Dir()
	require.NoError(t, err)
	killedDir, err := killed.Dir()
	require.NoError(t, err)
	lookalike := filepath.Join(parent, prefix+"notes")
	require.NoError(t, os.Mkdir(lookalike, 0o700))
	require.NoError(t, killed.lock.Close()) // all that death does
	require.NoError(t, os.Rename(killedDir, filepath.Join(parent, prefix+"dead")))
	killedDir = filepath.Join(parent, prefix+"dead")
	othersDir := filepath.Join(parent, prefix+"alive")
	require.NoError(t, os.Mkdir(othersDir, 0o700))
	othersLock, err := claim(filepath.Join(othersDir, lockName))
	require.NoError(t, err)
	defer othersLock.Close()

	_, err = next.Dir()
	require.NoError(t, err)

	assert.NoDirExists(t, killedDir)
	assert.DirExists(t, liveDir)
	assert.DirExists(t, othersDir)
	assert.DirExists(t, lookalike)
	assert.NoError(t, live.Remove())
	assert.NoError(t, next.Remove())
}
