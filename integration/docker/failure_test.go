//go:build hadoop && full && linux

package docker_test

import (
	"net"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/testcluster"
)

// These tests are not parallel, so that the engine is empty around them.
func assertNothingLeft(t *testing.T) {
	t.Helper()
	assert.Empty(t, docker(t, "ps", "-aq"))
	assert.Empty(t, docker(t, "volume", "ls", "-q"))
	assert.Empty(t, docker(t, "network", "ls", "-q", "--filter", "type=custom"))
}

func TestStartNamesTheCause(t *testing.T) {
	require.NoError(t, buildImages())
	for cause, config := range map[string]testcluster.Config{
		"run the image 127.0.0.1:1/missing": {Kind: testcluster.Bobbin, Image: "127.0.0.1:1/missing"},
		"cannot set fs.defaultFS":           {Kind: testcluster.Bobbin, Settings: map[string]string{"fs.defaultFS": "hdfs://elsewhere"}},
		"deadline exceeded":                 {Kind: testcluster.Hadoop, Timeout: time.Second},
	} {
		_, err := testcluster.Start(t.Context(), config)
		assert.ErrorContains(t, err, cause)
		assertNothingLeft(t)
	}
}

func TestNoEngine(t *testing.T) {
	env := []string{"BOBBIN_CLUSTER=bobbin", "DOCKER_HOST=unix://" + t.TempDir() + "/none"}
	assert.Contains(t, run(t, env, "go", "test", "-count=1", "-run=TestSubmission", "./integration/testcluster").Stdout, "no Docker engine answers")
	failed := run(t, append(env, "XDG_CACHE_HOME="+t.TempDir()), "scripts/cluster", "start", "hadoop")
	assert.Equal(t, 1, failed.Status)
	assert.Regexp(t, "(?i)connect to the docker", failed.Stderr)
}

func TestComposeNamesTheCause(t *testing.T) {
	fails := func(cause string, env ...string) {
		failed := run(t, append(env, "XDG_CACHE_HOME="+t.TempDir()), "scripts/cluster", "start", "hadoop")
		assert.Equal(t, 1, failed.Status)
		assert.Contains(t, failed.Stderr, cause)
		assertNothingLeft(t)
	}
	fails("127.0.0.1:1", "HADOOP_IMAGE=127.0.0.1:1/missing")
	fails("hdfs: command not found", "HADOOP_IMAGE=stand-in/base")

	taken, err := net.Listen("tcp", "127.0.0.1:8020")
	require.NoError(t, err)
	defer taken.Close()
	fails("127.0.0.1:8020")
}
