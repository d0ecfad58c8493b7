package history_test

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
)

const succeeded, failed = "job_1798888485467_0001", "job_1798888485467_0002"

// serve starts a cluster on which two real masters have left their files.
func serve(t *testing.T, settings map[string]string) (*emulator.Cluster, func(path string) string) {
	cluster := emulator.StartT(t, emulator.Config{Settings: settings})
	files, err := fs.New(cluster.Conf())
	require.NoError(t, err)
	defer files.Close()
	dir := fs.Path{Path: "/tmp/hadoop-yarn/staging/history/done_intermediate/root"}
	for id, name := range map[string]string{succeeded: "succeeded", failed: "failed"} {
		events, err := os.ReadFile("testdata/" + name + ".jhist")
		require.NoError(t, err)
		require.NoError(t, files.WriteFile(t.Context(), dir.Join(id+"-1-root.jhist"), events, fs.CreateOptions{}))
		require.NoError(t, files.WriteFile(t.Context(), dir.Join(id+"_conf.xml"), []byte(`<configuration><property name="db.password" value="hunter2"/></configuration>`), fs.CreateOptions{}))
	}
	return cluster, func(path string) string {
		response, err := http.Get("http://" + cluster.Conf().Get("mapreduce.jobhistory.webapp.address") + "/ws/v1/history/mapreduce/jobs" + path)
		require.NoError(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return string(body)
	}
}

const century = "3153600000000"

// The expected answers are those of Hadoop's history server for the same files.
func TestAnswersEqualHadoops(t *testing.T) {
	_, get := serve(t, map[string]string{"mapreduce.jobhistory.max-age-ms": century})
	answers, err := os.ReadFile("testdata/answers.txt")
	require.NoError(t, err)
	for line := range strings.Lines(string(answers)) {
		path, want, _ := strings.Cut(line, " ")
		assert.JSONEq(t, want, get(path), path)
	}
	assert.Contains(t, get("/"+succeeded+"/conf"), `"name":"db.password"`)
	assert.NotContains(t, get("/"+succeeded+"/conf"), "hunter2")
}

func TestRetention(t *testing.T) {
	cluster, get := serve(t, map[string]string{"mapreduce.jobhistory.max-age-ms": century, "mapreduce.jobhistory.joblist.cache.size": "1"})
	assert.NotContains(t, get(""), succeeded)
	assert.Contains(t, get(""), failed)

	cluster.Advance(200 * 365 * 24 * time.Hour)
	assert.JSONEq(t, `{"jobs":{}}`, get(""))
	assert.Contains(t, get("/"+failed), "is not found")
}

func TestOtherUsersNeedTheJobsACL(t *testing.T) {
	_, get := serve(t, map[string]string{"mapreduce.jobhistory.max-age-ms": century, "mapreduce.cluster.acls.enabled": "true"})
	assert.Contains(t, get("/"+succeeded+"/counters?user.name=ann"), "cannot perform operation VIEW_JOB")
	assert.Contains(t, get("/"+succeeded+"/counters?user.name=root"), "MAP_INPUT_RECORDS")
}
