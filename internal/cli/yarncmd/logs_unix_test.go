//go:build unix

package yarncmd

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// startLogging submits a command with two attempts, to an emulator that the environment then names.
func startLogging(t *testing.T, config emulator.Config, command string) (*yarn.Client, yarn.ApplicationID) {
	c := emulator.StartT(t, config)
	dir, err := c.ConfDir()
	require.NoError(t, err)
	t.Setenv("HADOOP_CONF_DIR", dir)
	t.Setenv("YARN_CONF_DIR", dir)
	rm, err := yarn.NewClient(c.Conf())
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	id, _, err := rm.NewApplication(t.Context())
	require.NoError(t, err)
	_, err = rm.Submit(t.Context(), yarn.Submission{ID: id, Resource: yarn.Resource{MemoryMB: 1024, VCores: 1}, Master: yarn.LaunchContext{Commands: []string{command}}})
	require.NoError(t, err)
	return rm, id
}

func yarnLogs(t *testing.T, id yarn.ApplicationID, options ...string) (string, error) {
	var out bytes.Buffer
	cmd := logsCommand()
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetOut(&out)
	cmd.SetArgs(append([]string{"-applicationId", id.String()}, options...))
	err := cmd.ExecuteContext(t.Context())
	return out.String(), err
}

func TestLogsOfAnEndedApplication(t *testing.T) {
	for _, aggregate := range []string{"true", "false"} {
		rm, id := startLogging(t, emulator.Config{Settings: map[string]string{"yarn.log-aggregation-enable": aggregate}},
			"echo $CONTAINER_ID ><LOG_DIR>/stdout; exit 1")
		_, err := rm.Await(t.Context(), id, func(yarn.ApplicationReport) bool { return false })
		require.NoError(t, err)

		printed, err := yarnLogs(t, id, "-am", "-1", "-log_files", "stdout", "-size", "-10", "--json")
		require.NoError(t, err)
		var logs []struct{ Name, Content string }
		require.NoError(t, json.Unmarshal([]byte(printed), &logs))
		assert.Equal(t, []struct{ Name, Content string }{{"stdout", "02_000001\n"}}, logs)

		printed, err = yarnLogs(t, id, "-show_application_log_info")
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(printed, "Application State: Completed.\n"), printed)
		assert.Equal(t, 2, strings.Count(printed, "Container: "))

		dir := t.TempDir()
		_, err = yarnLogs(t, id, "-log_files_pattern", "^prelaunch", "-out", dir)
		require.NoError(t, err)
		saved, _ := filepath.Glob(filepath.Join(dir, "*", "container_*"))
		require.Len(t, saved, 2)
		text, err := os.ReadFile(saved[0])
		require.NoError(t, err)
		assert.Equal(t, 2, strings.Count(string(text), "LogContents:"))

		for want, options := range map[string][]string{
			"Can not find the logs":   {"-log_files", "none"},
			"up to 2":                 {"-am", "3"},
			"log size is too large":   {"-size_limit_mb", "0"},
			"-tail: is no option":     {"-tail"},
			"does not have the AppAt": {"-containerId", "container_1_0001_01_000001"},
		} {
			_, err := yarnLogs(t, id, options...)
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestLogsOfARunningApplication(t *testing.T) {
	_, id := startLogging(t, emulator.Config{}, "echo hello ><LOG_DIR>/stdout; sleep 100")
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		printed, _ := yarnLogs(t, id, "-log_files", "stdout")
		assert.Contains(c, printed, "LogContents:\nhello\nEnd of LogType:stdout.This log file belongs to a running container")
	}, 30*time.Second, 5*time.Millisecond)
}
