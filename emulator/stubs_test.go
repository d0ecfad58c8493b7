package emulator_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

const flinkMain = "org.apache.flink.yarn.entrypoint.YarnApplicationClusterEntryPoint"

type stubbedApplication struct {
	t  *testing.T
	rm *yarn.Client
	id yarn.ApplicationID
}

// submitFlink sends what Flink's client would, with the given class path separator.
func submitFlink(t *testing.T, c *emulator.Cluster, separator string) stubbedApplication {
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	_, err := w.Create("org/apache/flink/yarn/entrypoint/YarnApplicationClusterEntryPoint.class")
	require.NoError(t, err)
	require.NoError(t, w.Close())
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	defer files.Close()
	require.NoError(t, files.WriteFile(t.Context(), fs.Path{Path: "/dist.jar"}, jar.Bytes(), fs.CreateOptions{}))
	stored, err := files.Stat(t.Context(), fs.Path{Path: "/dist.jar"})
	require.NoError(t, err)

	rm, err := yarn.NewClient(c.Conf())
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	id, _, err := rm.NewApplication(t.Context())
	require.NoError(t, err)
	_, err = rm.Submit(t.Context(), yarn.Submission{ID: id, MaxAttempts: 1, Resource: yarn.Resource{MemoryMB: 1024, VCores: 1}, Master: yarn.LaunchContext{
		Commands: []string{"$JAVA_HOME/bin/java " + flinkMain + " 1> <LOG_DIR>/stdout 2> <LOG_DIR>/stderr"},
		Environment: map[string]string{
			"CLASSPATH": "dist.jar" + separator + "$HADOOP_HOME/share/hadoop/common/*" + separator + "$HADOOP_HOME/share/hadoop/yarn/*",
		},
		Resources: map[string]yarn.LocalResource{"dist.jar": {
			URL: yarn.URL{Path: "/dist.jar"}, Timestamp: stored.ModTime.UnixMilli(), Type: yarn.File, Visibility: yarn.Application,
		}},
	}})
	require.NoError(t, err)
	return stubbedApplication{t, rm, id}
}

// await returns when the application has the state, or has ended.
func (a stubbedApplication) await(state yarn.State) yarn.ApplicationReport {
	report, err := a.rm.Await(a.t.Context(), a.id, func(r yarn.ApplicationReport) bool { return r.State == state })
	require.NoError(a.t, err)
	require.Equal(a.t, state, report.State, report.Diagnostics)
	return report
}

func callJobManager(t *testing.T, method, url string) (int, []byte) {
	request, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	require.NoError(t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, body
}

func TestStubRunsUntilCancelled(t *testing.T) {
	app := submitFlink(t, emulator.StartT(t, emulator.Config{Stubs: []emulator.Stub{{Name: "flink"}}}), ":")
	report := app.await(yarn.StateRunning)
	assert.Contains(t, report.Diagnostics, "stubbed by bobbin (flink)")

	var overview struct{ Jobs []struct{ JID string } }
	_, body := callJobManager(t, http.MethodGet, report.OriginalTrackingURL+"/v1/jobs/overview")
	require.NoError(t, json.Unmarshal(body, &overview))
	require.Len(t, overview.Jobs, 1)
	job := report.OriginalTrackingURL + "/v1/jobs/" + overview.Jobs[0].JID
	status, _ := callJobManager(t, http.MethodPost, job+"/savepoints")
	assert.Equal(t, http.StatusNotImplemented, status)
	status, _ = callJobManager(t, http.MethodPatch, job+"?mode=cancel")
	assert.Equal(t, http.StatusAccepted, status)
	assert.Equal(t, yarn.FinalKilled, app.await(yarn.StateFinished).FinalStatus)
}

func TestStubEndsByTheClustersClock(t *testing.T) {
	for life, want := range map[emulator.Life]yarn.FinalStatus{emulator.Finishes: yarn.FinalSucceeded, emulator.Fails: yarn.FinalFailed} {
		c := emulator.StartT(t, emulator.Config{Stubs: []emulator.Stub{{Name: flinkMain, Life: life, After: time.Hour}}})
		app := submitFlink(t, c, ":")
		app.await(yarn.StateRunning)
		c.Advance(time.Hour)
		report := app.await(yarn.StateFinished)
		assert.Equal(t, want, report.FinalStatus)
		assert.Contains(t, report.Diagnostics, "stubbed by bobbin")
	}
}

func TestStubDoesNotHideABadClassPath(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Stubs: []emulator.Stub{{Name: "flink", Life: emulator.Finishes}}})
	assert.Contains(t, submitFlink(t, c, ";").await(yarn.StateFailed).Diagnostics, "Could not find or load main class "+flinkMain)
}

func TestOnlyWhatIsNamedIsStubbed(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{HadoopHome: t.TempDir(), Stubs: []emulator.Stub{{Name: "spark", Life: emulator.Finishes}}})
	assert.Contains(t, submitFlink(t, c, ":").await(yarn.StateFailed).Diagnostics, flinkMain+" needs a real")
}

func TestParseStub(t *testing.T) {
	stub, err := emulator.ParseStub("flink, Fails,after=2s")
	require.NoError(t, err)
	assert.Equal(t, emulator.Stub{Name: "flink", Life: emulator.Fails, After: 2 * time.Second}, stub)
	for spec, want := range map[string]string{
		"flnk": "unknown stub", "flink,explodes": "unknown life", "flink,after=1s": "neither finishes nor fails", "flink,fails,after=x": "invalid duration",
	} {
		_, err := emulator.ParseStub(spec)
		assert.ErrorContains(t, err, want)
	}
}
