//go:build hadoop

// Package cases runs testdata/cases, whose expected output real Hadoop printed, with each client on each cluster.
package cases

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestBobbinOnTheEmulator(t *testing.T) {
	for _, kind := range []string{"conf", "fs", "streaming"} {
		t.Run(kind, func(t *testing.T) { run(t, clusters.Emulator(t, emulator.Config{}), "bobbin", find(t, kind)) })
	}
}

func TestBobbinOnTheLocalFramework(t *testing.T) {
	t.Setenv("BOBBIN_ON", "local")
	run(t, clusters.Emulator(t, emulator.Config{}), "bobbin", slices.DeleteFunc(find(t, "streaming"), needsCluster))
}

func TestBobbinOnRealHDFS(t *testing.T) {
	run(t, clusters.Real(t), "bobbin", find(t, "fs"))
}

func find(t *testing.T, kind string) []string {
	dirs, err := filepath.Glob(clusters.Path(t, "testdata/cases/"+kind+"/*/cmd"))
	require.NoError(t, err)
	for i, script := range dirs {
		dirs[i] = filepath.Dir(script)
	}
	return dirs
}

func needsCluster(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "on-cluster"))
	return err == nil
}

func run(t *testing.T, cluster *clusters.Cluster, client string, dirs []string) {
	outcome := cluster.Run(t, clusters.Path(t, "testdata/cases/run"), append([]string{client}, dirs...)...).MustSucceed(t)
	assert.Equal(t, fmt.Sprintf("%d passed, 0 failed\n", len(dirs)), outcome.Stdout)
}
