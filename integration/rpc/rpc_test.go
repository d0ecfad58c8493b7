//go:build hadoop

// Package rpc checks bobbin's RPC client and ResourceManager client on real Hadoop and on the emulator.
package rpc

import (
	"context"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/token"
)

const (
	nameNodeProtocol = "org.apache.hadoop.hdfs.protocol.ClientProtocol"
	clientProtocol   = "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB"
	masterProtocol   = "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB"
)

func dial(t *testing.T, c *clusters.Cluster, addressKey string, config ipc.ClientConfig) *ipc.Client {
	address, err := ipc.ParseAddress(c.Conf.Get(addressKey), "")
	require.NoError(t, err)
	config.Addresses, config.User = []string{address}, "ann"
	client := ipc.NewClient(config)
	t.Cleanup(func() { client.Close() })
	return client
}

func resourceManager(t *testing.T, c *clusters.Cluster, options ...yarn.Option) *yarn.Client {
	client, err := yarn.NewClient(c.Conf, append(options, yarn.WithUser("ann"))...)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func TestMistakesAreAnsweredAlike(t *testing.T) {
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		for _, mistake := range []struct {
			address string
			config  ipc.ClientConfig
			want    string
		}{
			{"fs.defaultFS", ipc.ClientConfig{Protocol: nameNodeProtocol}, "Unknown method nothing called on " + nameNodeProtocol + " protocol."},
			{"fs.defaultFS", ipc.ClientConfig{Protocol: clientProtocol}, "Unknown protocol: " + clientProtocol},
			{"fs.defaultFS", ipc.ClientConfig{Protocol: nameNodeProtocol, RealUser: "bob"}, "User: bob is not allowed to impersonate ann"},
			{"yarn.resourcemanager.scheduler.address", ipc.ClientConfig{Protocol: masterProtocol}, "SIMPLE authentication is not enabled.  Available:[TOKEN]"},
			{"yarn.resourcemanager.webapp.address", ipc.ClientConfig{Protocol: clientProtocol}, "it is a web port"},
		} {
			_, err := dial(t, c, mistake.address, mistake.config).CallRaw(t.Context(), "nothing", nil)
			assert.ErrorContains(t, err, mistake.want)
			assert.NotErrorIs(t, err, ipc.ErrOutcomeUnknown)
		}
	})
}

// lossyConn hangs up in place of delivering a reply, if lose is set, and clears it.
type lossyConn struct {
	net.Conn
	lose *atomic.Bool
}

func (c lossyConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 && c.lose.Swap(false) {
		return 0, io.EOF
	}
	return n, err
}

func lossy(lose *atomic.Bool) ipc.Dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return lossyConn{conn, lose}, err
	}
}

func TestRenameSurvivesALostReply(t *testing.T) {
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		var lose atomic.Bool
		dir, files := c.TempDir(t), c.Files(t, fs.WithDialer(lossy(&lose)))
		require.NoError(t, files.Mkdirs(t.Context(), dir.Join("a"), 0))
		lose.Store(true)
		require.NoError(t, files.Rename(t.Context(), dir.Join("a"), dir.Join("b")))
		assert.False(t, lose.Load())
	})
}

func TestMasterLogsInWithItsToken(t *testing.T) {
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		var lose atomic.Bool
		ctx, rm := t.Context(), resourceManager(t, c, yarn.WithDialer(lossy(&lose)))
		id, _, err := rm.NewApplication(ctx)
		require.NoError(t, err)
		lose.Store(true)
		report, err := rm.Submit(ctx, yarn.Submission{ID: id, Name: "unmanaged", Unmanaged: true, Tags: []string{id.String()}})
		require.NoError(t, err)
		defer func() { assert.NoError(t, rm.Kill(ctx, id, "")) }()
		assert.Equal(t, []any{"ann", "unmanaged", "YARN", yarn.StateAccepted}, []any{report.User, report.Name, report.Type, report.State})

		issued := masterToken(t, c, rm, id)
		forged := token.NewSecret().Issue(issued.Kind, issued.Identifier)
		register := func(bearer token.Token) error {
			client := dial(t, c, "yarn.resourcemanager.scheduler.address", ipc.ClientConfig{Protocol: masterProtocol, Token: &bearer})
			_, err := client.CallRaw(ctx, "registerApplicationMaster", nil)
			return err
		}
		assert.ErrorContains(t, register(forged), "DIGEST-MD5: digest response format violation. Mismatched response.")
		require.NoError(t, register(issued))

		report, err = rm.Await(ctx, id, func(r yarn.ApplicationReport) bool { return r.State == yarn.StateRunning })
		require.NoError(t, err)
		listed, err := rm.Applications(ctx, yarn.ApplicationFilter{Tags: []string{strings.ToUpper(id.String())}})
		require.NoError(t, err)
		require.Len(t, listed, 1)
		assert.Equal(t, report.Attempt, listed[0].Attempt)
	})
}

func masterToken(t *testing.T, c *clusters.Cluster, rm *yarn.Client, id yarn.ApplicationID) token.Token {
	_, err := rm.Await(t.Context(), id, func(r yarn.ApplicationReport) bool {
		attempt, err := rm.Attempt(t.Context(), r.Attempt)
		return err == nil && attempt.State == yarn.AttemptLaunched
	})
	require.NoError(t, err)
	var response yarnpb.ApplicationResponse
	request := &yarnpb.ApplicationRequest{Id: &yarnpb.ApplicationID{Number: &id.Number, ClusterTimestamp: &id.ClusterTimestamp}}
	client := dial(t, c, "yarn.resourcemanager.address", ipc.ClientConfig{Protocol: clientProtocol})
	require.NoError(t, client.Call(t.Context(), "getApplicationReport", request, &response))
	return token.FromProto(response.Report.MasterToken)
}

func TestClientReadsTheCluster(t *testing.T) {
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		ctx, rm := t.Context(), resourceManager(t, c)
		metrics, err := rm.Metrics(ctx)
		require.NoError(t, err)
		nodes, err := rm.Nodes(ctx)
		require.NoError(t, err)
		require.Len(t, nodes, metrics.Active)
		assert.Equal(t, yarn.NodeRunning, nodes[0].State)
		assert.Positive(t, nodes[0].Capability.VCores)

		root, err := rm.Queue(ctx, "root")
		require.NoError(t, err)
		assert.Equal(t, "root.default", root.Children[0].Path)
		absent, err := rm.Queue(ctx, "absent")
		require.NoError(t, err)
		assert.Nil(t, absent)
		acls, err := rm.QueueACLs(ctx)
		require.NoError(t, err)
		assert.Contains(t, acls[0].Rights, yarn.SubmitApplications)
	})
}

func TestRefusalsAreCertain(t *testing.T) {
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		ctx, rm := t.Context(), resourceManager(t, c)
		id, maximum, err := rm.NewApplication(ctx)
		require.NoError(t, err)

		_, err = rm.Submit(ctx, yarn.Submission{ID: id, Resource: yarn.Resource{MemoryMB: 2 * maximum.MemoryMB, VCores: 1}})
		assert.ErrorContains(t, err, "greater than maximum allowed allocation")
		assert.NotErrorIs(t, err, yarn.ErrOutcomeUnknown)
		_, err = rm.Report(ctx, id)
		assert.True(t, yarn.IsNotFound(err), err)

		_, err = rm.Submit(ctx, yarn.Submission{ID: id, Queue: "absent", Resource: yarn.Resource{MemoryMB: 1, VCores: 1}})
		assert.ErrorContains(t, err, "to unknown queue: absent")
		assert.True(t, exception.Yarn.Matches(err))
		assert.NotErrorIs(t, err, yarn.ErrOutcomeUnknown)
	})
}
