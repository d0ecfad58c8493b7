package resourcemanager

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

const (
	nullPointer       exception.Class = "java.lang.NullPointerException"
	featureNotEnabled exception.Class = "org.apache.hadoop.yarn.exceptions.YARNFeatureNotEnabledException"

	// maxMillis is a hundred years. Much more would overflow.
	maxMillis = int64(100 * 365 * 24 * time.Hour / time.Millisecond)
)

// ClientProtocols are those of the ResourceManager's main port.
func (rm *ResourceManager) ClientProtocols() []ipc.Protocol {
	noProfiles := always(featureNotEnabled.Errorf("Resource profile is not enabled, please enable resource profile feature before using its functions."))
	return []ipc.Protocol{{
		Name: "org.apache.hadoop.yarn.api.ApplicationClientProtocolPB",
		Methods: map[string]ipc.Method{
			"getNewApplication":           locked(rm, newApplication),
			"submitApplication":           ipc.Handle(rm.submit),
			"forceKillApplication":        ipc.Handle(rm.kill),
			"failApplicationAttempt":      locked(rm, failAttempt),
			"moveApplicationAcrossQueues": locked(rm, move),
			"updateApplicationPriority":   locked(rm, setPriority),
			"updateApplicationTimeouts":   locked(rm, setTimeouts),
			"signalToContainer":           ipc.Handle(rm.signal),

			"getApplicationReport":        locked(rm, rm.applicationReport),
			"getApplications":             locked(rm, applications),
			"getApplicationAttemptReport": locked(rm, attemptReport),
			"getApplicationAttempts":      locked(rm, attempts),
			"getContainerReport":          locked(rm, containerReport),
			"getContainers":               locked(rm, containers),
			"getClusterMetrics":           locked(rm, metrics),
			"getClusterNodes":             locked(rm, nodes),
			"getQueueInfo":                locked(rm, queueInfo),
			"getQueueUserAcls":            locked(rm, queueACLs),
			"getResourceTypeInfo":         locked(rm, resourceTypeInfo),

			// Nodes have no labels and no attributes.
			"getClusterNodeLabels":     always(nil),
			"getNodeToLabels":          always(nil),
			"getLabelsToNodes":         always(nil),
			"getClusterNodeAttributes": always(nil),
			"getAttributesToNodes":     always(nil),
			"getNodesToAttributes":     always(nil),

			"getResourceProfiles": noProfiles,
			"getResourceProfile":  noProfiles,
		},
	}}
}

// locked makes a method of a function that needs only the scheduler and the caller's name.
func locked[Req, Resp proto.Message](
	rm *ResourceManager, handle func(s *scheduler.Scheduler, user string, request Req) (Resp, error),
) ipc.Method {
	return ipc.Handle(func(_ context.Context, call *ipc.Call, request Req) (Resp, error) {
		return Ask(rm, func(s *scheduler.Scheduler) (Resp, error) { return handle(s, call.User, request) })
	})
}

// always makes a method that answers with err, or with an empty message.
func always(err error) ipc.Method {
	return ipc.Handle(func(context.Context, *ipc.Call, *yarnpb.Empty) (*yarnpb.Empty, error) { return nil, err })
}

func newApplication(s *scheduler.Scheduler, _ string, _ *yarnpb.Empty) (*yarnpb.NewApplicationResponse, error) {
	return &yarnpb.NewApplicationResponse{Id: yarnwire.ApplicationID(s.NewApplication()), Maximum: yarnwire.Resource(s.Maximum(""))}, nil
}

func (rm *ResourceManager) submit(_ context.Context, call *ipc.Call, request *yarnpb.SubmitRequest) (*yarnpb.Empty, error) {
	p := request.Submission
	switch {
	case p.GetId() == nil:
		return nil, nullPointer.Errorf("the submission has no application id")
	case p.Master == nil:
		return nil, nullPointer.Errorf("the submission has no launch context: getAMContainerSpec() is null")
	case p.Reservation != nil:
		return nil, NoReservations()
	}
	submission := scheduler.Request{Submission: readSubmission(p), User: call.User, DefaultPriority: p.Priority == nil, HasNodeLabel: p.NodeLabel != nil}
	for _, timeout := range p.Timeouts {
		if timeout.GetSeconds() <= 0 {
			return nil, exception.Yarn.Errorf("Invalid application timeout, value=%d for type=LIFETIME", timeout.GetSeconds())
		}
		submission.Lifetime = Duration(1000 * min(timeout.GetSeconds(), maxMillis))
	}
	submission.MasterAsks = convertAll(p.MasterRequests, readAsk)
	if len(p.MasterRequests) == 0 && p.Resource != nil {
		submission.MasterAsks = []scheduler.Ask{{Location: scheduler.Anywhere, Size: submission.Resource}}
	}
	for _, ask := range submission.MasterAsks {
		if ask.Location == scheduler.Anywhere {
			submission.Resource = ask.Size
		}
	}
	return nil, rm.admit(submission, true)
}

// NoReservations is the refusal of a submission that names a reservation.
func NoReservations() error {
	return exception.UnsupportedOperation.Errorf("the emulator has no reservation system, and the submission names a reservation")
}

// Duration reads a length of time that a client sent. One that is negative means none.
func Duration(millis int64) time.Duration {
	return time.Duration(min(max(millis, 0), maxMillis)) * time.Millisecond
}

func readSubmission(p *yarnpb.Submission) yarn.Submission {
	submission := yarn.Submission{
		ID: yarnwire.ReadApplicationID(p.Id), Name: p.GetName(), Type: p.GetType(), Queue: "default", Priority: p.Priority.GetValue(), Tags: p.Tags,
		Master: yarnwire.ReadLaunchContext(p.Master), Resource: yarnwire.ReadResource(p.Resource), NodeLabel: p.GetNodeLabel(), Unmanaged: p.GetUnmanaged(),
		MaxAttempts: p.GetMaxAttempts(), KeepContainers: p.GetKeepContainers(), KeepTokens: !p.GetCancelTokens(),
		FailuresValidity: Duration(p.GetFailuresValidityMs()),
		LogAggregation:   yarnwire.ReadLogAggregation(p.LogAggregation),
	}
	if p.Queue != nil {
		submission.Queue = *p.Queue
	}
	return submission
}

func (rm *ResourceManager) kill(ctx context.Context, call *ipc.Call, request *yarnpb.KillRequest) (*yarnpb.KillResponse, error) {
	id := yarnwire.ReadApplicationID(request.Id)
	complete, err := rm.Kill(ctx, call.User, id, KillMessage(id, call.User, call.RemoteIP(), request.GetDiagnostics()))
	return &yarnpb.KillResponse{Completed: &complete}, err
}

// KillMessage is the diagnostics of an application that a client killed.
func KillMessage(id yarn.ApplicationID, user, ip, reason string) string {
	message := fmt.Sprintf("Application %s was killed by user %s", id, user)
	if ip != "" {
		message += " at " + ip
	}
	if reason = strings.TrimSpace(reason); reason != "" {
		message += " with diagnostic message: " + reason
	}
	return message
}

func failAttempt(s *scheduler.Scheduler, user string, request *yarnpb.AttemptRequest) (*yarnpb.Empty, error) {
	return nil, s.FailAttempt(user, yarnwire.ReadAttemptID(request.Id))
}

func move(s *scheduler.Scheduler, user string, request *yarnpb.MoveRequest) (*yarnpb.Empty, error) {
	return nil, s.Move(user, yarnwire.ReadApplicationID(request.Id), request.GetQueue())
}

func setPriority(s *scheduler.Scheduler, user string, request *yarnpb.PriorityRequest) (*yarnpb.PriorityResponse, error) {
	now, err := s.SetPriority(user, yarnwire.ReadApplicationID(request.Id), request.Priority.GetValue())
	return &yarnpb.PriorityResponse{Priority: priority(now)}, err
}

func setTimeouts(s *scheduler.Scheduler, user string, request *yarnpb.TimeoutsRequest) (*yarnpb.TimeoutsResponse, error) {
	if len(request.Timeouts) == 0 {
		return nil, exception.Yarn.Errorf("At least one ApplicationTimeoutType should be configured for updating timeouts.")
	}
	expiry, err := s.SetExpiry(user, yarnwire.ReadApplicationID(request.Id), request.Timeouts[0].GetExpiry())
	return &yarnpb.TimeoutsResponse{Timeouts: []*yarnpb.TimeoutUpdate{{Type: yarnpb.TimeoutType_TIMEOUT_LIFETIME.Enum(), Expiry: &expiry}}}, err
}

func (rm *ResourceManager) signal(_ context.Context, call *ipc.Call, request *yarnpb.SignalContainerRequest) (*yarnpb.Empty, error) {
	return nil, rm.Signal(call.User, yarnwire.ReadContainerID(request.Id), yarnpb.Word[string](request.Signal))
}

// Signal passes a signal, by Hadoop's name for it, to a container's node.
func (rm *ResourceManager) Signal(user string, id yarn.ContainerID, signal string) error {
	if yarnpb.Value[yarnpb.Signal](signal) == nil {
		return exception.IllegalArgument.Errorf("Invalid command: %s", signal)
	}
	return rm.Try(func(s *scheduler.Scheduler) error {
		c, err := s.ContainerToSignal(user, id)
		if err == nil {
			rm.nodes[c.Node].Signal(id, signal)
		}
		return err
	})
}
