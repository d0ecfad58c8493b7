package yarn

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/web"
)

// restCaller answers the client protocol's calls through the ResourceManager's REST API.
type restCaller struct {
	*web.Client
	service *web.Service
}

func newRESTCaller(site *conf.Conf, identity *auth.Identity, config ipc.ClientConfig) (caller, error) {
	bases, err := WebURLs(site)
	if err != nil {
		return nil, err
	}
	client, err := web.New(site, identity, config.Dial)
	if err != nil {
		return nil, err
	}
	service := client.Service("the ResourceManager ("+web.ResourceManager().Key(site)+")", bases...)
	service.FailoverTimeout = config.FailoverTimeout
	return &restCaller{client, service}, nil
}

// WebURLs gives the web address of each ResourceManager that site names, with the scheme that its policy offers.
func WebURLs(site *conf.Conf) (bases []string, err error) {
	r := site.Reader()
	suffixes := []string{""}
	if r.Bool("yarn.resourcemanager.ha.enabled", false) {
		suffixes = convertAll(r.Strings("yarn.resourcemanager.ha.rm-ids"), func(id string) string { return "." + id })
	}
	addresses, _ := resourceManagers(site, r)
	if err := r.Err(); err != nil {
		return nil, err
	}
	for i, suffix := range suffixes {
		base, err := web.ResourceManager().URL(site, suffix, addresses[i])
		if err != nil {
			return nil, err
		}
		bases = append(bases, base)
	}
	return bases, nil
}

func (c *restCaller) Call(ctx context.Context, method string, request, response proto.Message) error {
	switch method {
	case "getNewApplication":
		return c.newApplication(ctx, response.(*yarnpb.NewApplicationResponse))
	case "submitApplication":
		return c.submit(ctx, request.(*yarnpb.SubmitRequest).Submission)
	case "getApplicationReport":
		return c.report(ctx, request.(*yarnpb.ApplicationRequest).Id, response.(*yarnpb.ApplicationResponse))
	case "getApplications":
		return c.applications(ctx, request.(*yarnpb.ApplicationsRequest), response.(*yarnpb.ApplicationsResponse))
	case "forceKillApplication":
		return c.kill(ctx, request.(*yarnpb.KillRequest), response.(*yarnpb.KillResponse))
	case "updateApplicationPriority":
		return c.setPriority(ctx, request.(*yarnpb.PriorityRequest), response.(*yarnpb.PriorityResponse))
	case "moveApplicationAcrossQueues":
		move := request.(*yarnpb.MoveRequest)
		return c.about(ctx, move.Id, "/queue", document{"queue": move.GetQueue()}, nil)
	case "getApplicationAttempts":
		return c.attempts(ctx, request.(*yarnpb.ApplicationRequest).Id, response.(*yarnpb.AttemptsResponse))
	case "getApplicationAttemptReport":
		return c.attempt(ctx, request.(*yarnpb.AttemptRequest).Id, response.(*yarnpb.AttemptResponse))
	case "getContainers":
		return c.containers(ctx, request.(*yarnpb.AttemptRequest).Id, response.(*yarnpb.ContainersResponse))
	case "getClusterNodes":
		return c.nodes(ctx, request.(*yarnpb.NodesRequest), response.(*yarnpb.NodesResponse))
	case "getClusterMetrics":
		return c.metrics(ctx, response.(*yarnpb.MetricsResponse))
	case "getQueueInfo":
		return c.queue(ctx, request.(*yarnpb.QueueRequest).GetName(), response.(*yarnpb.QueueResponse))
	}
	return exception.UnsupportedOperation.Errorf("bobbin makes the call %s only over RPC, and %s is http", method, web.TransportKey)
}

const restRoot = "/ws/v1/cluster"

// document is a JSON object to send.
type document = map[string]any

// about reads a resource of an application, or with a body changes it.
func (c *restCaller) about(ctx context.Context, id *yarnpb.ApplicationID, resource string, body document, reply any) error {
	request := web.Request{Path: restRoot + "/apps/" + applicationIDFrom(id).String() + resource}
	if body != nil {
		request.Method, request.Body = http.MethodPut, body
	}
	err := c.service.JSON(ctx, request, reply)
	if web.NotFound.Matches(err) {
		return exception.ApplicationNotFound.Errorf("Application with id '%s' doesn't exist in RM.", applicationIDFrom(id))
	}
	return err
}

func (c *restCaller) newApplication(ctx context.Context, response *yarnpb.NewApplicationResponse) error {
	var reply struct {
		ID      ApplicationID `json:"application-id"`
		Maximum struct {
			Memory int64
			VCores int32
		} `json:"maximum-resource-capability"`
	}
	err := c.service.JSON(ctx, web.Request{Method: http.MethodPost, Path: restRoot + "/apps/new-application"}, &reply)
	response.Id, response.Maximum = reply.ID.proto(), &yarnpb.Resource{MemoryMb: &reply.Maximum.Memory, Vcores: &reply.Maximum.VCores}
	return err
}

func (c *restCaller) report(ctx context.Context, id *yarnpb.ApplicationID, response *yarnpb.ApplicationResponse) error {
	var reply struct{ App restApplication }
	if err := c.about(ctx, id, "", nil, &reply); err != nil {
		return err
	}
	response.Report = reply.App.proto()
	if !reply.App.State.Ended() {
		return nil
	}
	// Whether an application that has ended ever had an attempt tells a refusal from a failure.
	var attempts yarnpb.AttemptsResponse
	err := c.attempts(ctx, id, &attempts)
	response.Report.Attempt.Number = new(int32(-1))
	for _, attempt := range attempts.Reports {
		*response.Report.Attempt.Number = max(*response.Report.Attempt.Number, attempt.Id.GetNumber())
	}
	return err
}

func commaList[T any](items []T, word func(T) string) string {
	return strings.Join(convertAll(items, word), ",")
}

// applications filters by user and queue itself, since the API takes only one of each.
func (c *restCaller) applications(ctx context.Context, filter *yarnpb.ApplicationsRequest, response *yarnpb.ApplicationsResponse) error {
	query := url.Values{
		"states":           {commaList(filter.States, func(s yarnpb.ApplicationState) string { return yarnpb.Word[string](&s) })},
		"applicationTypes": {strings.Join(filter.Types, ",")}, "applicationTags": {strings.Join(filter.Tags, ",")},
	}
	var reply struct {
		Apps struct{ App web.List[restApplication] }
	}
	err := c.service.JSON(ctx, web.Request{Path: restRoot + "/apps", Query: query}, &reply)
	for _, app := range reply.Apps.App {
		inQueue := slices.ContainsFunc(filter.Queues, func(queue string) bool { return app.Queue == queue || strings.HasSuffix(app.Queue, "."+queue) })
		if (filter.Users == nil || slices.Contains(filter.Users, app.User)) && (filter.Queues == nil || inQueue) &&
			app.Name == cmp.Or(filter.GetName(), app.Name) && (filter.Limit == nil || int64(len(response.Reports)) < filter.GetLimit()) {
			response.Reports = append(response.Reports, app.proto())
		}
	}
	return err
}

func (c *restCaller) kill(ctx context.Context, request *yarnpb.KillRequest, response *yarnpb.KillResponse) error {
	var reply struct{ State State }
	err := c.about(ctx, request.Id, "/state", document{"state": StateKilled, "diagnostics": request.GetDiagnostics()}, &reply)
	response.Completed = new(reply.State.Ended())
	return err
}

func (c *restCaller) setPriority(ctx context.Context, request *yarnpb.PriorityRequest, response *yarnpb.PriorityResponse) error {
	var reply struct{ Priority int32 }
	err := c.about(ctx, request.Id, "/priority", document{"priority": request.Priority.GetValue()}, &reply)
	response.Priority = &yarnpb.Priority{Value: &reply.Priority}
	return err
}

func (c *restCaller) attempts(ctx context.Context, id *yarnpb.ApplicationID, response *yarnpb.AttemptsResponse) error {
	var reply struct {
		AppAttempts struct {
			AppAttempt web.List[struct {
				ID                           int32
				ContainerID, AppAttemptState string
				StartTime, FinishedTime      int64
			}]
		}
	}
	err := c.about(ctx, id, "/appattempts", nil, &reply)
	for _, attempt := range reply.AppAttempts.AppAttempt {
		report := &yarnpb.AttemptReport{
			Id: &yarnpb.AttemptID{Application: id, Number: &attempt.ID}, State: yarnpb.Value[yarnpb.AttemptState](attempt.AppAttemptState),
			Host: new("N/A"), RpcPort: new(int32(-1)), Started: &attempt.StartTime, Finished: &attempt.FinishedTime,
		}
		if container, err := ParseContainerID(attempt.ContainerID); err == nil {
			report.MasterContainer = container.proto()
		}
		response.Reports = append(response.Reports, report)
	}
	return err
}

func (c *restCaller) attempt(ctx context.Context, id *yarnpb.AttemptID, response *yarnpb.AttemptResponse) error {
	var all yarnpb.AttemptsResponse
	if err := c.attempts(ctx, id.Application, &all); err != nil {
		return err
	}
	for _, response.Report = range all.Reports {
		if response.Report.Id.GetNumber() == id.GetNumber() {
			return nil
		}
	}
	return exception.Yarn.Errorf("ApplicationAttempt with id '%s' doesn't exist in RM.", attemptIDFrom(id))
}

// hostAndPort gives what a report holds for an address that is not known.
func hostAndPort(address string) (*string, *int32) {
	colon := strings.LastIndexByte(address, ':')
	port, err := strconv.ParseInt(address[colon+1:], 10, 32)
	if colon < 0 || err != nil {
		return new("N/A"), new(int32(-1))
	}
	return new(address[:colon]), new(int32(port))
}
