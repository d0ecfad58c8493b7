package yarn_test

import (
	"context"
	"errors"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// scripted is a client of a ResourceManager that gives these answers in turn, and then repeats the last.
func scripted(t *testing.T, submits []error, reports ...any) *yarn.Client {
	submitted, reported := 0, 0
	server := ipc.NewServer(ipc.ServerConfig{Protocols: []ipc.Protocol{{
		Name: "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB",
		Methods: map[string]ipc.Method{
			"submitApplication": ipc.Handle(func(context.Context, *ipc.Call, *yarnpb.SubmitRequest) (*yarnpb.Empty, error) {
				submitted++
				return nil, submits[min(submitted, len(submits))-1]
			}),
			"getApplicationReport": ipc.Handle(func(context.Context, *ipc.Call, *yarnpb.ApplicationRequest) (*yarnpb.ApplicationResponse, error) {
				reported++
				answer := reports[min(reported, len(reports))-1]
				if err, ok := answer.(error); ok {
					return nil, err
				}
				return &yarnpb.ApplicationResponse{Report: &yarnpb.ApplicationReport{
					State: yarnpb.Value[yarnpb.ApplicationState](answer.(yarn.State)), Diagnostics: new("unknown queue: q"),
				}}, nil
			}),
		},
	}}})
	client, err := yarn.NewClient(conf.New(), yarn.WithDialer(func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go server.ServeConn(t.Context(), far)
		return near, nil
	}))
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func TestSubmitTellsRefusedFromUnknown(t *testing.T) {
	lost, absent := ipc.ErrDropReply, exception.ApplicationNotFound.Errorf("absent")
	duplicate := exception.Yarn.Errorf("Application with id application_0_0000 is already present! Cannot add a duplicate!")
	for name, c := range map[string]struct {
		client  *yarn.Client
		failure string
		unknown bool
	}{
		"accepted after a while": {client: scripted(t, []error{nil}, yarn.StateNew, yarn.StateSubmitted, yarn.StateAccepted)},
		"every reply lost":       {client: scripted(t, []error{lost}, yarn.StateAccepted)},
		"sent again too soon":    {client: scripted(t, []error{lost, duplicate}, yarn.StateAccepted)},
		"forgotten in failover":  {client: scripted(t, []error{nil}, absent, yarn.StateRunning)},
		"refused by the call":    {client: scripted(t, []error{exception.Yarn.Errorf("too big")}), failure: "too big"},
		"refused by the queue":   {client: scripted(t, []error{lost, nil}, yarn.StateFailed), failure: "to YARN : unknown queue: q"},
		"nothing answered":       {client: scripted(t, []error{lost}, lost), failure: "no reply came", unknown: true},
		"reports unanswered":     {client: scripted(t, []error{nil}, lost), failure: "getApplicationReport", unknown: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := c.client.Submit(t.Context(), yarn.Submission{})
			if c.failure == "" {
				require.NoError(t, err)
				return
			}
			assert.ErrorContains(t, err, c.failure)
			assert.Equal(t, c.unknown, errors.Is(err, yarn.ErrOutcomeUnknown))
		})
	}
}

func TestAddressErrorsNameTheKey(t *testing.T) {
	down := yarn.WithDialer(func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("refused") })
	for want, site := range map[string]map[string]string{
		"(yarn.resourcemanager.address is not set, so this is Hadoop's default) at 0.0.0.0:8032: refused": nil,

		"(yarn.resourcemanager.hostname) at rm:8032": {"yarn.resourcemanager.hostname": "rm"},
		"(yarn.resourcemanager.address) at rm:1":     {"yarn.resourcemanager.address": " rm:1\n"},
		"valid host:port authority":                  {"yarn.resourcemanager.address": "rm:port"},
		"yarn.resourcemanager.ha.rm-ids is not set":  {"yarn.resourcemanager.ha.enabled": "true"},
		"neither yarn.resourcemanager.address.a nor": {"yarn.resourcemanager.ha.enabled": "true", "yarn.resourcemanager.ha.rm-ids": "a"},
	} {
		client, err := yarn.NewClient(conf.FromMap(site), down)
		if err == nil {
			_, err = client.Submit(t.Context(), yarn.Submission{})
		}
		assert.ErrorContains(t, err, want)
		assert.NotErrorIs(t, err, yarn.ErrOutcomeUnknown)
	}
}
