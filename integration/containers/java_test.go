//go:build hadoop

package containers

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// wordCount runs the examples jar, with a real master and real tasks, and returns its output if it has one.
func wordCount(t *testing.T, c *clusters.Cluster, options ...string) (clusters.Outcome, string) {
	files, dir := c.Files(t), c.TempDir(t)
	require.NoError(t, files.WriteFile(t.Context(), dir.Join("in"), []byte("b a b\n"), fs.CreateOptions{}))
	args := append([]string{"jar", clusters.HadoopJar(t, "mapreduce/*-examples-*.jar"), "wordcount"}, options...)
	outcome := c.Run(t, "hadoop", append(args, dir.Join("in").String(), dir.Join("out").String())...)
	counts, _ := files.ReadFile(t.Context(), dir.Join("out", "part-r-00000"))
	return outcome, string(counts)
}

func TestJavaJobRunsOnAListOfJars(t *testing.T) {
	var jars []string
	for _, folder := range []string{"common", "common/lib", "hdfs", "yarn", "mapreduce"} {
		found, err := filepath.Glob(filepath.Join(os.Getenv("HADOOP_HOME"), "share/hadoop", folder, "*.jar"))
		require.NoError(t, err)
		jars = append(jars, found...)
	}
	outcome, counts := wordCount(t, clusters.Emulator(t, emulator.Config{Jars: jars, Nodes: 2}))
	outcome.MustSucceed(t)
	assert.Equal(t, "a\t1\nb\t2\n", counts)
}

func TestJavaJobWithNoHadoopSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	outcome, _ := wordCount(t, clusters.Emulator(t, emulator.Config{HadoopHome: t.TempDir()}))
	assert.Equal(t, 1, outcome.Status)
	assert.Contains(t, outcome.Stderr, "the nodes have no Hadoop")
}
