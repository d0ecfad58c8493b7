//go:build full

// Package flink checks `bobbin flink` beside Flink's own client, with real Flink on real YARN and on the emulator.
package flink

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// combinations are the versions and modes that every client must manage.
func combinations() [][2]string {
	return [][2]string{{"1.14.4", "per-job"}, {"1.14.4", "application"}, {"1.20.3", "application"}, {"1.20.3", "session"}, {"2.2.1", "application"}}
}

// application finds the application that a client named, and kills it after the test.
func application(t *testing.T, c *clusters.Cluster, o clusters.Outcome) yarn.ApplicationID {
	t.Helper()
	id, err := yarn.ParseApplicationID(regexp.MustCompile(`application_\d+_\d+`).FindString(o.Stdout + o.Stderr))
	require.NoError(t, err, "%s\n%s", o.Stdout, o.Stderr)
	rm := resourceManager(t, c)
	t.Cleanup(func() { require.NoError(t, rm.Kill(context.Background(), id, "")) })
	return id
}

func resourceManager(t *testing.T, c *clusters.Cluster) *yarn.Client {
	rm, err := yarn.NewClient(c.Conf)
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	return rm
}

func TestWordCount(t *testing.T) {
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		clients := []string{"bobbin"}
		if c.Emulator != nil {
			clients = append(clients, "stock")
		}
		for _, client := range clients {
			for _, combination := range combinations() {
				args := append([]string{client}, combination[:]...)
				t.Run(strings.Join(args, "-"), func(t *testing.T) {
					c.Run(t, clusters.Path(t, "scripts/flink/run"), args...).MustSucceed(t)
				})
			}
		}
	})
}

func TestCheckedInExecutorIsCompiledFromItsSource(t *testing.T) {
	dir := t.TempDir()
	clusters.Run(t, clusters.Command(t, clusters.Path(t, "submitter/flink/perjob/build"), dir)).MustSucceed(t)
	disassembled := func(dir string) string {
		return clusters.Run(t, clusters.Command(t, "javap", "-p", "-c", "-cp", dir, "PerJobExecutor")).MustSucceed(t).Stdout
	}
	require.Equal(t, disassembled(dir), disassembled(clusters.Path(t, "submitter/flink/perjob")), "run go generate ./submitter/flink")
}
