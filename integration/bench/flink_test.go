//go:build hadoop

package bench

import (
	"crypto/rand"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func BenchmarkFlink(b *testing.B) {
	c, f := clusters.Real(b), clusters.InstallFlink(b, "1.20.3")
	dir := c.Files(b).Qualify(c.TempDir(b))
	provided := strings.TrimSpace(clusters.Run(b, f.Bobbin(b, c, "provide", dir.Join("flink").String())).MustSucceed(b).Stdout)
	rm, err := yarn.NewClient(c.Conf)
	require.NoError(b, err)
	defer rm.Close()

	measure := func(client func(testing.TB, *clusters.Cluster, ...string) *exec.Cmd, options ...string) time.Duration {
		return median(3, func() time.Duration {
			tag := rand.Text()
			args := f.Start("application", append(options, "-Dyarn.tags="+tag, "-Dyarn.staging-directory="+dir.String())...)
			return untilSubmitted(b, rm, tag, client(b, c, append(args, f.Jar, "counter")...))
		})
	}
	reportTimes(b, "Flink 1.20 in application mode, until real YARN has the application", measure(f.Stock), measure(f.Bobbin), 5)
	option := "-Dyarn.provided.lib.dirs=" + provided
	reportTimes(b, "the same with `yarn.provided.lib.dirs`", measure(f.Stock, option), measure(f.Bobbin, option), 15)
}

// untilSubmitted goes by the time that the ResourceManager noted, and checks that the JobManager then runs.
func untilSubmitted(b *testing.B, rm *yarn.Client, tag string, client *exec.Cmd) time.Duration {
	start := time.Now()
	clusters.Run(b, client).MustSucceed(b)
	reports, err := rm.Applications(b.Context(), yarn.ApplicationFilter{Tags: []string{tag}})
	require.NoError(b, err)
	require.Len(b, reports, 1)
	require.NoError(b, rm.Kill(b.Context(), reports[0].ID, ""))
	require.Equal(b, yarn.StateRunning, reports[0].State)
	time.Sleep(3 * time.Second)          // for the node to end the JVMs, which would slow the next run
	return reports[0].Started.Sub(start) // when the ResourceManager took it
}
