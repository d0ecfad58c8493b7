//go:build unix

package fscmd

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMoveRemovesALinkAndNotWhatItLeadsTo(t *testing.T) {
	workWith(t, "dir/a", "outside/b")
	require.NoError(t, os.Symlink("../outside", "dir/link"))
	mustRunOn(t, localDisk, "-moveFromLocal dir moved")
	assert.NoDirExists(t, "dir")
	assert.Equal(t, "dir/aoutside/boutside/b", mustRunOn(t, localDisk, "-cat moved/a moved/link/b outside/b"))
}
