package flinkcmd

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
)

// shell runs commands against a stubbed cluster, with a Flink that is only its entry points.
type shell struct {
	*testing.T
	cluster *emulator.Cluster
	jar     string // stands in for the job too
}

func newShell(t *testing.T, life emulator.Life) shell {
	home := t.TempDir()
	s := shell{t, emulator.StartT(t, emulator.Config{Stubs: []emulator.Stub{{Name: "flink", Life: life}}}), filepath.Join(home, "flink-dist-1.20.3.jar")}
	file, err := os.Create(s.jar)
	require.NoError(t, err)
	jar := zip.NewWriter(file)
	for _, class := range []string{"YarnApplicationClusterEntryPoint", "YarnSessionClusterEntrypoint"} {
		_, err := jar.Create("org/apache/flink/yarn/entrypoint/" + class + ".class")
		require.NoError(t, err)
	}
	require.NoError(t, errors.Join(jar.Close(), file.Close()))
	site, err := s.cluster.ConfDir()
	require.NoError(t, err)
	for name, value := range map[string]string{"HADOOP_CONF_DIR": site, "FLINK_LIB_DIR": home, "FLINK_HOME": "", "FLINK_CONF_DIR": "", "PATH": ""} {
		t.Setenv(name, value)
	}
	return s
}

func (s shell) run(stdin, action string, args ...string) (string, error) {
	var stdout strings.Builder
	cmd := Command()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetArgs(append([]string{action, "-Dyarn.properties-file.location=" + filepath.Dir(s.jar)}, args...))
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&stdout)
	cmd.SetErr(io.Discard)
	err := cmd.ExecuteContext(s.Context())
	return stdout.String(), err
}

func (s shell) json(into any, action string, args ...string) {
	s.Helper()
	stdout, err := s.run("", action, append([]string{"--json"}, args...)...)
	require.NoError(s, err)
	require.NoError(s, json.Unmarshal([]byte(stdout), into))
}

type printed struct{ ApplicationID, Status string }

func (s shell) application(options ...string) []string {
	return append(options, "-c", "Job", "-Dyarn.classpath.include-user-jar=DISABLED", s.jar)
}

func TestApplicationModeClaimsOnlyWhatItKnows(t *testing.T) {
	s := newShell(t, emulator.Runs)
	var deployed printed
	s.json(&deployed, "run-application", s.application()...)
	assert.Equal(t, "DEPLOYED", deployed.Status)

	var jobs []struct{ ID string }
	s.json(&jobs, "list", "-yid", deployed.ApplicationID)
	stdout, err := s.run("", "cancel", jobs[0].ID, "-yid", deployed.ApplicationID)
	require.NoError(t, err)
	assert.Contains(t, stdout, "Cancelled job "+jobs[0].ID)
}

func TestAJobsNameCannotSteerTheTerminal(t *testing.T) {
	jobManager := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"jobs":[{"name":"a\u001b[2J\nb","state":"RUNNING"}]}`)
	}))
	defer jobManager.Close()
	stdout, err := newShell(t, emulator.Runs).run("", "list", "-m", jobManager.Listener.Addr().String())
	require.NoError(t, err)
	assert.Contains(t, stdout, "a?[2J?b (RUNNING)")
}

func TestWaitExitsAsTheJobEnded(t *testing.T) {
	s := newShell(t, emulator.Finishes)
	var finished printed
	s.json(&finished, "run", s.application("-t", "yarn-application", "--wait")...)
	assert.Equal(t, "SUCCEEDED", finished.Status)

	s = newShell(t, emulator.Fails)
	_, err := s.run("", "run-application", s.application("--wait")...)
	assert.ErrorContains(t, err, "FAILED")
}

func TestSessionIsRememberedUntilItIsStopped(t *testing.T) {
	s := newShell(t, emulator.Runs)
	var session printed
	s.json(&session, "session", "-d", "-nm", "shared", "-jm", "2048")
	assert.Equal(t, "shared", s.cluster.Submissions()[0].Name)
	assert.EqualValues(t, 2048, s.cluster.Submissions()[0].Resource.MemoryMB)
	_, err := s.run("", "list")
	require.NoError(t, err)

	_, err = s.run("help\r\nstop\r\n", "session", "-id", session.ApplicationID)
	require.NoError(t, err)
	_, err = s.run("", "list")
	assert.ErrorContains(t, err, "no cluster is named")
	_, err = s.run("", "run", s.jar)
	assert.ErrorContains(t, err, "say how to run the job")
}

func TestFirstLineNamesTheClusterThatFlinksKeysChose(t *testing.T) {
	newShell(t, emulator.Runs)
	var stderr strings.Builder
	cmd := Command()
	cmd.SetArgs([]string{"session", "--dry-run", "-Dflink.yarn.resourcemanager.address=other.invalid:8032"})
	cmd.SetOut(io.Discard)
	cmd.SetErr(&stderr)
	require.NoError(t, cmd.ExecuteContext(t.Context()))
	assert.Contains(t, stderr.String(), "Running on YARN at other.invalid:8032 ")
}

func TestDryRunSubmitsNothingAndHidesSecrets(t *testing.T) {
	s := newShell(t, emulator.Runs)
	stdout, err := s.run("", "session", "--dry-run", "-Dcontainerized.master.env.DB_PASSWORD=hunter2", "-Denv.java.opts.all=-Dpassword=hunter2")
	require.NoError(t, err)
	assert.Contains(t, stdout, "YarnSessionClusterEntrypoint")
	assert.NotContains(t, stdout, "hunter2")
	assert.Empty(t, s.cluster.Submissions())
}
