//go:build hadoop

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const tinyText = "warp\nweft\nbobbin\n"

type startCosts struct {
	first, further time.Duration
	megabytes      float64
}

func measureStarts(b *testing.B, processes int, command func() *exec.Cmd) (costs startCosts) {
	costs.first = median(processes, func() time.Duration {
		p := startProgram(b, command())
		defer p.stop(b)
		first := p.once(b)
		if costs.further == 0 {
			costs.megabytes = p.residentMB(b)
			costs.further = median(5, func() time.Duration { return p.once(b) })
		}
		return first
	})
	return costs
}

func BenchmarkStartCluster(b *testing.B) {
	classPath := compile(b, "MiniClusters")
	starts := filepath.Join(b.TempDir(), "starts")
	clusters.Run(b, clusters.Command(b, "go", "build", "-o", starts, "./testdata/starts")).MustSucceed(b)

	hadoop := measureStarts(b, 3, func() *exec.Cmd {
		cmd := clusters.Command(b, "hadoop", "MiniClusters")
		cmd.Env = append(cmd.Env, classPath)
		return cmd
	})
	bobbin := measureStarts(b, 21, func() *exec.Cmd { return clusters.Command(b, starts) })
	whole := median(21, func() time.Duration {
		return clusters.Run(b, clusters.Command(b, "bobbin", "exec", "--", "true")).MustSucceed(b).Took
	})

	reportTimes(b, "first cluster in a process, until HDFS and YARN answer", hadoop.first, bobbin.first, 1000)
	reportTimes(b, "a further cluster in the same process", hadoop.further, bobbin.further, 500)
	reportTimes(b, "all of `bobbin exec -- true`, against that first cluster", hadoop.first, whole, 300)
	report(b, "memory of a process with one idle cluster", fmt.Sprintf("%.0f MB", hadoop.megabytes),
		fmt.Sprintf("%.1f MB", bobbin.megabytes), hadoop.megabytes/bobbin.megabytes, 30)
}

// tinyInput puts tinyText on HDFS, in a folder that also has room for outputs.
func tinyInput(b *testing.B, cluster *clusters.Cluster) (dir, input fs.Path) {
	dir = cluster.TempDir(b)
	input = dir.Join("in")
	require.NoError(b, cluster.Files(b).WriteFile(b.Context(), input, []byte(tinyText), fs.CreateOptions{}))
	return dir, input
}

func catJob(input, output string, more ...string) []string {
	return append([]string{"streaming", "-input", input, "-output", output, "-mapper", "cat", "-reducer", "cat"}, more...)
}

func BenchmarkStartTinyJob(b *testing.B) {
	cluster := clusters.Real(b)
	dir, input := tinyInput(b, cluster)
	hadoop := cluster.Run(b, "mapred", catJob(input.String(), dir.Join("out").String())...).MustSucceed(b).Took
	want, err := cluster.Files(b).ReadFile(b.Context(), dir.Join("out").Join("part-00000"))
	require.NoError(b, err)

	local, runs := b.TempDir(), 0
	require.NoError(b, os.WriteFile(filepath.Join(local, "in"), []byte(tinyText), 0o644))
	bobbin := median(21, func() time.Duration {
		runs++
		output := filepath.Join(local, strconv.Itoa(runs))
		took := clusters.Run(b, clusters.Command(b, "bobbin", catJob(filepath.Join(local, "in"), output, "--on", "embedded")...)).MustSucceed(b).Took
		got, err := os.ReadFile(filepath.Join(output, "part-00000"))
		require.NoError(b, err)
		require.Equal(b, want, got)
		return took
	})
	reportTimes(b, "a tiny streaming job, whole command: embedded against real YARN", hadoop, bobbin, 300)
}
