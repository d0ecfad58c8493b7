package proctree

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// daemon leaves the process group and loses its parent before it reports.
const daemon = `(setsid sh -c 'env -i sleep 100 & echo up; wait' &); sleep 100`

func TestKillFindsProcessesThatLeftTheGroup(t *testing.T) {
	for _, script := range []string{daemon, `env -i setsid sh -c 'echo up; sleep 100' & wait`} {
		cmd := exec.Command("sh", "-c", script)
		awaitLine, awaitEnd := witness(t, cmd)
		tree, err := Start(t.Context(), cmd)
		require.NoError(t, err)
		awaitLine()
		tree.Kill()
		require.Error(t, tree.Wait())
		awaitEnd()
	}
}

func TestTreeEndsWhenItsOwnerIsKilled(t *testing.T) {
	if os.Getenv("PROCTREE_OWNER") != "" {
		cmd := exec.Command("sh", "-c", daemon)
		cmd.Stdout = os.Stdout
		tree, err := Start(t.Context(), cmd)
		require.NoError(t, err)
		require.NoError(t, tree.Wait())
		return
	}
	owner := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	owner.Env = append(os.Environ(), "PROCTREE_OWNER=1")
	awaitLine, awaitEnd := witness(t, owner)
	require.NoError(t, owner.Start())
	awaitLine()
	require.NoError(t, owner.Process.Kill())
	require.Error(t, owner.Wait())
	awaitEnd()
}
