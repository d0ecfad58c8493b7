//go:build full && linux

package engine

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// The job runs in a mount namespace of its own, where the folder small is a disk of 2 MB.
func TestFullDiskLeavesNothing(t *testing.T) {
	var lines []byte
	for random := rand.New(rand.NewPCG(1, 2)); len(lines) < 8<<20; {
		lines = fmt.Appendf(lines, "%x\t%x\n", random.Uint64(), random.Uint64())
	}
	const script = `mount -t tmpfs -o size=2m none small && mkdir small/tmp large large/tmp || exit 99
		TMPDIR=$PWD/$1/tmp "$0" streaming --on "$4" -input in -output "$2/out" -mapper cat -reducer cat -numReduceTasks "$3"
		status=$?; find small large -mindepth 1 ! -path small/tmp ! -path large/tmp; exit $status`
	bobbin := clusters.Command(t, "bobbin").Path
	for name, job := range map[string]struct{ temp, output, reducers string }{
		"spill": {"small", "large", "1"}, "reducers' output": {"large", "small", "3"}, "maps' output": {"large", "small", "0"},
	} {
		for _, on := range []string{"local", "embedded"} {
			t.Run(name+" "+on, func(t *testing.T) {
				cmd := clusters.Command(t, "unshare", "--mount", "sh", "-c", script, bobbin, job.temp, job.output, job.reducers, on)
				cmd.Dir = t.TempDir()
				require.NoError(t, os.Mkdir(filepath.Join(cmd.Dir, "small"), 0o700))
				require.NoError(t, os.WriteFile(filepath.Join(cmd.Dir, "in"), lines, 0o600))
				outcome := clusters.Run(t, cmd)
				assert.NotZero(t, cmd.ProcessState.ExitCode())
				assert.Contains(t, outcome.Stderr, "no space left on device")
				assert.Empty(t, outcome.Stdout, "files that were left")
			})
		}
	}
}
