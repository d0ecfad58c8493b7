//go:build hadoop

// Package examples_test runs copies of the fixtures in examples/, as a user would: with bobbin on PATH and no Hadoop.
package examples_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const pytestVersion = "8.4.2"

func runInCopy(t *testing.T, example string, env []string, name string, args ...string) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(clusters.Path(t, "examples/"+example))))
	cmd := clusters.Command(t, name, args...)
	cmd.Dir = dir
	cmd.Env = append(slices.DeleteFunc(cmd.Env, func(variable string) bool { return strings.HasPrefix(variable, "HADOOP_") }), env...)
	return clusters.Run(t, cmd).MustSucceed(t).Stdout
}

func TestJUnit(t *testing.T) {
	t.Parallel()
	assert.Contains(t, runInCopy(t, "junit", nil, "mvn", "-B", "test"), "Tests run: 1, Failures: 0, Errors: 0, Skipped: 0")
}

func TestPytest(t *testing.T) {
	t.Parallel()
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	packages := filepath.Join(cache, "bobbin-tools", "pytest-"+pytestVersion)
	if _, err := os.Stat(filepath.Join(packages, "pytest")); err != nil {
		install := clusters.Command(t, "python3", "-m", "pip", "install", "-q", "--target", packages, "pytest=="+pytestVersion)
		clusters.Run(t, install).MustSucceed(t)
	}
	assert.Contains(t, runInCopy(t, "pytest", []string{"PYTHONPATH=" + packages}, "python3", "-m", "pytest"), " 2 passed")
}
