//go:build hadoop && full && linux

package docker_test

import (
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestCompose(t *testing.T) {
	t.Parallel()
	cluster, took := start(t, "hadoop")
	t.Logf("the compose cluster was ready in %v", took)
	assertOnlyLoopback(t, "label=com.docker.compose.project=hadoop")

	t.Run("streaming", func(t *testing.T) {
		t.Parallel()
		cluster.Run(t, "bobbin", "fs", "-put", write(t, "a\n"), "/in").MustSucceed(t)
		job := cluster.Run(t, "bobbin", "streaming", "-D", "mapreduce.job.maps=1", "-input", "/in", "-output", "/out",
			"-mapper", `bash -c "cat; echo said by a task >&2"`, "-reducer", "NONE").MustSucceed(t)
		assert.Contains(t, job.Stderr, "Map input records=1")
		assert.Equal(t, "a\t\n", cluster.Run(t, "bobbin", "fs", "-cat", "/out/part-*").MustSucceed(t).Stdout)
		awaitLogs(t, cluster, job, "said by a task")
	})

	t.Run("flink", func(t *testing.T) {
		t.Parallel()
		home := strings.TrimSpace(run(t, nil, "scripts/reference/reference", "flink", flinkVersion).MustSucceed(t).Stdout)
		jar := filepath.Join(t.TempDir(), "jobs.jar")
		run(t, nil, "scripts/flink/build", home, jar).MustSucceed(t)
		flink := cluster.Command(t, "bobbin", "flink", "run-application", "-t", "yarn-application", "-Drest.bind-port=8081-8084",
			"-Djobmanager.memory.process.size=1024m", "-Dtaskmanager.memory.process.size=1024m", "--wait", jar, "wordcount", "hdfs:///counts")
		flink.Env = append(flink.Env, "FLINK_HOME="+home)
		var reached atomic.Bool
		go func() { reached.Store(answers(t, "http://127.0.0.1:8081/overview")) }()
		job := clusters.Run(t, flink).MustSucceed(t)
		assert.Contains(t, cluster.Run(t, "bobbin", "fs", "-cat", "/counts").MustSucceed(t).Stdout, "thread\t300")
		assert.True(t, reached.Load(), "Flink's REST answered on the host")
		awaitLogs(t, cluster, job, "YarnApplicationClusterEntryPoint")
	})
}

func answers(t *testing.T, url string) bool {
	for ; t.Context().Err() == nil; time.Sleep(200 * time.Millisecond) {
		if response, err := http.Get(url); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return true
			}
		}
	}
	return false
}

// awaitLogs allows for the moment in which the node moves the logs to HDFS.
func awaitLogs(t *testing.T, cluster *clusters.Cluster, job clusters.Outcome, text string) {
	id := regexp.MustCompile(`application_\d+_\d+`).FindString(job.Stdout + job.Stderr)
	require.NotEmpty(t, id, job.Stderr)
	assert.Eventually(t, func() bool {
		return strings.Contains(cluster.Run(t, "bobbin", "yarn", "logs", "-applicationId", id).Stdout, text)
	}, time.Minute, time.Second)
}

// BenchmarkReady compares how soon the two clusters can be used. The goal is 20 times.
func BenchmarkReady(b *testing.B) {
	require.NoError(b, buildImages())
	_, image := start(b, "bobbin")
	_, compose := start(b, "hadoop")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(image.Seconds(), "s/image")
	b.ReportMetric(compose.Seconds(), "s/compose")
	b.ReportMetric(float64(compose)/float64(image), "times")
}
