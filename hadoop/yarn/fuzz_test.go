package yarn_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// FuzzRESTReplies checks that no reply makes the client crash.
func FuzzRESTReplies(f *testing.F) {
	f.Add(`{"app":{"id":"application_1_0001","state":"RUNNING"},"apps":{"app":[{"id":"application_1_0001"},null]},"nodes":{"node":{"id":"a:1"}}}`)
	f.Add(`{"scheduler":{"schedulerInfo":{"type":"capacityScheduler","queueName":"root","queues":{"queue":[{"queueName":"a"},null]}}}}`)
	f.Add(`{"appAttempts":{"appAttempt":[{"id":1},null]},"container":[{"containerId":"container_1_0001_01_000001","allocatedMB":"1"},null]}`)
	var reply atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, reply.Load().(string)) }))
	defer server.Close()
	client, err := yarn.NewClient(conf.FromMap(map[string]string{
		"bobbin.transport": "http", "yarn.resourcemanager.webapp.address": server.Listener.Addr().String(),
	}))
	require.NoError(f, err)
	defer client.Close()
	f.Fuzz(func(t *testing.T, text string) {
		reply.Store(text)
		_, _ = client.Report(t.Context(), yarn.ApplicationID{})
		_, _ = client.Applications(t.Context(), yarn.ApplicationFilter{})
		_, _ = client.Attempts(t.Context(), yarn.ApplicationID{})
		_, _ = client.Containers(t.Context(), yarn.AttemptID{})
		_, _ = client.Nodes(t.Context())
		_, _ = client.Queue(t.Context(), "a")
	})
}
