//go:build hadoop

package yarn

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/token"
)

// master is an unmanaged one, played by the test.
type master struct {
	*driver
	id         yarn.ApplicationID
	token      token.Token
	scheduler  *ipc.Client
	responseID int32
}

func (d *driver) startMaster(changes ...change) *master {
	m := &master{driver: d, id: must(d.submit(append(changes, unmanaged)...))(d)}
	var response yarnpb.ApplicationResponse
	require.Eventually(d.t, func() bool {
		return d.call("getApplicationReport", &yarnpb.ApplicationRequest{Id: wireID(m.id)}, &response) == nil && response.Report.MasterToken != nil
	}, time.Minute, 10*time.Millisecond)
	m.token = token.FromProto(response.Report.MasterToken)
	m.scheduler = m.connect(&m.token)
	return m
}

func (m *master) connect(t *token.Token) *ipc.Client {
	client := ipc.NewClient(ipc.ClientConfig{
		Addresses: []string{m.Conf.Get("yarn.resourcemanager.scheduler.address")},
		Protocol:  "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB", User: "master", Token: t,
	})
	m.t.Cleanup(func() { client.Close() })
	return client
}

func (m *master) register(trackingURL string) (*yarnpb.RegisterResponse, error) {
	var response yarnpb.RegisterResponse
	request := &yarnpb.RegisterRequest{Host: new("somehost"), RpcPort: new(int32(7)), TrackingUrl: &trackingURL}
	return &response, m.scheduler.Call(m.t.Context(), "registerApplicationMaster", request, &response)
}

func (m *master) allocate(request *yarnpb.AllocateRequest) (*yarnpb.AllocateResponse, error) {
	var response yarnpb.AllocateResponse
	if request.ResponseId == nil {
		request.ResponseId = new(m.responseID)
	}
	err := m.scheduler.Call(m.t.Context(), "allocate", request, &response)
	m.responseID = max(m.responseID, response.GetResponseId())
	return &response, err
}

// allocateUntil sends one request, then heartbeats, until an answer is the awaited one.
func (m *master) allocateUntil(request *yarnpb.AllocateRequest, awaited func(*yarnpb.AllocateResponse) bool) *yarnpb.AllocateResponse {
	for ; ; request = (&yarnpb.AllocateRequest{}) {
		if response := must(m.allocate(request))(m.driver); awaited(response) {
			return response
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func (m *master) finish(status yarnpb.FinalStatus, trackingURL string) error {
	request := &yarnpb.FinishRequest{FinalStatus: &status, Diagnostics: new("all done"), TrackingUrl: &trackingURL}
	return m.scheduler.Call(m.t.Context(), "finishApplicationMaster", request, &yarnpb.FinishResponse{})
}

func asking(resource *yarnpb.Resource, count int32) *yarnpb.AllocateRequest {
	return &yarnpb.AllocateRequest{Asks: []*yarnpb.ResourceRequest{
		{Priority: &yarnpb.Priority{Value: new(int32(3))}, Location: new("*"), Resource: resource, Containers: &count, RequestId: new(int64(42))},
	}}
}

func isRunning(r yarn.ApplicationReport) bool { return r.State == yarn.StateRunning }

func TestAMasterIsAnsweredAlike(t *testing.T) {
	t.Parallel()
	usual(t).alike(t, func(d *driver) {
		m := d.startMaster()
		_, early := m.allocate(&yarnpb.AllocateRequest{})
		d.say(early, m.finish(yarnpb.FinalStatus_FINAL_FAILED, ""))
		welcome := must(m.register(""))(d)
		_, twice := m.register("")
		d.say(welcome.GetQueue(), welcome.Maximum.GetMemoryMb(), welcome.Maximum.GetVcores(), welcome.ScheduledResources, len(welcome.ResourceTypes), twice)
		d.sayReport(d.await(m.id, isRunning))

		_, tooBig := m.allocate(asking(size(9000, 1), 1))
		_, ahead := m.allocate(&yarnpb.AllocateRequest{ResponseId: new(int32(9))})
		_, everywhere := m.allocate(&yarnpb.AllocateRequest{Blacklist: &yarnpb.Blacklist{Additions: []string{"*"}}})
		d.say(tooBig, ahead, everywhere)

		granted := m.allocateUntil(asking(size(100, 3), 1), func(r *yarnpb.AllocateResponse) bool { return len(r.Allocated) > 0 })
		c := granted.Allocated[0]
		d.say(c.Id.GetNumber(), c.Resource.GetMemoryMb(), c.Resource.GetVcores(), c.Priority.GetValue(), c.GetRequestId(), c.GetExecutionType(),
			c.Token.GetKind(), c.Token.GetService(), granted.NodeTokens[0].Token.GetKind(), granted.NodeTokens[0].Token.GetService(), granted.GetClusterNodes())
		d.say("repeated", len(must(m.allocate(&yarnpb.AllocateRequest{ResponseId: new(m.responseID - 1)}))(d).Allocated))

		release := &yarnpb.AllocateRequest{Releases: []*yarnpb.ContainerID{c.Id}}
		ended := m.allocateUntil(release, func(r *yarnpb.AllocateResponse) bool { return len(r.Completed) > 0 }).Completed[0]
		d.say(ended.GetState(), ended.GetExitStatus(), ended.GetDiagnostics())

		d.say(m.finish(yarnpb.FinalStatus_FINAL_FAILED, "history:1/job"))
		d.sayReport(d.awaitEnd(m.id))
	}, "ApplicationMasterNotRegisteredException", "is already registered", "1 1024 1 3 42", "repeated 1", "-100 Container released by application", "FINISHED FAILED")
}

func TestOnlyTheTokenOpensTheScheduler(t *testing.T) {
	t.Parallel()
	usual(t).alike(t, func(d *driver) {
		m := d.startMaster()
		forged := m.token
		forged.Password = []byte("guessed")
		for _, offered := range []*token.Token{nil, &forged} {
			m.scheduler = m.connect(offered)
			_, err := m.register("")
			d.say(err != nil)
		}
		require.NoError(t, d.rm.FailAttempt(t.Context(), yarn.AttemptID{Application: m.id, Number: 1}))
		d.sayReport(d.awaitEnd(m.id))
		m.scheduler = m.connect(&m.token)
		_, err := m.register("")
		d.say(err)
	}, "true\ntrue\n", "Unmanaged application application_ID failed due to Attempt failed by user.", "not found in AMRMTokenSecretManager")
}

func TestTheProxyLeadsToTheMaster(t *testing.T) {
	t.Parallel()
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Method, " ", r.RequestURI, " ", r.Header.Get("Cookie"))
	}))
	defer page.Close()
	usual(t).alike(t, func(d *driver) {
		m := d.startMaster()
		proxy := "/proxy/" + m.id.String()
		d.say(d.request("GET", proxy+"/", "", "").Header.Get("Location") != "")
		must(m.register(page.URL + "/ui"))(d)
		d.await(m.id, isRunning)
		for _, method := range []string{"GET", "PUT"} {
			d.say(d.request(method, proxy+"/jobs/1?full=yes", "", "").body)
		}
		d.say(d.request("POST", proxy+"/jobs", "", "").StatusCode, d.request("GET", "/proxy/"+d.newID().String(), "", "").StatusCode)
		require.NoError(t, m.finish(yarnpb.FinalStatus_FINAL_SUCCEEDED, "history:1/job"))
		d.awaitEnd(m.id)
		afterwards := d.request("GET", proxy+"/tasks", "", "")
		d.say(afterwards.StatusCode, afterwards.Header.Get("Location"))
	}, "GET /ui/jobs/1?full=yes proxy-user=dr.who", "302 http://history:1/job/tasks")
}
