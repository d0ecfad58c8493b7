//go:build hadoop

package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func BenchmarkStockWordCount(b *testing.B) {
	jar := clusters.HadoopJar(b, "mapreduce/*-examples-*.jar")
	measure := func(c *clusters.Cluster) time.Duration {
		return median(3, func() time.Duration {
			files, dir := c.Files(b), c.TempDir(b)
			require.NoError(b, files.WriteFile(b.Context(), dir.Join("in"), []byte("b a b\n"), fs.CreateOptions{}))
			took := c.Run(b, "hadoop", "jar", jar, "wordcount", dir.Join("in").String(), dir.Join("out").String()).MustSucceed(b).Took
			counts, err := files.ReadFile(b.Context(), dir.Join("out", "part-r-00000"))
			require.NoError(b, err)
			require.Equal(b, "a\t1\nb\t2\n", string(counts))
			return took
		})
	}
	onHadoop, onEmulator := measure(clusters.Real(b)), measure(clusters.Emulator(b, emulator.Config{}))
	reportTimes(b, "the examples jar's `wordcount` on a tiny file, with real JVMs", onHadoop, onEmulator, 2)
}
