//go:build full

package production

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const haPort = 22430

func TestJobsRunOnceAroundAFailover(t *testing.T) {
	t.Run("hadoop", func(t *testing.T) {
		cluster := clusters.StartProduction(t, "ha", haPort)
		jobsRunOnce(t, cluster.Cluster, func() { cluster.Failover(t) }, "bobbin", "streaming")
	})
	for name, client := range map[string][]string{
		"bobbin": {"bobbin", "streaming"},
		// The built-in master does not skip records, so this brings the real one, which has to register again.
		"stock": {"mapred", "streaming", "-Dmapreduce.map.skip.maxrecords=1"},
	} {
		t.Run("emulator/"+name, func(t *testing.T) {
			cluster := clusters.Emulator(t, emulator.Config{HA: true})
			jobsRunOnce(t, cluster, func() {
				cluster.Emulator.Inject(emulator.Fault{Condition: emulator.NoActive, For: 3 * time.Second})
				require.NoError(t, cluster.Emulator.Failover())
			}, client...)
		})
	}
}

// jobsRunOnce runs a job before the failover, one whose task runs all through it, one that is submitted during it, and
// one after it.
func jobsRunOnce(t *testing.T, c *clusters.Cluster, failover func(), client ...string) {
	files, dir, local := c.Files(t), c.TempDir(t), t.TempDir()
	require.NoError(t, files.WriteFile(t.Context(), dir.Join("in"), []byte("warp\n"), fs.CreateOptions{}))
	job := func(name, mapper string) {
		outcome := c.Run(t, client[0], append(client[1:len(client):len(client)], "-Dmapreduce.job.maps=1", "-Dmapreduce.job.name="+name,
			"-input", dir.Join("in").String(), "-output", dir.Join(name).String(), "-mapper", mapper, "-reducer", "NONE")...)
		assert.Zero(t, outcome.Status, "%s: %s", name, outcome.Stderr)
	}
	started, proceed := filepath.Join(local, "started"), filepath.Join(local, "proceed")

	job("before", "cat")
	require.False(t, t.Failed())
	var during sync.WaitGroup
	defer during.Wait()
	during.Go(func() {
		job("through", fmt.Sprintf("sh -c 'touch %s; until [ -e %s ]; do sleep 0.1; done; cat'", started, proceed))
	})
	require.Eventually(t, func() bool { _, err := os.Stat(started); return err == nil }, 2*time.Minute, 50*time.Millisecond)
	during.Go(func() {
		time.Sleep(time.Second) // into the seconds that a failover takes
		job("during", "cat")
	})
	failover()
	require.NoError(t, os.WriteFile(proceed, nil, 0o600))
	during.Wait()
	job("after", "cat")

	rm, err := yarn.NewClient(c.Conf)
	require.NoError(t, err)
	defer rm.Close()
	reports, err := rm.Applications(t.Context(), yarn.ApplicationFilter{})
	require.NoError(t, err)
	var names []string
	for _, report := range reports {
		names = append(names, report.Name)
		output, err := files.ReadFile(t.Context(), dir.Join(report.Name, "part-00000"))
		require.NoError(t, err)
		assert.Equal(t, "warp\t\n", string(output))
		if c.Emulator != nil {
			assert.Equal(t, client[0] == "mapred", strings.Contains(report.Diagnostics, "runs the real master"), report.Diagnostics)
		}
		assert.EqualValues(t, 1, report.Attempt.Number, report.Name)
	}
	assert.ElementsMatch(t, []string{"before", "through", "during", "after"}, names)
}
