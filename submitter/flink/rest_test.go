package flink_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/submitter/flink"
)

// exchange is a call that the JobManager expects next, and its answer.
type exchange struct {
	call, body string // the body must hold this
	status     int
	reply      string
}

// hangUp is the status of an exchange that gets no answer.
const hangUp = 0

func scriptedCluster(t *testing.T, d distribution, settings []string, script ...exchange) *flink.Cluster {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !assert.NotEmpty(t, script, r.URL) {
			return
		}
		next := script[0]
		script = script[1:]
		body, _ := io.ReadAll(r.Body)
		assert.Equal(t, next.call, r.Method+" "+r.URL.String())
		assert.Contains(t, string(body), next.body)
		if next.status == hangUp {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Connection", "close") // or net/http itself would repeat a call that is hung up on
		w.WriteHeader(next.status)
		_, _ = io.WriteString(w, next.reply)
	}))
	t.Cleanup(func() { server.Close(); assert.Empty(t, script) })
	cluster, err := d.client(t, conf.New(), settings).Connect(strings.TrimPrefix(server.URL, "http://"))
	require.NoError(t, err)
	return cluster
}

func TestSessionRunsAJarAndReportsItsFailure(t *testing.T) {
	d := newDistribution(t, "1.20.3")
	d.job.Args = []string{"tag#1", "a b"}
	cluster := scriptedCluster(t, d, []string{"pipeline.name=n", "parallelism.default=2", "yarn.application.id=x"},
		exchange{"GET /v1/config", "", 503, `{"errors":["leader election"]}`},
		exchange{"GET /v1/config", "", 200, `{"flink-version":"1.20.3"}`},
		exchange{"POST /v1/jars/upload", `name="jarfile"; filename="job.jar"`, 200, `{"filename":"/tmp/up/1_job.jar"}`},
		exchange{"POST /v1/jars/1_job.jar/run", `{"programArgsList":["tag#1","a b"],"parallelism":2,"flinkConfiguration":{"pipeline.name":"n"}}`, 200, `{"jobid":"ab"}`},
		exchange{"DELETE /v1/jars/1_job.jar", "", 200, `{}`},
		exchange{"GET /v1/jobs/ab/execution-result", "", 200, `{"status":{"id":"IN_PROGRESS"}}`},
		exchange{"GET /v1/jobs/ab/execution-result", "", 200, `{"status":{"id":"COMPLETED"},"job-execution-result":
			{"application-status":"FAILED","failure-cause":{"stack-trace":"Outer\n\tat x\nCaused by: on purpose\n"}}}`},
	)
	id, err := cluster.Run(t.Context(), d.job)
	require.NoError(t, err)
	assert.EqualError(t, cluster.WaitJob(t.Context(), id), "job ab ended FAILED\nOuter\nCaused by: on purpose")
}

func TestOldSessionRefusesSettingsThatItWouldDrop(t *testing.T) {
	d := newDistribution(t, "1.14.4")
	cluster := scriptedCluster(t, d, []string{"pipeline.name=n"}, exchange{"GET /v1/config", "", 200, `{"flink-version":"1.14.4"}`})
	_, err := cluster.Run(t.Context(), d.job)
	assert.ErrorContains(t, err, "a session of Flink 1.14 cannot take pipeline.name")
}

func TestSavepointsAreFollowedToTheirResult(t *testing.T) {
	cluster := scriptedCluster(t, newDistribution(t, "1.20.3"), nil,
		exchange{"POST /v1/jobs/ab/stop", `{"targetDirectory":"hdfs:///s","drain":true}`, 202, `{"request-id":"r"}`},
		exchange{"GET /v1/jobs/ab/savepoints/r", "", 200, `{"status":{"id":"COMPLETED"},"operation":{"location":"hdfs:///s/1"}}`},
		exchange{"POST /v1/jobs/ab/savepoints", `{"formatType":"NATIVE","cancel-job":false}`, 202, `{"request-id":"q"}`},
		exchange{"GET /v1/jobs/ab/savepoints/q", "", 200, `{"status":{"id":"COMPLETED"},"operation":{"failure-cause":{"stack-trace":"no space"}}}`},
		exchange{"PATCH /v1/jobs/ab?mode=cancel", "", 404, `{"errors":["Job could not be found."]}`},
	)
	path, err := cluster.Stop(t.Context(), "ab", flink.SavepointOptions{Dir: "hdfs:///s", Drain: true})
	require.NoError(t, err)
	assert.Equal(t, "hdfs:///s/1", path)
	_, err = cluster.Savepoint(t.Context(), "ab", flink.SavepointOptions{Format: "native"})
	assert.EqualError(t, err, "no space")
	assert.ErrorContains(t, cluster.Cancel(t.Context(), "ab"), "404: Job could not be found.")
}

func TestAWaitOutlastsALostConnectionToAJobManagerThatHasAnswered(t *testing.T) {
	const result = "GET /v1/jobs/ab/execution-result"
	cluster := scriptedCluster(t, newDistribution(t, "1.20.3"), nil,
		exchange{result, "", hangUp, ""},
		exchange{result, "", 200, `{"status":{"id":"IN_PROGRESS"}}`},
		exchange{result, "", hangUp, ""},
		exchange{result, "", 200, `{"status":{"id":"COMPLETED"},"job-execution-result":{"application-status":"SUCCEEDED"}}`},
		exchange{"POST /v1/jobs/ab/stop", "", 202, `{"request-id":"r"}`},
		exchange{"GET /v1/jobs/ab/savepoints/r", "", hangUp, ""},
		exchange{"GET /v1/jobs/ab/savepoints/r", "", 200, `{"status":{"id":"COMPLETED"},"operation":{"location":"hdfs:///s/1"}}`},
	)
	assert.ErrorContains(t, cluster.WaitJob(t.Context(), "ab"), "calling the JobManager")
	assert.NoError(t, cluster.WaitJob(t.Context(), "ab"))
	path, err := cluster.Stop(t.Context(), "ab", flink.SavepointOptions{})
	require.NoError(t, err)
	assert.Equal(t, "hdfs:///s/1", path)
}
