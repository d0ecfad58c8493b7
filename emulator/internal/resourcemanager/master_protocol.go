package resourcemanager

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// SchedulerProtocols are those of the scheduler's port, where masters call.
func (rm *ResourceManager) SchedulerProtocols() []ipc.Protocol {
	return []ipc.Protocol{{
		Name:      "org.apache.hadoop.yarn.api.ApplicationMasterProtocolPB",
		Tokens:    rm.verifyMasterToken,
		TokenOnly: true,
		Methods: map[string]ipc.Method{
			"registerApplicationMaster": asMaster(rm.register),
			"allocate":                  asMaster(rm.allocate),
			"finishApplicationMaster":   asMaster(rm.finish),
		},
	}}
}

// asMaster gives a handler the attempt that the caller's token names.
func asMaster[Req, Resp proto.Message](handle func(yarn.AttemptID, Req) (Resp, error)) ipc.Method {
	return ipc.Handle(func(_ context.Context, call *ipc.Call, request Req) (none Resp, err error) {
		id, err := readMasterToken(call.TokenIdentifier)
		if err != nil {
			return none, err
		}
		return handle(id, request)
	})
}

func (rm *ResourceManager) register(id yarn.AttemptID, request *yarnpb.RegisterRequest) (*yarnpb.RegisterResponse, error) {
	if len(request.PlacementConstraints) > 0 {
		return nil, exception.Yarn.Errorf("Found non empty placement constraints map in RegisterApplicationMasterRequest: the emulator has no placement constraints")
	}
	var user string
	welcome, err := Ask(rm, func(s *scheduler.Scheduler) (scheduler.Welcome, error) {
		user, _ = s.MasterUser(id)
		return s.Register(id, scheduler.Registration{Host: request.GetHost(), Port: int(request.GetRpcPort()), TrackingURL: request.GetTrackingUrl()})
	})
	if err != nil {
		return nil, err
	}
	response := &yarnpb.RegisterResponse{
		Maximum: yarnwire.Resource(welcome.Maximum), Acls: yarnwire.ACLs(welcome.ACLs), Queue: &welcome.Queue,
		PreviousContainers: convertAll(welcome.Inherited, rm.encodeContainer), PreviousNodeTokens: rm.nodeTokens(id, user, welcome.NewNodes),
		ScheduledResources: []yarnpb.ScheduledResource{yarnpb.ScheduledResource_SCHEDULED_MEMORY}, ResourceTypes: resourceTypes(),
	}
	if welcome.CountsCores {
		response.ScheduledResources = append(response.ScheduledResources, yarnpb.ScheduledResource_SCHEDULED_CPU)
	}
	return response, nil
}

func (rm *ResourceManager) allocate(id yarn.AttemptID, request *yarnpb.AllocateRequest) (*yarnpb.AllocateResponse, error) {
	if len(request.SchedulingRequests) > 0 {
		return nil, exception.Yarn.Errorf("Found non empty SchedulingRequest of AllocateRequest for application=%s: the emulator has no placement constraints", id)
	}
	if len(request.ContainerUpdates) > 0 {
		return nil, exception.UnsupportedOperation.Errorf("the emulator cannot resize or promote a container (UpdateContainerRequest)")
	}
	beat := scheduler.Heartbeat{
		ResponseID: request.GetResponseId(), Progress: request.GetProgress(), TrackingURL: request.GetTrackingUrl(),
		Asks: convertAll(request.Asks, readAsk), Releases: convertAll(request.Releases, yarnwire.ReadContainerID),
		Blacklist: request.Blacklist.GetAdditions(), Unblacklist: request.Blacklist.GetRemovals(),
	}
	var user string
	answer, err := Ask(rm, func(s *scheduler.Scheduler) (scheduler.Allocation, error) {
		user, _ = s.MasterUser(id)
		return s.Allocate(id, beat)
	})
	if err != nil {
		return nil, err
	}
	return &yarnpb.AllocateResponse{
		ResponseId: &answer.ResponseID, Allocated: convertAll(answer.Granted, rm.encodeContainer), NodeTokens: rm.nodeTokens(id, user, answer.NewNodes),
		Completed: convertAll(answer.Ended, encodeCompletion), UpdatedNodes: convertAll(answer.ChangedNodes, encodeChangedNode),
		Headroom: yarnwire.Resource(answer.Headroom), ClusterNodes: new(int32(answer.ClusterNodes)), Priority: priority(answer.Priority),
	}, nil
}

// finish answers the first call with true, where Hadoop has to save the state first and makes the master ask again.
func (rm *ResourceManager) finish(id yarn.AttemptID, request *yarnpb.FinishRequest) (*yarnpb.FinishResponse, error) {
	err := rm.Attempt(id).Finish(yarnpb.Word[yarn.FinalStatus](request.FinalStatus), request.GetDiagnostics(), request.GetTrackingUrl())
	return &yarnpb.FinishResponse{Unregistered: new(true)}, err
}

func readAsk(p *yarnpb.ResourceRequest) scheduler.Ask {
	return scheduler.Ask{
		Priority: p.Priority.GetValue(), RequestID: p.GetRequestId(), Location: p.GetLocation(),
		Size: yarnwire.ReadResource(p.Resource), Count: int(p.GetContainers()), Strict: !p.GetRelaxLocality(), Label: p.GetNodeLabel(),
	}
}

func encodeCompletion(c scheduler.Completion) *yarnpb.ContainerStatus {
	return &yarnpb.ContainerStatus{
		Id: yarnwire.ContainerID(c.ID), State: yarnpb.ContainerState_CONTAINER_COMPLETE.Enum(), SubState: yarnpb.ContainerSubState_SUB_DONE.Enum(),
		ExitStatus: new(int32(c.ExitStatus)), Diagnostics: &c.Diagnostics, Resource: yarnwire.Resource(c.Size), ExecutionType: guaranteed(),
	}
}

func encodeChangedNode(report yarn.NodeReport) *yarnpb.NodeReport {
	p := encodeNode(report)
	p.Update = yarnpb.NodeUpdate_UPDATE_NODE_UNUSABLE.Enum()
	if report.State == yarn.NodeRunning {
		p.Update = yarnpb.NodeUpdate_UPDATE_NODE_USABLE.Enum()
	}
	return p
}
