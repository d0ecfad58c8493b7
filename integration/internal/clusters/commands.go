package clusters

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var moduleRoot = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(out))), err
})

// Path is the absolute path of a file of the project.
func Path(t testing.TB, name string) string {
	t.Helper()
	root, err := moduleRoot()
	require.NoError(t, err)
	return filepath.Join(root, name)
}

// HadoopJar finds one of Hadoop's jars by a pattern below share/hadoop, such as "mapreduce/*-examples-*.jar".
func HadoopJar(t testing.TB, pattern string) string {
	t.Helper()
	jars, err := filepath.Glob(filepath.Join(os.Getenv("HADOOP_HOME"), "share/hadoop", pattern))
	require.NoError(t, err)
	require.Len(t, jars, 1, pattern)
	return jars[0]
}

// Command ends with the test. The stock hadoop, hdfs, yarn and mapred are on PATH, and so is bobbin.
func Command(t testing.TB, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Env = os.Environ()
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Command is pointed at the cluster.
func (c *Cluster) Command(t testing.TB, name string, args ...string) *exec.Cmd {
	cmd := Command(t, name, args...)
	cmd.Env = append(cmd.Env, "HADOOP_CONF_DIR="+c.ConfDir, "YARN_CONF_DIR="+c.ConfDir)
	if c.Emulator != nil {
		cmd.Env = append(cmd.Env, "BOBBIN_URL="+c.URL())
	}
	return cmd
}

// Run runs a command against the cluster.
func (c *Cluster) Run(t testing.TB, name string, args ...string) Outcome {
	t.Helper()
	return Run(t, c.Command(t, name, args...))
}

// Outcome is how a command ended.
type Outcome struct {
	Command        string
	Stdout, Stderr string
	Status         int
	Took           time.Duration
}

// Run fails the test only if the command cannot be started.
func Run(t testing.TB, cmd *exec.Cmd) Outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return Outcome{cmd.String(), stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), took}
}

// MustSucceed fails the test unless the status is 0.
func (o Outcome) MustSucceed(t testing.TB) Outcome {
	t.Helper()
	require.Zero(t, o.Status, "%s\n%s\n%s", o.Command, o.Stdout, o.Stderr)
	return o
}

// cleanUp runs a command after the test's context has ended.
func cleanUp(t testing.TB, name string, args ...string) {
	t.Helper()
	Run(t, exec.Command(name, args...)).MustSucceed(t)
}
