//go:build hadoop && full

package cases

import (
	"slices"
	"testing"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestStockClientOnTheEmulator(t *testing.T) {
	run(t, clusters.Emulator(t, emulator.Config{}), "hadoop", append(find(t, "fs"), onCluster(t)...))
}

func TestBobbinOnRealYARN(t *testing.T) {
	run(t, clusters.Real(t), "bobbin", onCluster(t))
}

func onCluster(t *testing.T) []string {
	return slices.DeleteFunc(find(t, "streaming"), func(dir string) bool { return !needsCluster(dir) })
}
