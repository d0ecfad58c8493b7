//go:build hadoop

package containers

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// Each cluster's logs are read by the stock client and by bobbin's, which must print the same.
func TestYarnLogsPrintsWhatTheStockClientDoes(t *testing.T) {
	t.Parallel()
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		app := submit(t, c, shell("seq 20000 ><LOG_DIR>/long; echo hello ><LOG_DIR>/stdout; sleep 300"))
		ours := func(options ...string) clusters.Outcome {
			return c.Run(t, "bobbin", append([]string{"yarn", "logs", "-applicationId", app.id.String()}, options...)...)
		}
		same := func(want string, options ...string) {
			got := ours(options...).MustSucceed(t).Stdout
			stock := c.Run(t, "yarn", append([]string{"logs", "-applicationId", app.id.String()}, options...)...).MustSucceed(t).Stdout
			assert.Contains(t, stock, want)
			assert.Equal(t, stock, got, options)
		}

		require.Eventually(t, func() bool { return strings.Contains(ours("-log_files", "stdout").Stdout, "hello") }, time.Minute, 100*time.Millisecond)
		same("LogContents:\n20000\nEnd of LogType:long.This log file belongs to a running container", "-log_files", "long", "-size", "-6")

		require.NoError(t, app.rm.Kill(t.Context(), app.id, ""))
		same("LogContents:\nhello\n\nEnd of LogType:stdout\n")
		same("AGGREGATED", "-show_container_log_info")
		same("hello", "-am", "1", "-log_files", "stdout")
	})
}
