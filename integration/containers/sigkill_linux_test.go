//go:build hadoop && full

package containers

import (
	"bufio"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/proctree"
)

// endlessJob's task runs under PySpark's daemon, which leaves the container's process group.
const endlessJob = `import pathlib, sys, time
from pyspark import SparkContext

def work(_: int) -> None:
    pathlib.Path(marker).touch()
    time.sleep(3600)

marker = sys.argv[1]
SparkContext().parallelize([1], 1).foreach(work)
`

// containerProcesses lists the command lines of the processes whose environment names a folder.
func containerProcesses(folder string) (commands []string) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, name := range environments {
		if environment, _ := os.ReadFile(name); bytes.Contains(environment, []byte("LOG_DIRS="+folder)) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(name), "cmdline"))
			commands = append(commands, string(command))
		}
	}
	return commands
}

func TestNoContainerOutlivesTheEmulator(t *testing.T) {
	spark := clusters.Run(t, clusters.Command(t, clusters.Path(t, "scripts/reference/reference"), "spark", "4.1.2")).MustSucceed(t)
	home := strings.TrimSpace(spark.Stdout)
	for name, signal := range map[string]syscall.Signal{"SIGKILL": syscall.SIGKILL, "SIGTERM": syscall.SIGTERM} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			site, job, working := filepath.Join(dir, "conf"), filepath.Join(dir, "job.py"), filepath.Join(dir, "working")
			require.NoError(t, os.WriteFile(job, []byte(endlessJob), 0o600))
			up := clusters.Command(t, "bobbin", "up", "--free-ports", "--shared-disk", "--conf-dir", site)
			up.Env = append(up.Environ(), "TMPDIR="+dir)
			ready, err := up.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, up.Start())
			_, err = bufio.NewReader(ready).ReadString('\n')
			require.NoError(t, err)

			client := clusters.Command(t, home+"/bin/spark-submit", "--master", "yarn", "--deploy-mode", "cluster", "--num-executors", "1",
				"--conf", "spark.ui.enabled=false", "--conf", "spark.yarn.jars=local:"+home+"/jars/*",
				"--conf", "spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1", "--conf", "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1", job, working)
			client.Env = append(client.Environ(), "HADOOP_CONF_DIR="+site, "SPARK_HOME="+home, "SPARK_LOCAL_IP=127.0.0.1")
			client.Stderr = t.Output()
			tree, err := proctree.Start(t.Context(), client)
			require.NoError(t, err)
			t.Cleanup(func() { _ = tree.Wait() })
			require.Eventually(t, func() bool { _, err := os.Stat(working); return err == nil }, 3*time.Minute, 100*time.Millisecond)
			require.Contains(t, strings.Join(containerProcesses(dir), "\n"), "pyspark.daemon")

			require.NoError(t, up.Process.Signal(signal))
			_ = up.Wait()
			assert.EventuallyWithT(t, func(t *assert.CollectT) { assert.Empty(t, containerProcesses(dir)) }, 5*time.Second, 10*time.Millisecond)
		})
	}
}
