package nodemanager

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/shuffle"
	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/token"
)

// protocolName is the one by which masters call a node.
const protocolName = "org.apache.hadoop.yarn.api.ContainerManagementProtocolPB"

const invalidAuxService exception.Class = "org.apache.hadoop.yarn.exceptions.InvalidAuxServiceException"

// Protocols are those of the node's RPC port.
func (n *NodeManager) Protocols() []ipc.Protocol {
	return []ipc.Protocol{{
		Name: protocolName, Tokens: n.verifyNodeToken, TokenOnly: true,
		Methods: map[string]ipc.Method{
			"startContainers":         ipc.Handle(n.startContainers),
			"stopContainers":          ipc.Handle(n.stopContainers),
			"getContainerStatuses":    ipc.Handle(n.getContainerStatuses),
			"getLocalizationStatuses": ipc.Handle(n.getLocalizationStatuses),
		},
	}}
}

func (n *NodeManager) verifyNodeToken(identifier []byte) (user string, password []byte, err error) {
	var id yarnpb.NodeTokenID
	if err := proto.Unmarshal(identifier, &id); err != nil || id.GetNode() == nil {
		return "", nil, exception.InvalidToken.Errorf("Invalid NMToken")
	}
	attempt := yarnwire.ReadAttemptID(id.GetAttempt())
	if found := (env.Address{Host: id.GetNode().GetHost(), Port: int(id.GetNode().GetPort())}).String(); found != n.id() {
		return "", nil, exception.InvalidToken.Errorf(
			"Given NMToken for application : %s is not valid for current node manager.expected : %s found : %s", attempt, n.id(), found)
	}
	secret, _ := n.rm.Secrets()
	return attempt.String(), secret.Password(identifier), nil
}

// caller is the attempt whose NM token the connection logged in with.
func caller(call *ipc.Call) yarn.AttemptID {
	attempt, _ := yarn.ParseAttemptID(call.User)
	return attempt
}

// services gives what each auxiliary service tells masters about itself.
func (n *NodeManager) services() map[string][]byte {
	if !slices.Contains(n.settings.auxServices, shuffle.ServiceName) {
		return nil
	}
	return map[string][]byte{shuffle.ServiceName: binary.BigEndian.AppendUint32(nil, uint32(n.address(env.Shuffle).Port))}
}

func failure(id *yarnpb.ContainerID, err error) *yarnpb.ContainerFailure {
	thrown := exception.From(err)
	if thrown.Class == exception.IO {
		thrown.Class = exception.Yarn
	}
	return &yarnpb.ContainerFailure{Id: id, Exception: &yarnpb.Exception{
		Class: new(string(thrown.Class)), Message: &thrown.Message, Trace: new(thrown.Java()),
	}}
}

func (n *NodeManager) startContainers(_ context.Context, call *ipc.Call, request *yarnpb.StartContainersRequest) (*yarnpb.StartContainersResponse, error) {
	response := &yarnpb.StartContainersResponse{}
	for name, data := range n.services() {
		response.Services = append(response.Services, &yarnpb.BytesEntry{Key: &name, Value: data})
	}
	for _, start := range request.GetContainers() {
		grant, err := n.verifyContainerToken(token.FromProto(start.GetToken()))
		if err != nil {
			return nil, err
		}
		if err := n.startGranted(caller(call), grant, start.GetLaunch()); err != nil {
			response.Failed = append(response.Failed, failure(grant.GetId(), err))
		} else {
			response.Succeeded = append(response.Succeeded, grant.GetId())
		}
	}
	return response, nil
}

func (n *NodeManager) verifyContainerToken(t token.Token) (*yarnpb.ContainerTokenID, error) {
	grant := &yarnpb.ContainerTokenID{}
	if _, secret := n.rm.Secrets(); !secret.Issued(t) || proto.Unmarshal(t.Identifier, grant) != nil || grant.GetNode() != n.id() {
		return nil, exception.InvalidToken.Errorf("Invalid container token used for starting container on : %s", n.id())
	}
	return grant, nil
}

func (n *NodeManager) startGranted(master yarn.AttemptID, grant *yarnpb.ContainerTokenID, context *yarnpb.LaunchContext) error {
	order := env.Container{
		ID: yarnwire.ReadContainerID(grant.GetId()), User: grant.GetUser(),
		Resource: yarnwire.ReadResource(grant.GetResource()), Launch: yarnwire.ReadLaunchContext(context),
		LogAggregation: yarnwire.ReadLogAggregation(grant.GetLogAggregation()),
	}
	const unauthorized = "Unauthorized request to start container.\n"
	switch now := n.env.Clock.Now().UnixMilli(); {
	case master.Application != order.ID.Attempt.Application:
		return fmt.Errorf(unauthorized+"NMToken for application attempt : %s was used for starting container with container token "+
			"issued for application attempt : %s", master, order.ID.Attempt)
	case grant.GetExpires() < now:
		return fmt.Errorf(unauthorized+"This token is expired. current time is %d found %d", now, grant.GetExpires())
	case context.GetRetry().GetPolicy() != yarnpb.RetryPolicy_POLICY_NEVER_RETRY:
		return exception.UnsupportedOperation.Errorf("bobbin does not relaunch containers: leave out the ContainerRetryContext")
	}
	if err := n.checkLaunch(order.Launch); err != nil {
		return err
	}
	return n.start(order, false)
}

// checkLaunch is what a node asks of a launch context before it takes the container.
func (n *NodeManager) checkLaunch(launch yarn.LaunchContext) error {
	services := n.services()
	for _, name := range slices.Sorted(maps.Keys(launch.ServiceData)) {
		if services[name] == nil {
			return invalidAuxService.Errorf("The auxService:%s does not exist", name)
		}
	}
	for name, resource := range launch.Resources {
		switch {
		case resource.URL == yarn.URL{}:
			return exception.Yarn.Errorf("Null resource URL for local resource %s", name)
		case resource.Type == "":
			return exception.Yarn.Errorf("Null resource type for local resource %s", name)
		case resource.Visibility == "":
			return exception.Yarn.Errorf("Null resource visibility for local resource %s", name)
		}
	}
	return nil
}

// eachOwn visits, under the lock, the containers that the caller may ask about, and gives a failure for each other.
func (n *NodeManager) eachOwn(call *ipc.Call, ids *yarnpb.ContainerIDs, verb string, visit func(*container)) (failed []*yarnpb.ContainerFailure) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, encoded := range ids.GetIds() {
		id := yarnwire.ReadContainerID(encoded)
		switch c := n.container(id); {
		case caller(call).Application != id.Attempt.Application:
			failed = append(failed, failure(encoded, fmt.Errorf("%s attempted to %s non-application container : %s", call.User, verb, id)))
		case c == nil:
			failed = append(failed, failure(encoded, fmt.Errorf("Container %s is not handled by this NodeManager", id)))
		default:
			visit(c)
		}
	}
	return failed
}

func (n *NodeManager) stopContainers(_ context.Context, call *ipc.Call, ids *yarnpb.ContainerIDs) (*yarnpb.StopContainersResponse, error) {
	response := &yarnpb.StopContainersResponse{}
	response.Failed = n.eachOwn(call, ids, "stop", func(c *container) {
		c.cancel(&stopOrder{yarn.ExitKilledByMaster, "Container killed by the ApplicationMaster."})
		response.Succeeded = append(response.Succeeded, yarnwire.ContainerID(c.ID))
	})
	return response, nil
}

func (n *NodeManager) getContainerStatuses(_ context.Context, call *ipc.Call, ids *yarnpb.ContainerIDs) (*yarnpb.ContainerStatusesResponse, error) {
	response := &yarnpb.ContainerStatusesResponse{}
	response.Failed = n.eachOwn(call, ids, "get status for", func(c *container) {
		state, subState := yarnpb.ContainerState_CONTAINER_RUNNING, yarnpb.ContainerSubState_SUB_SCHEDULED
		if c.ended {
			state, subState = yarnpb.ContainerState_CONTAINER_COMPLETE, yarnpb.ContainerSubState_SUB_DONE
		} else if c.launched {
			subState = yarnpb.ContainerSubState_SUB_RUNNING
		}
		response.Statuses = append(response.Statuses, &yarnpb.ContainerStatus{
			Id: yarnwire.ContainerID(c.ID), State: &state, SubState: &subState, ExitStatus: new(int32(c.exitStatus)),
			Diagnostics: new(c.diagnostics.String()), Resource: yarnwire.Resource(c.Resource),
			ExecutionType: yarnpb.ExecutionType_EXECUTION_GUARANTEED.Enum(),
		})
	})
	return response, nil
}

func (n *NodeManager) getLocalizationStatuses(_ context.Context, call *ipc.Call, ids *yarnpb.ContainerIDs) (*yarnpb.LocalizationsResponse, error) {
	response := &yarnpb.LocalizationsResponse{}
	response.Failed = n.eachOwn(call, ids, "get status for", func(c *container) {
		state := yarnpb.LocalizationState_LOCALIZATION_PENDING
		if c.launched {
			state = yarnpb.LocalizationState_LOCALIZATION_COMPLETED
		}
		all := &yarnpb.ContainerLocalizations{Id: yarnwire.ContainerID(c.ID)}
		for _, name := range slices.Sorted(maps.Keys(c.Launch.Resources)) {
			all.Localizations = append(all.Localizations, &yarnpb.Localization{Name: &name, State: &state})
		}
		response.Containers = append(response.Containers, all)
	})
	return response, nil
}
