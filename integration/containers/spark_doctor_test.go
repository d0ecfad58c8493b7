//go:build hadoop && full

package containers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestDoctorCuresASparkDriverThatTheClusterCannotReach(t *testing.T) {
	home := strings.TrimSpace(clusters.Run(t, clusters.Command(t, clusters.Path(t, "scripts/reference/reference"), "spark", "4.1.2")).MustSucceed(t).Stdout)
	cluster := clusters.Emulator(t, emulator.Config{SharedDisk: true})
	job := filepath.Join(t.TempDir(), "job.py")
	require.NoError(t, os.WriteFile(job, []byte("import pyspark\nassert pyspark.SparkContext().range(4).sum() == 6\n"), 0o600))
	submit := func(options ...string) clusters.Outcome {
		cmd := cluster.Command(t, home+"/bin/spark-submit", append(append(options, "--master", "yarn", "--num-executors", "1",
			"-c", "spark.ui.enabled=false", "-c", "spark.yarn.jars=local:"+home+"/jars/*", "-c", "spark.yarn.maxAppAttempts=1",
			"-c", "spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1", "-c", "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1"), job)...)
		cmd.Env = append(cmd.Env, "SPARK_HOME="+home, "SPARK_LOCAL_IP=127.0.0.1")
		return clusters.Run(t, cmd)
	}

	require.NotZero(t, submit("-c", "spark.driver.bindAddress=127.0.0.1", "-c", "spark.driver.host=127.0.0.2").Status)
	findings := cluster.Run(t, "bobbin", "doctor", cluster.Emulator.Submissions()[0].ID.String()).Stdout
	assert.Regexp(t, `(?s)\A[^\n]*\nerror \[client-unreachable\].*--deploy-mode cluster`, findings)

	submit("--deploy-mode", "cluster").MustSucceed(t)
}
