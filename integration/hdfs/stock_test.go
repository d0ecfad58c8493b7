//go:build hadoop

package hdfs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func emulatorWith(t *testing.T, condition emulator.Condition) *clusters.Cluster {
	return clusters.Emulator(t, emulator.Config{Faults: []emulator.Fault{{Condition: condition}}})
}

// failedPut is what the stock client says when it cannot write a small file.
func failedPut(t *testing.T, c *clusters.Cluster, options ...string) string {
	outcome := c.Run(t, "hadoop", append(append([]string{"fs"}, options...), "-put", "doc.go", c.TempDir(t).Path)...)
	require.NotZero(t, outcome.Status)
	return outcome.Stderr
}

func TestNoSpace(t *testing.T) {
	const phrase = "could only be written to 0 of the 1 minReplication nodes. There are 1 datanode(s) running and 1 node(s) are excluded"
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		assert.Contains(t, failedPut(t, c, "-Ddfs.blocksize=100t"), phrase)
	})
	assert.Contains(t, failedPut(t, emulatorWith(t, emulator.DiskFull)), phrase)
}

// TestStockClient runs what the scenarios cannot: Java's own appending, checksums and reports.
func TestStockClient(t *testing.T) {
	local := filepath.Join(t.TempDir(), "data")
	require.NoError(t, os.WriteFile(local, content(1_300_001), 0o600))
	var transcripts []string
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		root := newRoot()
		s := newSession(t, c.Conf, root)
		s.must("super write /file 700")
		s.must("super allowSnapshot /")
		s.must("super createSnapshot / before")
		var transcript string
		run := func(line string) {
			words := strings.Fields(strings.NewReplacer("ROOT", root, "LOCAL", local).Replace(line))
			transcript += strings.ReplaceAll(c.Run(t, words[0], words[1:]...).MustSucceed(t).Stdout, root, "")
		}
		run("hadoop fs -appendToFile LOCAL ROOT/file")
		run("hadoop fs -Ddfs.checksum.combine.mode=COMPOSITE_CRC -checksum ROOT/file")
		s.must("super createSnapshot / after")
		run("hdfs org.apache.hadoop.hdfs.tools.snapshot.SnapshotDiff ROOT before after")
		run("hdfs dfsadmin -setQuota 10 ROOT")
		transcripts = append(transcripts, transcript+s.do("super summary /")+s.do("super read /file"))
	})
	require.Len(t, transcripts, 2)
	assert.Equal(t, transcripts[1], transcripts[0])
}

func TestAdministration(t *testing.T) {
	c := clusters.Emulator(t, emulator.Config{})
	require.NoError(t, c.Files(t).WriteFile(t.Context(), fs.Path{Path: "/file"}, content(1000), fs.CreateOptions{}))
	_, err := c.Files(t).Create(t.Context(), fs.Path{Path: "/open"}, fs.CreateOptions{})
	require.NoError(t, err)
	assert.Contains(t, c.Run(t, "hdfs", "dfsadmin", "-safemode", "enter").MustSucceed(t).Stdout, "Safe mode is ON")

	report := c.Run(t, "hdfs", "dfsadmin", "-report").MustSucceed(t).Stdout
	for _, line := range []string{"Safe mode is ON", "DFS Used: 1000 (1000 B)", "Live datanodes (1)", "Num of Blocks: 1"} {
		assert.Contains(t, report, line)
	}

	assert.Contains(t, c.Run(t, "hdfs", "dfsadmin", "-listOpenFiles").MustSucceed(t).Stdout, "/open")

	leftOut := c.Run(t, "hdfs", "dfsadmin", "-saveNamespace")
	assert.NotZero(t, leftOut.Status)
	assert.Contains(t, leftOut.Stderr, "Unknown method saveNamespace")
}
