package submitter_test

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
)

func TestAnotherClientFindsAFinishedJob(t *testing.T) {
	f := onEmulator(t, nil)
	result, err := f.client().Run(t.Context(), f.job())
	require.NoError(t, err)

	handle, err := f.client().Job(result.Status.ID)
	require.NoError(t, err)
	counters, err := handle.Counters(t.Context())
	require.NoError(t, err)
	assert.Equal(t, result.Counters, counters)
	events, err := handle.Events(t.Context(), 1, 100)
	require.NoError(t, err)
	assert.Len(t, events, result.Status.Maps+result.Status.Reduces-1)

	handle, err = f.client().Job(mapreduce.JobID{Cluster: "1", Number: 1})
	require.NoError(t, err)
	_, err = handle.Status(t.Context())
	assert.ErrorIs(t, err, submitter.ErrUnknownJob)
}

func TestTheResourceManagerStandsInForMasterAndHistory(t *testing.T) {
	f := onEmulator(t, nil)
	f.site.Set("mapreduce.job.am-access-disabled", "true")
	f.site.Set("mapreduce.jobhistory.address", f.site.Get("yarn.resourcemanager.webapp.address"))
	result, err := f.client().Run(t.Context(), f.job())
	require.NoError(t, err)
	assert.Equal(t, mapreduce.JobSucceeded, result.Status.State)
	assert.Nil(t, result.Counters)
}

func TestWaitOutlastsAResourceManagerThatIsAway(t *testing.T) {
	f := onEmulator(t, nil)
	submitted, err := f.client().Submit(t.Context(), f.job())
	require.NoError(t, err)

	var dials atomic.Int32
	handle, err := f.client(submitter.WithDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		if dials.Add(1) <= 3 {
			return nil, errors.New("it is restarting")
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	})).Job(submitted.ID())
	require.NoError(t, err)
	result, err := handle.Wait(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 2, result.Counters.MapInputRecords())
}

func TestKillOfAFinishedJobNeedsNoHistoryServer(t *testing.T) {
	f := onEmulator(t, nil)
	result, err := f.client().Run(t.Context(), f.job())
	require.NoError(t, err)
	handle, err := f.client().Job(result.Status.ID)
	require.NoError(t, err)
	asked := f.cluster.Inject(emulator.Fault{Op: "getJobReport", Delay: time.Hour})
	require.NoError(t, handle.Kill(t.Context()))
	assert.Zero(t, asked.Fired())
}

func TestWaitEndsWhenNobodyCanKnowTheJob(t *testing.T) {
	f := onEmulator(t, nil)
	f.site.Set("yarn.resourcemanager.connect.max-wait.ms", "-1")
	handle, err := f.client(submitter.WithDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		if address == f.site.Get("mapreduce.jobhistory.address") {
			return nil, errors.New("it is down")
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	})).Job(mapreduce.JobID{Cluster: "1", Number: 1})
	require.NoError(t, err)
	_, err = handle.Wait(t.Context())
	assert.ErrorContains(t, err, "the ResourceManager does not know job_1_0001")
	assert.ErrorContains(t, err, "it is down")
}

func TestTheUsersSettingsEndTheSearchForAnActiveMaster(t *testing.T) {
	t.Parallel()
	cluster := emulator.StartT(t, emulator.Config{HA: true, Faults: []emulator.Fault{{Condition: emulator.NoActive}}})
	ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second) // less than the default
	defer cancel()
	for transport, key := range map[string]string{"rpc": "dfs.client.failover.max.attempts", "http": "dfs.http.client.failover.max.attempts"} {
		f := &fixture{T: t, site: cluster.Conf()}
		f.site.Set("bobbin.transport", transport)
		f.site.Set(key, "1")
		f.site.Set("yarn.resourcemanager.connect.max-wait.ms", "0")

		_, err := f.connect().Stat(ctx, fs.Path{Scheme: "hdfs", Authority: "bobbin:8020", Path: "/"})
		assert.ErrorContains(t, err, "no server is active")
		handle, err := f.client().Job(mapreduce.JobID{Cluster: "1", Number: 1})
		require.NoError(t, err)
		_, err = handle.Wait(ctx)
		assert.ErrorContains(t, err, "no server is active")
		assert.NoError(t, ctx.Err(), transport)
	}
}
