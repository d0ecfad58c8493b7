package fscmd

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileInSharedMemoryIsNoDevice(t *testing.T) {
	dir, err := os.MkdirTemp("/dev/shm", "bobbin")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	t.Chdir(dir)
	require.NoError(t, os.WriteFile("a", []byte("kept"), 0o600))
	mustRunOn(t, localDisk, "-cp -f a a")
	mustRunOn(t, localDisk, "-getmerge a a a")
	assert.Equal(t, "keptkept", mustRunOn(t, localDisk, "-cat a"))
}
