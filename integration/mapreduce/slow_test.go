//go:build hadoop && full

package mapreduce

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/launch"
	"github.com/bobbin/bobbin/submitter"
)

func TestStreamingWithTheStockWhitelist(t *testing.T) {
	t.Parallel()
	countWordsOn(t, clusters.StartReal(t, 22600, "yarn.nodemanager.env-whitelist="+launch.StockWhitelist))
}

func TestExamplesOnRealYARN(t *testing.T) {
	t.Parallel()
	real := clusters.Real(t)
	for _, e := range examples() {
		t.Run(e.name, func(t *testing.T) { e.check(t, e.build(t), real.ConfDir, real.Files(t), real.TempDir(t)) })
	}
}

// A 32-bit build runs on these nodes too, and takes the path that a client on macOS or Windows takes.
func TestAGoJobBuildsItselfForTheNodes(t *testing.T) {
	t.Parallel()
	cluster, e := clusters.Emulator(t, emulator.Config{Settings: map[string]string{"bobbin.go.arch": "386"}}), examples()[0]
	e.check(t, e.build(t), cluster.ConfDir, cluster.Files(t), cluster.TempDir(t))
	assert.Contains(t, cluster.Emulator.Submissions()[0].Master.Resources["bobbin-task"].URL.Path, "files/bobbin-task")
}

func connect(t *testing.T, cluster *clusters.Cluster, options ...submitter.Option) *submitter.Client {
	client, err := submitter.New(cluster.Conf, options...)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func TestFailuresAreTheSameOnBothClusters(t *testing.T) {
	t.Parallel()
	clusters.OnBoth(t, func(t *testing.T, cluster *clusters.Cluster) {
		_, err := connect(t, cluster, submitter.MimicWindowsClient()).Run(t.Context(), oneLineJob(t, cluster, mapreduce.Streaming{Mapper: "cat"}))
		assert.ErrorContains(t, err, "fg: no job control")

		_, err = connect(t, cluster).Run(t.Context(), oneLineJob(t, cluster, mapreduce.Streaming{Mapper: "sh -c 'cat; echo out of $0 >&2; exit 3' thread"}))
		assert.ErrorContains(t, err, "subprocess failed with code 3")
		assert.ErrorContains(t, err, "out of thread")
	})
}

func TestOldAPIJobWithLibJars(t *testing.T) {
	t.Parallel()
	real := clusters.Real(t)
	const lib = "org.apache.hadoop.mapred.lib."
	job := oneLineJob(t, real, mapreduce.Java{
		OldAPI: true, Mapper: lib + "TokenCountMapper", Reducer: lib + "LongSumReducer",
		OutputKey: "org.apache.hadoop.io.Text", OutputValue: "org.apache.hadoop.io.LongWritable",
	})
	// A job that streams nothing gets this format only from the jar.
	job.InputFormat, job.LibJars = "org.apache.hadoop.streaming.AutoInputFormat", []string{clusters.HadoopJar(t, "tools/lib/hadoop-streaming-*.jar")}
	job.Settings["mapreduce.job.jar"] = clusters.HadoopJar(t, "mapreduce/*-examples-*.jar")
	runJob(t, real.Conf, job)
	assert.Equal(t, map[string]string{"part-00000": "warp\t2\nweft\t1\n"}, parts(t, real.Files(t), fs.Path{Path: job.Output}))
}

func TestKillThroughTheRealMaster(t *testing.T) {
	t.Parallel()
	real := clusters.Real(t)
	running := make(chan mapreduce.Status, 100)
	client := connect(t, real, submitter.WithProgress(func(status mapreduce.Status) { running <- status }))
	handle, err := client.Submit(t.Context(), oneLineJob(t, real, mapreduce.Streaming{Mapper: "sleep 600"}))
	require.NoError(t, err)
	killed := make(chan clusters.Outcome, 1)
	go func() { killed <- real.Run(t, "bobbin", "job", "-kill", (<-running).ID.String()) }()
	result, _ := handle.Wait(t.Context())
	assert.Equal(t, mapreduce.JobKilled, result.Status.State)
	assert.Equal(t, fmt.Sprintf("Killed job %s\n", handle.ID()), (<-killed).MustSucceed(t).Stdout)
}

func TestStagingInAnErasureCodedFolder(t *testing.T) {
	t.Parallel()
	real := clusters.Real(t)
	dir := real.TempDir(t)
	real.Run(t, "hadoop", "org.apache.hadoop.hdfs.tools.ECAdmin", "-setPolicy", "-path", dir.Path, "-policy", "RS-6-3-1024k").MustSucceed(t)
	job := oneLineJob(t, real, mapreduce.Streaming{})
	job.Settings["yarn.app.mapreduce.am.staging-dir"] = dir.Path
	handle, err := connect(t, real).Submit(t.Context(), job)
	require.NoError(t, err)
	require.NoError(t, handle.Kill(t.Context()))
}
