//go:build hadoop

package files_test

import (
	"testing"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestClientOnHadoop(t *testing.T) {
	cluster := clusters.Real(t)
	testClient(t, func(t *testing.T) place { return place{cluster.Files(t), cluster.TempDir(t)} })
}
