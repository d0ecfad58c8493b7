//go:build hadoop && full && linux

// Package docker_test runs the images and the compose file on a Docker engine that scripts/with-docker starts.
package docker_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const flinkVersion = "1.20.3"

// TestMain starts again beside the engine, once it has all that needs the network.
func TestMain(m *testing.M) {
	if os.Getenv("BASE_IMAGE") != "" {
		os.Exit(m.Run())
	}
	script := `go list -deps -test ../testcluster >/dev/null && ../../scripts/reference/reference flink ` + flinkVersion +
		` >/dev/null && exec ../../scripts/with-docker "$@"`
	cmd := exec.Command("bash", append([]string{"-c", script, "bash"}, os.Args...)...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(t testing.TB, env []string, name string, args ...string) clusters.Outcome {
	t.Helper()
	cmd := clusters.Command(t, name, args...)
	cmd.Dir, cmd.Env = clusters.Path(t, "."), append(cmd.Env, env...)
	return clusters.Run(t, cmd)
}

func docker(t *testing.T, args ...string) string {
	t.Helper()
	return strings.TrimSpace(run(t, nil, "docker", args...).MustSucceed(t).Stdout)
}

var buildImages = sync.OnceValue(func() error {
	for _, target := range []string{"bobbin", "java"} {
		cmd := exec.Command("docker", "build", "--force-rm", "--target", target, "-t", target,
			"--build-arg", "GO_IMAGE", "--build-arg", "BASE_IMAGE", "--build-arg", "HADOOP_IMAGE", "../..")
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%w\n%s", err, out)
		}
	}
	return exec.Command("docker", "image", "prune", "-f").Run()
})

// start runs scripts/cluster, and gives the cluster and how long it took to be ready.
func start(t testing.TB, kind string, env ...string) (*clusters.Cluster, time.Duration) {
	script, state := clusters.Path(t, "scripts/cluster"), t.TempDir()
	env = append(env, "XDG_CACHE_HOME="+state)
	t.Cleanup(func() {
		stop := exec.Command(script, "stop", kind)
		stop.Env = append(os.Environ(), env...)
		clusters.Run(t, stop).MustSucceed(t)
	})
	took := run(t, env, script, "start", kind).MustSucceed(t).Took
	return &clusters.Cluster{ConfDir: filepath.Join(state, "bobbin-clusters", kind, "conf")}, took
}

func write(t *testing.T, text string) string {
	name := filepath.Join(t.TempDir(), "words")
	require.NoError(t, os.WriteFile(name, []byte(text), 0o644))
	return name
}

func assertOnlyLoopback(t *testing.T, filter string) {
	published := regexp.MustCompile(`(\S+):[\d-]+->`).FindAllStringSubmatch(docker(t, "ps", "--filter", filter, "--format", "{{.Ports}}"), -1)
	require.NotEmpty(t, published)
	for _, match := range published {
		assert.Equal(t, "127.0.0.1", match[1])
	}
}

func TestImage(t *testing.T) {
	require.NoError(t, buildImages())
	size, err := strconv.Atoi(docker(t, "image", "inspect", "--format", "{{.Size}}", "bobbin"))
	require.NoError(t, err)
	t.Logf("the image takes %d bytes", size)
	assert.Less(t, size, 40_000_000)

	cluster, took := start(t, "bobbin")
	t.Logf("the image was ready in %v", took)
	cluster.Run(t, "hadoop", "fs", "-put", write(t, "through one port\n"), "/f").MustSucceed(t)
	assert.Equal(t, "through one port\n", cluster.Run(t, "hadoop", "fs", "-cat", "/f").MustSucceed(t).Stdout)
	assertOnlyLoopback(t, "ancestor=bobbin")
	id := docker(t, "ps", "-q", "--filter", "ancestor=bobbin")
	assert.Equal(t, "1000", docker(t, "exec", id, "id", "-u"))
	assert.Equal(t, "healthy", docker(t, "inspect", "--format", "{{.State.Health.Status}}", id))
}

func TestJavaImage(t *testing.T) {
	require.NoError(t, buildImages())
	t.Parallel()
	cluster, _ := start(t, "bobbin", "BOBBIN_IMAGE=java")
	cluster.Run(t, "bobbin", "fs", "-put", write(t, "a b a\n"), "/in").MustSucceed(t)
	cluster.Run(t, "hadoop", "jar", clusters.HadoopJar(t, "mapreduce/*-examples-*.jar"), "wordcount", "/in", "/out").MustSucceed(t)
	assert.Equal(t, "a\t2\nb\t1\n", cluster.Run(t, "bobbin", "fs", "-cat", "/out/part-*").MustSucceed(t).Stdout)
}

func TestSubmissionSuiteThroughTestcontainers(t *testing.T) {
	require.NoError(t, buildImages())
	t.Parallel()
	for _, kind := range []string{"bobbin", "hadoop"} {
		t.Run(kind, func(t *testing.T) {
			env := []string{"BOBBIN_CLUSTER=" + kind}
			passed := run(t, env, "go", "test", "-count=1", "-v", "-run=TestSubmission", "./integration/testcluster").MustSucceed(t)
			assert.Contains(t, passed.Stdout, "--- PASS: TestSubmission ")
		})
	}
}

func TestTheDocumentedWorkflow(t *testing.T) {
	page, err := os.ReadFile(clusters.Path(t, "docs/docker.md"))
	require.NoError(t, err)
	workflow := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(page)
	require.NotNil(t, workflow)
	run(t, nil, "actionlint", write(t, string(workflow[1]))).MustSucceed(t)
}
