//go:build hadoop && linux

// Package trust checks who can use an emulator, with real processes and a second OS user.
package trust

import (
	"bufio"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// asNobody needs root, or sudo without a password.
func asNobody(t *testing.T, command ...string) clusters.Outcome {
	command = append([]string{"runuser", "-u", "nobody", "--"}, command...)
	if os.Geteuid() != 0 {
		command = append([]string{"sudo", "-n"}, command...)
	}
	return clusters.Run(t, clusters.Command(t, command[0], command[1:]...))
}

func TestAnotherOSUserIsRefused(t *testing.T) {
	cluster := clusters.Emulator(t, emulator.Config{})
	curl := func(url string) []string {
		return []string{"curl", "-fsS", "--noproxy", "*", url + "/ws/v1/cluster/info"}
	}

	cluster.Run(t, "curl", curl(cluster.URL())[1:]...).MustSucceed(t)
	asNobody(t, curl(clusters.Real(t).URL())...).MustSucceed(t)

	refused := asNobody(t, curl(cluster.URL())...)
	assert.NotZero(t, refused.Status)
	assert.Regexp(t, "Empty reply|reset by peer", refused.Stderr)
	assert.Contains(t, asNobody(t, "ls", cluster.ConfDir).Stderr, "Permission denied")
}

func TestAnotherOSUserIsRefusedOnEachPort(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer log.Close()
	site := emulator.StartT(t, emulator.Config{Log: slog.New(slog.NewTextHandler(log, nil))}).Conf()

	for _, key := range []string{
		"dfs.namenode.rpc-address", "dfs.namenode.http-address", "dfs.datanode.address", "dfs.datanode.http.address",
		"yarn.resourcemanager.address", "yarn.resourcemanager.scheduler.address", "yarn.nodemanager.webapp.address",
		"mapreduce.jobhistory.address",
	} {
		_, port, err := net.SplitHostPort(site.Get(key))
		require.NoError(t, err, key)
		assert.Regexp(t, "Empty reply|reset by peer", asNobody(t, "curl", "-sS", "--noproxy", "*", site.Get(key)).Stderr, key)
		logged, err := os.ReadFile(log.Name())
		require.NoError(t, err)
		assert.Regexp(t, "port="+port+" .*it comes from OS user", string(logged), key)
	}
}

func TestTheNextEmulatorRemovesTheFilesOfAKilledOne(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	up := clusters.Command(t, "bobbin", "up", "--free-ports")
	stdout, err := up.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, up.Start())
	require.True(t, bufio.NewScanner(stdout).Scan())
	require.NoError(t, up.Process.Kill())
	require.Error(t, up.Wait())
	left := func() []string {
		names, err := filepath.Glob(filepath.Join(temp, "*"))
		require.NoError(t, err)
		return names
	}
	require.Len(t, left(), 1)

	clusters.Run(t, clusters.Command(t, "bobbin", "exec", "--", "true")).MustSucceed(t)

	assert.Empty(t, left())
}
