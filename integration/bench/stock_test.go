//go:build hadoop

package bench

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// stockJob times a stock command on real YARN and on the emulator, and checks the part file that it writes.
func stockJob(b *testing.B, command func(in, out string) []string, part, want string) (onHadoop, onEmulator time.Duration) {
	measure := func(c *clusters.Cluster) time.Duration {
		return median(3, func() time.Duration {
			dir, input := tinyInput(b, c)
			words := command(input.String(), dir.Join("out").String())
			took := c.Run(b, words[0], words[1:]...).MustSucceed(b).Took
			got, err := c.Files(b).ReadFile(b.Context(), dir.Join("out", part))
			require.NoError(b, err)
			require.Equal(b, want, string(got))
			return took
		})
	}
	return measure(clusters.Real(b)), measure(clusters.Emulator(b, emulator.Config{}))
}

func BenchmarkStockWordCount(b *testing.B) {
	jar := clusters.HadoopJar(b, "mapreduce/*-examples-*.jar")
	onHadoop, onEmulator := stockJob(b, func(in, out string) []string {
		return []string{"hadoop", "jar", jar, "wordcount", in, out}
	}, "part-r-00000", "bobbin\t1\nwarp\t1\nweft\t1\n")
	reportTimes(b, "the examples jar's `wordcount` on a tiny file, with real JVMs: emulator against real YARN", onHadoop, onEmulator, 2)
}

func BenchmarkStockStreaming(b *testing.B) {
	onHadoop, onEmulator := stockJob(b, func(in, out string) []string {
		return append([]string{"mapred"}, catJob(in, out)...)
	}, "part-00000", "bobbin\t\nwarp\t\nweft\t\n")
	reportTimes(b, "stock `mapred streaming`, tiny job: emulator against real YARN", onHadoop, onEmulator, 7)
}
