package emulator_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/token"
)

func yarnClient(t *testing.T, c *emulator.Cluster) *yarn.Client {
	rm, err := yarn.NewClient(c.Conf())
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	return rm
}

func submitTo(t *testing.T, rm *yarn.Client, submission yarn.Submission) (yarn.ApplicationID, error) {
	var err error
	submission.ID, _, err = rm.NewApplication(t.Context())
	require.NoError(t, err)
	_, err = rm.Submit(t.Context(), submission)
	return submission.ID, err
}

func rpcClient(t *testing.T, address, protocol string, login *token.Token) *ipc.Client {
	client := ipc.NewClient(ipc.ClientConfig{Addresses: []string{address}, Protocol: "org.apache.hadoop." + protocol, User: conf.User(), Token: login})
	t.Cleanup(func() { client.Close() })
	return client
}

// registerUnmanaged returns a master's connection to the scheduler.
func registerUnmanaged(t *testing.T, c *emulator.Cluster, trackingURL string) (yarn.ApplicationID, *ipc.Client) {
	id, err := submitTo(t, yarnClient(t, c), yarn.Submission{Unmanaged: true})
	require.NoError(t, err)
	var found yarnpb.ApplicationResponse
	client := rpcClient(t, c.Conf().Get("yarn.resourcemanager.address"), "yarn.api.ApplicationClientProtocolPB", nil)
	require.NoError(t, client.Call(t.Context(), "getApplicationReport", &yarnpb.ApplicationRequest{Id: yarnwire.ApplicationID(id)}, &found))
	master := rpcClient(t, c.Conf().Get("yarn.resourcemanager.scheduler.address"), "yarn.api.ApplicationMasterProtocolPB", new(token.FromProto(found.Report.MasterToken)))
	require.NoError(t, master.Call(t.Context(), "registerApplicationMaster", &yarnpb.RegisterRequest{TrackingUrl: &trackingURL}, &yarnpb.RegisterResponse{}))
	return id, master
}

// fetch follows no redirect, and gives the status, any Location, and the body.
func fetch(t *testing.T, method, url, body string) string {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return fmt.Sprintf("%d %s%s", response.StatusCode, response.Header.Get("Location"), text)
}

func TestAMastersTokensOpenItsNode(t *testing.T) {
	t.Parallel()
	c := emulator.StartT(t, emulator.Config{})
	id, master := registerUnmanaged(t, c, "")
	var answer yarnpb.AllocateResponse
	ask := &yarnpb.ResourceRequest{Location: new("*"), Resource: yarnwire.Resource(yarn.Resource{MemoryMB: 1}), Containers: new(int32(1))}
	require.NoError(t, master.Call(t.Context(), "allocate", &yarnpb.AllocateRequest{Asks: []*yarnpb.ResourceRequest{ask}}, &answer))

	login := token.FromProto(answer.NodeTokens[0].Token)
	var started yarnpb.StartContainersResponse
	start := &yarnpb.StartContainersRequest{Containers: []*yarnpb.StartContainer{{Launch: &yarnpb.LaunchContext{}, Token: answer.Allocated[0].Token}}}
	require.NoError(t, rpcClient(t, login.Service, "yarn.api.ContainerManagementProtocolPB", &login).Call(t.Context(), "startContainers", start, &started))
	assert.Len(t, started.Succeeded, 1)

	c.Advance(time.Hour)
	report, err := yarnClient(t, c).Report(t.Context(), id)
	require.NoError(t, err)
	assert.Contains(t, report.Diagnostics, "timed out")
}

func TestNoLogsAreAwaitedOfAContainerThatNeverStarted(t *testing.T) {
	t.Parallel()
	c := emulator.StartT(t, emulator.Config{})
	id, master := registerUnmanaged(t, c, "")
	var answer yarnpb.AllocateResponse
	ask := &yarnpb.ResourceRequest{Location: new("*"), Resource: yarnwire.Resource(yarn.Resource{MemoryMB: 1}), Containers: new(int32(1))}
	require.NoError(t, master.Call(t.Context(), "allocate", &yarnpb.AllocateRequest{Asks: []*yarnpb.ResourceRequest{ask}}, &answer))
	require.Len(t, answer.Allocated, 1)

	rm := yarnClient(t, c)
	require.NoError(t, rm.Kill(t.Context(), id, ""))

	report, err := rm.Report(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, yarn.LogsSucceeded, report.LogStatus)
}

func TestApplicationsThatEndTogetherBothHaveTheirLogs(t *testing.T) {
	t.Parallel()
	slowLogRoot := emulator.Fault{Op: "setPermission", Delay: 100 * time.Millisecond, Times: 1}
	c := emulator.StartT(t, emulator.Config{Faults: []emulator.Fault{slowLogRoot}})
	rm, err := yarn.NewClient(c.Conf(), yarn.WithUser("not-the-superuser"))
	require.NoError(t, err)
	defer rm.Close()
	for range 2 {
		_, err := submitTo(t, rm, yarn.Submission{Resource: yarn.Resource{MemoryMB: 1}, Master: yarn.LaunchContext{Commands: []string{"%JAVA_HOME%"}}})
		require.NoError(t, err)
		require.Eventually(t, func() bool { return c.Faults()[0].Fired() == 1 }, time.Minute, time.Millisecond)
	}
	for _, submission := range c.Submissions() {
		var report yarn.ApplicationReport
		require.Eventually(t, func() bool {
			report, _ = rm.Report(t.Context(), submission.ID)
			return report.LogStatus == yarn.LogsSucceeded || report.LogStatus == yarn.LogsFailed
		}, time.Minute, time.Millisecond)
		assert.Equal(t, yarn.LogsSucceeded, report.LogStatus)
	}
}

func TestSubmissionsAreCopiesOfWhatArrived(t *testing.T) {
	t.Parallel()
	c := emulator.StartT(t, emulator.Config{})
	rm := yarnClient(t, c)
	sent := yarn.Submission{Name: "first", Unmanaged: true, Master: yarn.LaunchContext{Environment: map[string]string{"A": "b"}}}
	var err error
	sent.ID, err = submitTo(t, rm, sent)
	require.NoError(t, err)
	_, err = rm.Submit(t.Context(), sent)
	require.NoError(t, err)
	_, err = submitTo(t, rm, yarn.Submission{Resource: yarn.Resource{MemoryMB: 1 << 20}})
	require.Error(t, err)

	clear(c.Submissions()[0].Master.Environment)
	got := c.Submissions()
	require.Len(t, got, 2)
	assert.Equal(t, sent.Master.Environment, got[0].Master.Environment)
	assert.Equal(t, []string{"", err.Error()}, []string{got[0].Refusal, got[1].Refusal})

	require.NoError(t, c.Reset(t.Context()))
	assert.Empty(t, c.Submissions())
	_, err = rm.Report(t.Context(), sent.ID)
	assert.True(t, yarn.IsNotFound(err))
}

func TestBrokenCredentialsFailTheLaunch(t *testing.T) {
	t.Parallel()
	rm := yarnClient(t, emulator.StartT(t, emulator.Config{}))
	broken := yarn.Submission{Type: "MAPREDUCE", Resource: yarn.Resource{MemoryMB: 1}, Master: yarn.LaunchContext{Tokens: []byte("nonsense")}}
	first, err := rm.Submit(t.Context(), broken)
	require.NoError(t, err)
	second, err := rm.Report(t.Context(), first.ID)
	require.NoError(t, err)
	assert.Equal(t, []yarn.State{yarn.StateAccepted, yarn.StateAccepted}, []yarn.State{first.State, second.State}, "however soon it fails")
	third, err := rm.Report(t.Context(), first.ID)
	require.NoError(t, err)
	assert.Contains(t, third.Diagnostics, "failed 2 times due to Error launching")
}

func TestRESTSubmissionArrivesWhole(t *testing.T) {
	t.Parallel()
	c := emulator.StartT(t, emulator.Config{})
	apps := c.URL() + "/ws/v1/cluster/apps"
	assert.Equal(t, "202 "+apps+"/application_1_0001", fetch(t, "POST", apps+"?user.name=ann", `{"application-id":"application_1_1",
		"unmanaged-AM":true,"application-tags":{"tag":"a"},"am-container-spec":{"commands":{"command":["run","it"]},
		"local-resources":{"entry":[{"key":"x","value":{"resource":"hdfs://nn:1/a%20b","type":"FILE","visibility":"PUBLIC","size":2,"timestamp":"3"}}]},
		"service-data":{"entry":{"key":"shuffle","value":"_w"}},"credentials":{"secrets":{"entry":{"key":"s","value":"/w=="}}}}}`))
	got := c.Submissions()[0]
	assert.Equal(t, "ann", got.User)
	assert.Equal(t, []string{"run", "it"}, got.Master.Commands)
	assert.Equal(t, yarn.LocalResource{URL: yarn.URL{Scheme: "hdfs", Host: "nn", Port: 1, Path: "/a b"}, Size: 2, Timestamp: 3, Type: yarn.File, Visibility: yarn.Public}, got.Master.Resources["x"])
	credentials, err := token.ParseCredentials(got.Master.Tokens)
	require.NoError(t, err)
	assert.Equal(t, [][]byte{{255}, {255}}, [][]byte{got.Master.ServiceData["shuffle"], credentials.Secrets["s"]})

	assert.Contains(t, fetch(t, "GET", apps+"?applicationTags=A&states=accepted", ""), `"id":"application_1_0001"`)
	assert.Equal(t, `200 {"apps":{}}`, fetch(t, "GET", apps+"?user=bob", ""))
	assert.Equal(t, `200 {"state":"ACCEPTED"}`, fetch(t, "PUT", apps+"/application_1_0001/state", `{"state":"KILLED"}`))
	assert.Equal(t, `200 {"state":"KILLED"}`, fetch(t, "GET", apps+"/application_1_0001/state", ""))
	assert.Contains(t, fetch(t, "POST", c.URL()+"/ws/v1/cluster/reservation/submit", ""), "does not serve POST /ws/v1/cluster/reservation/submit")
}

func TestTrackingProxy(t *testing.T) {
	t.Parallel()
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			w.Header().Set("Location", "/jobs")
			w.WriteHeader(http.StatusFound)
			return
		}
		fmt.Fprint(w, r.RequestURI)
	}))
	defer page.Close()
	c := emulator.StartT(t, emulator.Config{})
	proxied := func(trackingURL string) string {
		id, _ := registerUnmanaged(t, c, trackingURL)
		return "/proxy/" + id.String()
	}
	prefix := proxied(strings.TrimPrefix(page.URL, "http://"))
	assert.Equal(t, "200 /a%2Fb?c=d", fetch(t, "GET", c.URL()+prefix+"/a%2Fb?c=d", ""))
	assert.Equal(t, "302 "+prefix+"/jobs", fetch(t, "GET", c.URL()+prefix+"/", ""))

	// The test's own page, under a name that is not this machine's.
	foreign := proxied(strings.Replace(page.URL, "127.0.0.1", "elsewhere.invalid", 1))
	assert.Contains(t, fetch(t, "GET", c.URL()+foreign+"/x", ""), "502 cannot reach the master: elsewhere.invalid is not this machine")
	assert.Contains(t, fetch(t, "GET", c.URL()+proxied(c.URL()+prefix), ""), "508 ")
	assert.Contains(t, fetch(t, "GET", c.URL()+proxied("file:///x"), ""), "is not an HTTP one")
}
