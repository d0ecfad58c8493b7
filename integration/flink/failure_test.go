//go:build full

package flink

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const missingClass = "Error: Could not find or load main class org.apache.flink.yarn.entrypoint."

func TestMimickedWindowsClientFailsAlike(t *testing.T) {
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		for _, run := range [][3]string{{"1.14.4", "per-job", "YarnJobClusterEntrypoint"}, {"1.20.3", "application", "YarnApplicationClusterEntryPoint"}} {
			f, dir := clusters.InstallFlink(t, run[0]), c.TempDir(t)
			args := f.Start(run[1], "--mimic-client", "windows", "-Dyarn.staging-directory="+dir.String())
			failed := clusters.Run(t, f.Bobbin(t, c, append(args, f.Jar, "counter")...))
			assert.Equal(t, 1, failed.Status)
			assert.Contains(t, failed.Stderr, missingClass+run[2])
			left, err := c.Files(t).List(t.Context(), dir.Join(".flink"))
			require.NoError(t, err)
			assert.Empty(t, left)
		}
	})
}

func TestStubShowsTheWindowsFailureOfARealFlinkWithoutJava(t *testing.T) {
	f := clusters.InstallFlink(t, "1.20.3")
	bobbin := clusters.Command(t, "bobbin").Path
	cmd := clusters.Command(t, bobbin, "exec", "--stub", "flink", "--", bobbin, "flink", "run-application", "--mimic-client", "windows", f.Jar)
	cmd.Env = []string{"FLINK_HOME=" + f.Home}
	failed := clusters.Run(t, cmd)
	assert.Equal(t, 1, failed.Status)
	assert.Contains(t, failed.Stderr, missingClass+"YarnApplicationClusterEntryPoint")
}

func TestWaitShowsWhyAnApplicationFailed(t *testing.T) {
	c, f := clusters.Real(t), clusters.InstallFlink(t, "1.20.3")
	for job, cause := range map[string]string{"throw": "main failed on purpose", "fail": "task failed on purpose"} {
		args := f.Start("application", "--wait", "-Dyarn.staging-directory="+c.TempDir(t).String())
		failed := clusters.Run(t, f.Bobbin(t, c, append(args, f.Jar, job)...))
		t.Log(failed.Stderr)
		assert.Equal(t, 1, failed.Status)
		assert.Contains(t, failed.Stderr, "Caused by: java.lang.IllegalStateException: "+cause)
	}
}
