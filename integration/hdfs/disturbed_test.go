//go:build hadoop && full

package hdfs

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const ownPorts = 22200

// TestDisturbedHadoop does to a real cluster of its own what the emulator's faults imitate.
func TestDisturbedHadoop(t *testing.T) {
	hadoop := clusters.StartReal(t, ownPorts, "dfs.heartbeat.interval=1", "dfs.namenode.heartbeat.recheck-interval=3000")
	eachScenario(t, "testdata/alone/*.txt", func(t *testing.T, file string) { checkOrRecord(t, hadoop.Conf, file) })

	killDataNode(t, hadoop)
	t.Run("unreachable DataNode", func(t *testing.T) {
		const phrase = "could only be written to 0 of the 1 minReplication nodes. There are 1 datanode(s) running and 1 node(s) are excluded"
		assert.Contains(t, failedPut(t, hadoop), phrase)
		assert.Contains(t, failedPut(t, emulatorWith(t, emulator.DataNodeUnreachable)), phrase)
	})
	t.Run("no DataNode", func(t *testing.T) {
		// The NameNode takes 16 seconds to give up on it, and tells nobody.
		files := hadoop.Files(t)
		require.Eventually(t, func() bool {
			capacity, err := files.Capacity(t.Context(), fs.Path{Path: "/"})
			return err == nil && capacity == fs.Capacity{}
		}, 2*time.Minute, time.Second)
		const phrase = "could only be written to 0 of the 1 minReplication nodes. There are 0 datanode(s) running and 0 node(s) are excluded"
		assert.Contains(t, failedPut(t, hadoop), phrase)
		assert.Contains(t, failedPut(t, emulatorWith(t, emulator.NoDataNode)), phrase)
	})
}

// killDataNode ends the second of the daemons that the reference script started.
func killDataNode(t *testing.T, hadoop *clusters.Cluster) {
	pids, err := os.ReadFile(filepath.Join(hadoop.ConfDir, "..", "pids"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.Fields(string(pids))[1])
	require.NoError(t, err)
	process, err := os.FindProcess(pid)
	require.NoError(t, err)
	require.NoError(t, process.Kill())
}
