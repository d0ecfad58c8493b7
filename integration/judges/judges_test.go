//go:build full

// Package judges runs outside clients and their test suites on the emulator.
package judges

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestJudgesPassAsManyTestsAsOnRealHadoop(t *testing.T) {
	for judge, onHadoop := range map[string]int{"hdfs-contract": 338, "go-hdfs": 128, "java-mapreduce": 10, "spark": 6} {
		t.Run(judge, func(t *testing.T) {
			outcome := clusters.Run(t, clusters.Command(t, "bobbin", "exec", "--", clusters.Path(t, "scripts/judges/"+judge)))

			outcome.MustSucceed(t)
			assert.Contains(t, strings.Split(outcome.Stdout, "\n"), fmt.Sprintf("%d passed, 0 failed", onHadoop))
		})
	}
}
