package submitter_test

import (
	"context"
	"errors"
	"net"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
)

// overHTTP is a client that can reach only the cluster's web ports.
func (f *fixture) overHTTP() *submitter.Client {
	var open []string
	for _, key := range []string{"dfs.namenode.http-address", "dfs.datanode.http.address", "yarn.resourcemanager.webapp.address", "mapreduce.jobhistory.webapp.address"} {
		open = append(open, f.site.Get(key))
	}
	f.site.Set("bobbin.transport", "http")
	return f.client(submitter.WithDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		if !slices.Contains(open, address) {
			f.Errorf("dialled %s", address)
			return nil, errors.New("the firewall is closed")
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}))
}

func TestAJobOverHTTPAlone(t *testing.T) {
	f := onEmulator(t, nil)
	f.cluster.Inject(emulator.Fault{Op: "POST /ws/v1/cluster/apps", DropReply: true, Times: 1})
	client, job := f.overHTTP(), f.job()
	job.Files = []string{localFile(t, "a+b; c%.txt", "side")}
	handle, err := client.Submit(t.Context(), job)
	require.NoError(t, err)
	result, err := handle.Wait(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 2, result.Counters.MapInputRecords())
	assert.Equal(t, "0\twarp weft\n10\twarp\n", f.read("out/part-00000"))
	require.Len(t, f.cluster.Submissions(), 1)
	assert.Equal(t, "ada", f.cluster.Submissions()[0].User)

	reduces, err := handle.Tasks(t.Context(), mapreduce.ReduceTask)
	require.NoError(t, err)
	assert.Len(t, reduces, 1)
	_, err = handle.Events(t.Context(), 0, 1)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestRefusalAndKillOverHTTP(t *testing.T) {
	f := withNoNode(t)
	client, job := f.overHTTP(), f.job()
	job.Settings["mapreduce.job.queuename"] = "nightly"
	_, err := client.Submit(t.Context(), job)
	assert.ErrorContains(t, err, "unknown queue: nightly")

	handle, err := client.Submit(t.Context(), f.job())
	require.NoError(t, err)
	require.NoError(t, handle.Kill(t.Context()))
	status, err := handle.Status(t.Context())
	require.NoError(t, err)
	assert.Equal(t, mapreduce.JobKilled, status.State)
	assert.Empty(t, f.names(stagingArea))
}
