package resourcemanager

import (
	"math"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// applicationReport is where the owner of an unmanaged master finds its token, until that has registered.
func (rm *ResourceManager) applicationReport(s *scheduler.Scheduler, user string, request *yarnpb.ApplicationRequest) (*yarnpb.ApplicationResponse, error) {
	if request.Id == nil {
		return nil, exception.ApplicationNotFound.Errorf("Invalid application id: null")
	}
	report, err := s.Report(user, yarnwire.ReadApplicationID(request.Id))
	if err != nil {
		return nil, err
	}
	p := encodeApplication(rm.records.firstReport(report, user, rm.env.Clock.Now()))
	if report.Unmanaged && report.State == yarn.StateAccepted && report.User == user {
		p.MasterToken = rm.masterToken(report.Attempt).Proto()
	}
	return &yarnpb.ApplicationResponse{Report: p}, nil
}

func applications(s *scheduler.Scheduler, user string, request *yarnpb.ApplicationsRequest) (*yarnpb.ApplicationsResponse, error) {
	if request.Limit != nil && *request.Limit <= 0 {
		return nil, nil
	}
	filter := scheduler.Filter{
		ApplicationFilter: yarn.ApplicationFilter{
			States: words[yarn.State](request.States), Types: request.Types, Tags: request.Tags,
			Users: request.Users, Queues: request.Queues, Name: request.GetName(), Limit: request.GetLimit(),
		},
		StartedFrom: TimeBound(request.GetStartedFrom()), StartedTo: TimeBound(request.GetStartedTo()),
		FinishedFrom: TimeBound(request.GetFinishedFrom()), FinishedTo: TimeBound(request.GetFinishedTo()),
		ViewableOnly: request.GetScope() == yarnpb.Scope_SCOPE_VIEWABLE, OwnOnly: request.GetScope() == yarnpb.Scope_SCOPE_OWN,
	}
	return &yarnpb.ApplicationsResponse{Reports: convertAll(s.Applications(user, filter), encodeApplication)}, nil
}

// TimeBound reads one end of a range of times, which Hadoop leaves open with 0 or the largest long.
func TimeBound(millis int64) time.Time {
	if millis <= 0 || millis == math.MaxInt64 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}

func attemptReport(s *scheduler.Scheduler, user string, request *yarnpb.AttemptRequest) (*yarnpb.AttemptResponse, error) {
	report, err := s.Attempt(user, yarnwire.ReadAttemptID(request.Id))
	return &yarnpb.AttemptResponse{Report: encodeAttempt(report)}, err
}

func attempts(s *scheduler.Scheduler, user string, request *yarnpb.ApplicationRequest) (*yarnpb.AttemptsResponse, error) {
	details, err := s.Attempts(user, yarnwire.ReadApplicationID(request.Id))
	return &yarnpb.AttemptsResponse{
		Reports: convertAll(details, func(d scheduler.AttemptDetail) *yarnpb.AttemptReport { return encodeAttempt(d.AttemptReport) }),
	}, err
}

func containerReport(s *scheduler.Scheduler, user string, request *yarnpb.ContainerRequest) (*yarnpb.ContainerResponse, error) {
	report, err := s.Container(user, yarnwire.ReadContainerID(request.Id))
	return &yarnpb.ContainerResponse{Report: encodeContainerReport(report)}, err
}

func containers(s *scheduler.Scheduler, user string, request *yarnpb.AttemptRequest) (*yarnpb.ContainersResponse, error) {
	reports, err := s.Containers(user, yarnwire.ReadAttemptID(request.Id))
	return &yarnpb.ContainersResponse{Reports: convertAll(reports, encodeContainerReport)}, err
}

func metrics(s *scheduler.Scheduler, _ string, _ *yarnpb.Empty) (*yarnpb.MetricsResponse, error) {
	m := s.Metrics()
	return &yarnpb.MetricsResponse{Metrics: &yarnpb.ClusterMetrics{
		NodeManagers: i32(m.NodeManagers), Active: i32(m.Active), Unhealthy: i32(m.Unhealthy), Lost: i32(m.Lost),
		Decommissioning: i32(m.Decommissioning), Decommissioned: i32(m.Decommissioned), Rebooted: i32(m.Rebooted), Shutdown: i32(m.Shutdown),
	}}, nil
}

func nodes(s *scheduler.Scheduler, _ string, request *yarnpb.NodesRequest) (*yarnpb.NodesResponse, error) {
	return &yarnpb.NodesResponse{Reports: convertAll(s.Nodes(words[yarn.NodeState](request.States)...), encodeNode)}, nil
}

// queueInfo answers with no queue, and no error, for a name that is unknown.
func queueInfo(s *scheduler.Scheduler, user string, request *yarnpb.QueueRequest) (*yarnpb.QueueResponse, error) {
	detail, ok := s.Queue(request.GetName())
	if !ok {
		return nil, nil
	}
	p := encodeQueue(detail, request.GetChildren(), request.GetRecursive())
	if request.GetApplications() {
		live := yarn.ApplicationFilter{Queues: []string{detail.Path}, States: []yarn.State{yarn.StateAccepted, yarn.StateRunning}}
		p.Applications = convertAll(s.Applications(user, scheduler.Filter{ApplicationFilter: live, ViewableOnly: true}), encodeApplication)
	}
	return &yarnpb.QueueResponse{Queue: p}, nil
}

func queueACLs(s *scheduler.Scheduler, user string, _ *yarnpb.Empty) (*yarnpb.QueueACLsResponse, error) {
	return &yarnpb.QueueACLsResponse{Acls: convertAll(s.QueueACLs(user), func(acl yarn.QueueACL) *yarnpb.QueueACL {
		rights := convertAll(acl.Rights, func(right yarn.QueueRight) yarnpb.QueueRight { return *yarnpb.Value[yarnpb.QueueRight](right) })
		return &yarnpb.QueueACL{Queue: &acl.Queue, Rights: rights}
	})}, nil
}

func resourceTypeInfo(*scheduler.Scheduler, string, *yarnpb.Empty) (*yarnpb.ResourceTypesResponse, error) {
	return &yarnpb.ResourceTypesResponse{Types: resourceTypes()}, nil
}
