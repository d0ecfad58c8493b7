//go:build hadoop && unix

package mapreduce

import (
	"io"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func stockStreaming(t *testing.T, cluster *clusters.Cluster, generic []string, options ...string) (outcome clusters.Outcome, id string) {
	job := oneLineJob(t, cluster, nil)
	args := append(append([]string{"streaming"}, generic...), "-input", job.Input[0], "-output", job.Output)
	outcome = cluster.Run(t, "mapred", append(args, options...)...)
	return outcome, regexp.MustCompile(`job_\d+_\d+`).FindString(outcome.Stderr)
}

func lastReport(t *testing.T, cluster *clusters.Cluster) yarn.ApplicationReport {
	rm, err := yarn.NewClient(cluster.Conf)
	require.NoError(t, err)
	defer rm.Close()
	submissions := cluster.Emulator.Submissions()
	report, err := rm.Await(t.Context(), submissions[len(submissions)-1].ID, func(yarn.ApplicationReport) bool { return false })
	require.NoError(t, err)
	return report
}

func TestStockClientWithTheBuiltInMaster(t *testing.T) {
	t.Parallel()
	cluster := clusters.Emulator(t, emulator.Config{})
	outcome, id := stockStreaming(t, cluster, nil, "-mapper", `tr ' ' '\n'`, "-reducer", "uniq -c")
	assert.Contains(t, outcome.MustSucceed(t).Stderr, "Reduce output records=2")
	assert.Contains(t, lastReport(t, cluster).Diagnostics, "built-in master")

	status := cluster.Run(t, "mapred", "job", "-status", id).MustSucceed(t).Stdout
	assert.Regexp(t, `(?s)Number of maps: 3\nNumber of reduces: 1\n.*Job state: SUCCEEDED.*Map output records=3`, status)
	assert.Equal(t, "3\n", cluster.Run(t, "mapred", "job", "-counter", id, mapreduce.TaskCounters, "MAP_OUTPUT_RECORDS").MustSucceed(t).Stdout)

	outcome, _ = stockStreaming(t, cluster, nil, "-mapper", "sh -c 'echo out of thread >&2; exit 3'")
	assert.Equal(t, 1, outcome.Status)
	assert.Regexp(t, `(?s)Status : FAILED.*subprocess failed with code 3.*out of thread.*failed with state FAILED due to: Task failed`, outcome.Stderr)
}

func TestStockClientControlsARunningJob(t *testing.T) {
	t.Parallel()
	cluster := clusters.Emulator(t, emulator.Config{})
	outcome, id := stockStreaming(t, cluster, []string{"-D", "mapreduce.job.maps=1"}, "-mapper", "sleep 600", "-background")
	outcome.MustSucceed(t)
	attempt := "attempt" + id[len("job"):] + "_m_000000_"

	assert.Regexp(t, id+`\s.*RUNNING`, cluster.Run(t, "mapred", "job", "-list").MustSucceed(t).Stdout)
	cluster.Run(t, "mapred", "job", "-fail-task", attempt+"0").MustSucceed(t)
	assert.Equal(t, attempt+"1\n", cluster.Run(t, "mapred", "job", "-list-attempt-ids", id, "MAP", "running").MustSucceed(t).Stdout)
	assert.Contains(t, cluster.Run(t, "mapred", "job", "-kill", id).MustSucceed(t).Stdout, "Killed job "+id)

	report := lastReport(t, cluster)
	assert.Equal(t, yarn.FinalKilled, report.FinalStatus)
	assert.Contains(t, report.Diagnostics, "Kill job "+id+" received from")
}

func TestHistoryOfAJobThatIsLeftToMRAppMaster(t *testing.T) {
	t.Parallel()
	cluster := clusters.Emulator(t, emulator.Config{})
	generic := []string{"-D", "mapreduce.job.ubertask.enable=true", "-D", "yarn.app.mapreduce.am.command-opts=-Xmx500m -XX:TieredStopAtLevel=1", "-D", "mapreduce.job.name=real one"}
	outcome, id := stockStreaming(t, cluster, generic, "-mapper", "cat", "-reducer", "cat", "-outputformat", "org.apache.hadoop.mapred.MapFileOutputFormat")
	outcome.MustSucceed(t)
	assert.Regexp(t, "leaves this job to MRAppMaster.*MapFileOutputFormat", lastReport(t, cluster).Diagnostics)

	status := cluster.Run(t, "mapred", "job", "-status", id).MustSucceed(t).Stdout
	assert.Regexp(t, `(?s)Uber job : true.*Job state: SUCCEEDED.*Map input records=1`, status)
	response, err := http.Get("http://" + cluster.Conf.Get("mapreduce.jobhistory.webapp.address") + "/ws/v1/history/mapreduce/jobs")
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(body), `"id":"`+id+`","name":"real one","queue":"root.default"`)
}
