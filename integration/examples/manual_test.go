//go:build hadoop

package examples_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/manual"
)

// TestTheManualsCommands runs the blocks that need more than Go, or a build of their own.
func TestTheManualsCommands(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ page, words, want string }{
		{"docs/hdfs.md", "dfsadmin", "Live datanodes (1)"},
		{"docs/yarn.md", "curl", "ACCEPTED"},
		{"docs/windows.md", "go run", manual.Find(t, "docs/windows.md", "As Flink's client submits")},
	} {
		t.Run(c.page, func(t *testing.T) {
			t.Parallel()
			cmd := clusters.Command(t, "sh", "-ec", manual.Find(t, c.page, c.words))
			cmd.Dir = manual.Root(t)
			assert.Contains(t, clusters.Run(t, cmd).MustSucceed(t).Stdout, c.want)
		})
	}
}
