//go:build hadoop

package bench

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/submitter"
)

// warmUps are untimed rounds for each side, so that neither meets cold daemons or a cold JVM.
const warmUps = 3

func warmMedian(runs int, work func() time.Duration) time.Duration {
	median(warmUps, work)
	return median(runs, work)
}

func BenchmarkSubmitCommand(b *testing.B) {
	cluster := clusters.Real(b)
	dir, input := tinyInput(b, cluster)
	hadoop, bobbin := submitCommands(b, cluster, input, dir.Join("out"))
	reportTimes(b, "`streaming -background` to real YARN, whole command", hadoop, bobbin, 20)
}

func BenchmarkSubmitWithKerberos(b *testing.B) {
	const port = 21240
	cluster := clusters.StartProduction(b, "kerberos", port, "privacy").Cluster
	files := cluster.Files(b)
	input := files.Home().Join("in")
	require.NoError(b, files.WriteFile(b.Context(), input, []byte(tinyText), fs.CreateOptions{}))
	hadoop, bobbin := submitCommands(b, cluster, input, files.Home().Join("out"))
	reportTimes(b, "`streaming -background` under Kerberos with privacy, whole command", hadoop, bobbin, 10)
}

// submitCommands kills each job at once, so that no master's JVM takes the cores from the next submission.
func submitCommands(b *testing.B, cluster *clusters.Cluster, input, output fs.Path) (hadoop, bobbin time.Duration) {
	rm, err := yarn.NewClient(cluster.Conf)
	require.NoError(b, err)
	defer rm.Close()
	submit := func(client string) func() time.Duration {
		return func() time.Duration {
			outcome := cluster.Run(b, client, catJob(input.String(), output.String(), "-background")...).MustSucceed(b)
			id, err := yarn.ParseApplicationID(regexp.MustCompile(`application_\d+_\d+`).FindString(outcome.Stderr))
			require.NoError(b, err)
			require.NoError(b, rm.Kill(b.Context(), id, ""))
			return outcome.Took
		}
	}
	return warmMedian(7, submit("mapred")), warmMedian(15, submit("bobbin"))
}

func BenchmarkSubmitFromProgram(b *testing.B) {
	cluster := clusters.Real(b)
	dir, input := tinyInput(b, cluster)
	output := dir.Join("out").String()

	cmd := cluster.Command(b, "hadoop", "WarmSubmit", input.String(), output)
	cmd.Env = append(cmd.Env, compile(b, "WarmSubmit"))
	jvm := startProgram(b, cmd)
	hadoop := warmMedian(15, func() time.Duration { return jvm.once(b) })
	jvm.stop(b)

	client, err := submitter.New(cluster.Conf)
	require.NoError(b, err)
	defer client.Close()
	bobbin := warmMedian(15, func() time.Duration {
		job := &mapreduce.Job{Input: []string{input.String()}, Output: output, Code: mapreduce.Streaming{Mapper: "cat", Reducer: "cat"}}
		var handle *submitter.Handle
		took := timed(func() { handle, err = client.Submit(b.Context(), job) })
		require.NoError(b, err)
		require.NoError(b, handle.Kill(b.Context()))
		return took
	})
	reportTimes(b, "one submission from a running program, against a warm JVM", hadoop, bobbin, 4)
}

func BenchmarkSubmitListing(b *testing.B) {
	cluster := clusters.Real(b)
	dir, _ := tinyInput(b, cluster)
	printed := map[string]string{}
	list := func(client string) func() time.Duration {
		return func() time.Duration {
			outcome := cluster.Run(b, client, "fs", "-ls", dir.String()).MustSucceed(b)
			printed[client] = outcome.Stdout
			return outcome.Took
		}
	}
	hadoop, bobbin := warmMedian(7, list("hadoop")), warmMedian(21, list("bobbin"))
	require.Equal(b, printed["hadoop"], printed["bobbin"])
	reportTimes(b, "`fs -ls` on real HDFS, whole command", hadoop, bobbin, 50)
}
