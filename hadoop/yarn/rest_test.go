package yarn_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

func must[T any](t *testing.T) func(T, error) T {
	return func(value T, err error) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}

func TestRESTTellsWhatRPCTells(t *testing.T) {
	cluster := emulator.StartT(t, emulator.Config{Settings: map[string]string{"yarn.cluster.max-application-priority": "9"}})
	site, ctx := cluster.Conf(), t.Context()
	overRPC := must[*yarn.Client](t)(yarn.NewClient(site))
	defer overRPC.Close()
	site.Set("bobbin.transport", "http")
	overHTTP := must[*yarn.Client](t)(yarn.NewClient(site))
	defer overHTTP.Close()

	assert.Equal(t, must[yarn.ClusterMetrics](t)(overRPC.Metrics(ctx)), must[yarn.ClusterMetrics](t)(overHTTP.Metrics(ctx)))
	nodes := must[[]yarn.NodeReport](t)
	want, got := nodes(overRPC.Nodes(ctx))[0], nodes(overHTTP.Nodes(ctx, yarn.NodeRunning))[0]
	assert.Equal(t, []any{want.ID, want.Capability, want.State}, []any{got.ID, got.Capability, got.State})
	assert.Equal(t, "root.default", must[*yarn.QueueInfo](t)(overHTTP.Queue(ctx, "root")).Children[0].Path)

	id, maximum, err := overHTTP.NewApplication(ctx)
	require.NoError(t, err)
	assert.Equal(t, want.Capability.MemoryMB, maximum.MemoryMB)
	_, err = overHTTP.Report(ctx, id)
	assert.True(t, yarn.IsNotFound(err))

	sent := yarn.Submission{
		ID: id, Name: "n", Type: "T", Queue: "default", Priority: 2, Tags: []string{"a"}, Unmanaged: true, MaxAttempts: 1, KeepTokens: true,
		Resource: yarn.Resource{MemoryMB: 512, VCores: 1},
		Master: yarn.LaunchContext{
			Commands: []string{"a", "b"}, Environment: map[string]string{"A": "<CPS>"}, ACLs: map[yarn.Access]string{yarn.ViewApp: " "},
			Resources: map[string]yarn.LocalResource{"r": {
				URL: yarn.URL{Scheme: "hdfs", Host: "nn", Port: 1, Path: "/a b#c"}, Size: 2, Timestamp: 3, Type: yarn.Archive, Visibility: yarn.Private,
			}},
		},
	}
	must[yarn.ApplicationReport](t)(overHTTP.Submit(ctx, sent))
	arrived := cluster.Submissions()[0].Submission
	arrived.Master.Tokens, arrived.Master.ServiceData = nil, nil
	assert.Equal(t, sent, arrived)

	assert.EqualValues(t, 3, must[int32](t)(overHTTP.SetPriority(ctx, id, 3)))
	require.NoError(t, overHTTP.Kill(ctx, id, "enough"))
	report := must[yarn.ApplicationReport](t)
	viaRPC, viaHTTP := report(overRPC.Report(ctx, id)), report(overHTTP.Report(ctx, id))
	assert.Equal(t, []any{viaRPC.State, viaRPC.Attempt, viaRPC.Diagnostics, viaRPC.Tags}, []any{viaHTTP.State, viaHTTP.Attempt, viaHTTP.Diagnostics, viaHTTP.Tags})
	list := must[[]yarn.ApplicationReport](t)
	assert.Len(t, list(overHTTP.Applications(ctx, yarn.ApplicationFilter{Queues: []string{"default"}, Types: []string{"T"}})), 1)
	assert.Empty(t, list(overHTTP.Applications(ctx, yarn.ApplicationFilter{Users: []string{"nobody"}})))

	assert.ErrorIs(t, overHTTP.FailAttempt(ctx, viaRPC.Attempt), errors.ErrUnsupported)
}
