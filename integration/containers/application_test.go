//go:build hadoop

// Package containers holds the emulator's nodes against real ones.
package containers

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// application is one whose master is a launch context of the test's, with one attempt.
type application struct {
	t  *testing.T
	rm *yarn.Client
	id yarn.ApplicationID
}

func submit(t *testing.T, c *clusters.Cluster, master yarn.LaunchContext) application {
	rm, err := yarn.NewClient(c.Conf)
	require.NoError(t, err)
	id, _, err := rm.NewApplication(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = rm.Kill(context.Background(), id, "")
		rm.Close()
	})
	_, err = rm.Submit(t.Context(), yarn.Submission{ID: id, Name: t.Name(), MaxAttempts: 1, Resource: yarn.Resource{MemoryMB: 1024, VCores: 1}, Master: master})
	require.NoError(t, err)
	return application{t, rm, id}
}

func (a application) awaitEnd() yarn.ApplicationReport {
	report, err := a.rm.Await(a.t.Context(), a.id, func(yarn.ApplicationReport) bool { return false })
	require.NoError(a.t, err)
	return report
}

func shell(command string) yarn.LaunchContext { return yarn.LaunchContext{Commands: []string{command}} }

// stage writes a file to HDFS.
func stage(t *testing.T, c *clusters.Cluster, name string, data []byte, kind yarn.ResourceType) yarn.LocalResource {
	files, path := c.Files(t), c.TempDir(t).Join(name)
	require.NoError(t, files.WriteFile(t.Context(), path, data, fs.CreateOptions{}))
	status, err := files.Stat(t.Context(), path)
	require.NoError(t, err)
	return yarn.LocalResource{
		URL: yarn.URL{Scheme: "hdfs", Path: path.Path}, Size: status.Length, Timestamp: status.ModTime.UnixMilli(),
		Type: kind, Visibility: yarn.Application, Pattern: "lib/.*",
	}
}
