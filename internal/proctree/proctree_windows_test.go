package proctree

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestKillEndsAGrandchild(t *testing.T) {
	again := func(role string) *exec.Cmd {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "PROCTREE_ROLE="+role)
		return cmd
	}
	switch os.Getenv("PROCTREE_ROLE") {
	case "child":
		grandchild := again("grandchild")
		grandchild.Stdout = os.Stdout
		require.NoError(t, grandchild.Run())
		return
	case "grandchild":
		fmt.Println("up")
		time.Sleep(time.Minute)
		fmt.Println("still here")
		return
	}
	cmd := again("child")
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	tree, err := Start(t.Context(), cmd)
	require.NoError(t, err)
	lines := bufio.NewReader(output)
	_, err = lines.ReadString('\n')
	require.NoError(t, err)
	tree.Kill()
	rest, _ := io.ReadAll(lines)
	assert.Empty(t, string(rest))
	require.Error(t, tree.Wait())
	assert.Equal(t, killedStatus, ExitCode(cmd.ProcessState))
}

func TestAFolderTooDeepToStartInIsNamed(t *testing.T) {
	cmd := exec.Command("cmd", "/c", "exit")
	cmd.Dir = filepath.Join(t.TempDir(), strings.Repeat("a", 250))
	require.NoError(t, os.Mkdir(cmd.Dir, 0o700))
	_, err := Start(t.Context(), cmd)
	assert.ErrorContains(t, err, "over 258 characters: "+cmd.Dir)
}
