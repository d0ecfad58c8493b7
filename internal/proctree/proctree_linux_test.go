package proctree

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// daemon leaves the process group and loses its parent before it reports.
const daemon = `(setsid sh -c 'env -i sleep 100 & echo up; wait' &); sleep 100`

func TestKillFindsProcessesThatLeftTheGroup(t *testing.T) {
	killEscaped(t, 0)
	killEscaped(t, time.Hour)
}

func killEscaped(t *testing.T, age time.Duration) {
	const forking = `env -i setsid sh -c 'for n in $(seq 50); do sleep 100 & [ $n = 2 ] && echo up; done; wait' & wait`
	for _, script := range []string{daemon, forking, `env -i setsid sh -c 'echo up; sleep 100' & wait`, `exec setsid sh -c 'echo up; sleep 100'`} {
		cmd := exec.Command("sh", "-c", script)
		awaitLine, awaitEnd := witness(t, cmd)
		tree, err := Start(t.Context(), cmd)
		require.NoError(t, err)
		awaitLine()
		tree.group.started = time.Now().Add(-age)
		tree.Kill()
		require.Error(t, tree.Wait())
		awaitEnd()
	}
}

func TestOnlyTheTreesOwnProcessesAreRead(t *testing.T) {
	var trees []*Tree
	for range 3 {
		tree, err := Start(t.Context(), exec.Command("sleep", "100"))
		require.NoError(t, err)
		defer func() { tree.Kill(); _ = tree.Wait() }()
		trees = append(trees, tree)
	}
	for _, age := range []time.Duration{0, time.Hour} {
		trees[1].group.started = time.Now().Add(-age)
		read := trees[1].group.candidates()
		assert.Contains(t, read, trees[1].cmd.Process.Pid)
		for _, other := range []int{trees[0].cmd.Process.Pid, trees[2].cmd.Process.Pid, trees[2].group.id()} {
			assert.NotContains(t, read, other)
		}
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
