package flink_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestAReplyPastTheLimitIsRefused(t *testing.T) {
	limittest.Cap(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "67108865") }))
	defer server.Close()
	cluster, err := newDistribution(t, "1.20.3").client(t, conf.New(), nil).Connect(server.Listener.Addr().String())
	require.NoError(t, err)
	_, err = cluster.Jobs(t.Context())
	assert.ErrorContains(t, err, "larger than the limit of 64 MB")
}
