//go:build unix

package proctree

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// witness gives cmd an output that all its descendants share. The first function waits for a line on it, and the second
// for its end, which comes only when they are all gone.
func witness(t *testing.T, cmd *exec.Cmd) (awaitLine, awaitEnd func()) {
	r, w, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	require.NoError(t, r.SetReadDeadline(time.Now().Add(30*time.Second)))
	cmd.Stdout = w
	lines := bufio.NewReader(r)
	return func() {
			w.Close()
			_, err := lines.ReadString('\n')
			require.NoError(t, err)
		}, func() {
			_, err := io.ReadAll(lines)
			require.NoError(t, err, "a process lives on")
		}
}

func TestContextEndsTheTree(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cmd := exec.Command("sh", "-c", "sleep 100 & echo up; wait")
	awaitLine, awaitEnd := witness(t, cmd)
	tree, err := Start(ctx, cmd)
	require.NoError(t, err)
	awaitLine()
	cancel()
	require.Error(t, tree.Wait())
	assert.Equal(t, 137, ExitCode(cmd.ProcessState))
	awaitEnd()
}

func TestTerminateCanBeTrapped(t *testing.T) {
	cmd := exec.Command("sh", "-c", "trap 'exit 7' TERM; sleep 100 & echo up; wait")
	awaitLine, awaitEnd := witness(t, cmd)
	tree, err := Start(t.Context(), cmd)
	require.NoError(t, err)
	awaitLine()
	tree.Terminate()
	require.Error(t, tree.Wait())
	assert.Equal(t, 7, ExitCode(cmd.ProcessState))
	awaitEnd()
}

func TestWaitEndsWhatWasLeftRunning(t *testing.T) {
	cmd := exec.Command("sh", "-c", "sleep 100 & echo up")
	awaitLine, awaitEnd := witness(t, cmd)
	tree, err := Start(t.Context(), cmd)
	require.NoError(t, err)
	awaitLine()
	require.NoError(t, tree.Wait())
	awaitEnd()
}

func TestMissingCommand(t *testing.T) {
	_, err := Start(t.Context(), exec.Command("/no/such/command"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func BenchmarkStartAndWait(b *testing.B) {
	for b.Loop() {
		tree, err := Start(b.Context(), exec.Command("true"))
		require.NoError(b, err)
		require.NoError(b, tree.Wait())
	}
}
