package emulator_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/limit/limittest"
	"github.com/bobbin/bobbin/submitter"
)

func TestAControlBodyPastTheLimitIsRefused(t *testing.T) {
	limittest.Cap(t)
	c := emulator.StartT(t, emulator.Config{})
	assert.Contains(t, callControl(t, c, http.MethodPost, "clock", strings.Repeat(" ", 1<<20+1)).Error, "request body too large")
}

func TestSettingsReachThePorts(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Settings: map[string]string{"ipc.maximum.data.length": "1000"}})
	_, err := yarnClient(t, c).Queue(t.Context(), strings.Repeat("q", 1000))
	assert.ErrorContains(t, err, "longer than maximum configured RPC length 1000")
}

func TestAJobOfTooManyTasksFails(t *testing.T) {
	limittest.Cap(t)
	client, err := submitter.New(emulator.StartT(t, emulator.Config{Load: "../testdata/hdfs"}).Conf())
	require.NoError(t, err)
	defer client.Close()
	_, err = client.Run(t.Context(), &mapreduce.Job{
		Input: []string{"/logs"}, Output: "/out", Code: mapreduce.Streaming{Mapper: "cat", Reducer: "cat"},
		Settings: map[string]string{"mapreduce.job.reduces": "1000001"},
	})
	assert.ErrorContains(t, err, "limit of 1000000 tasks")
}

// FuzzWebRequests checks that each request gets an answer, which a handler that panics does not give. Only WebHDFS is
// asked for changes, since YARN would run a command.
func FuzzWebRequests(f *testing.F) {
	const webHDFS = 0
	for method, query := range []string{"op=OPEN&offset=1&length=2", "op=MKDIRS&permission=755", "op=TRUNCATE&newlength=1", "op=DELETE&recursive=true"} {
		f.Add(uint8(webHDFS), uint8(method), "/webhdfs/v1/tmp/a", query)
	}
	f.Add(uint8(1), uint8(0), "/ws/v1/cluster/apps", "states=NEW&limit=1&startedTimeBegin=0")
	f.Add(uint8(1), uint8(0), "/ws/v1/cluster/apps/application_1_0001/appattempts", "")
	f.Add(uint8(2), uint8(0), "/ws/v1/node/containers/container_1_0001_01_000001/logs/stderr", "size=-1")
	f.Add(uint8(3), uint8(0), "/ws/v1/history/mapreduce/jobs", "state=FAILED&limit=1")
	site, transport := emulator.StartT(f, emulator.Config{}).Conf(), &http.Transport{}
	f.Cleanup(transport.CloseIdleConnections)
	keys := []string{"dfs.namenode.http-address", "yarn.resourcemanager.webapp.address", "yarn.nodemanager.webapp.address", "mapreduce.jobhistory.webapp.address"}
	f.Fuzz(func(t *testing.T, server, method uint8, path, query string) {
		if server %= 4; server != webHDFS {
			method = 0
		}
		values, _ := url.ParseQuery(query)
		values.Set("user.name", conf.User())
		target := &url.URL{Scheme: "http", Host: site.Get(keys[server]), Path: "/" + strings.TrimPrefix(path, "/"), RawQuery: values.Encode()}
		response, err := transport.RoundTrip(&http.Request{Method: []string{"GET", "PUT", "POST", "DELETE"}[method%4], URL: target, Header: http.Header{}})
		require.NoError(t, err)
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
		assert.NoError(t, err)
	})
}

func FuzzParseStub(f *testing.F) {
	f.Add("flink,fails,after=2s")
	f.Fuzz(func(t *testing.T, spec string) {
		if stub, err := emulator.ParseStub(spec); err == nil {
			assert.True(t, stub.Name != "" && strings.Contains(spec, stub.Name))
		}
	})
}
