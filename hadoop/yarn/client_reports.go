package yarn

import (
	"context"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// Report describes an application. See [IsNotFound].
func (c *Client) Report(ctx context.Context, id ApplicationID) (ApplicationReport, error) {
	var response yarnpb.ApplicationResponse
	if err := c.rpc.Call(ctx, "getApplicationReport", &yarnpb.ApplicationRequest{Id: id.proto()}, &response); err != nil {
		return ApplicationReport{}, err
	}
	return applicationFrom(response.Report), nil
}

// Applications lists the applications that match, in no order.
func (c *Client) Applications(ctx context.Context, filter ApplicationFilter) ([]ApplicationReport, error) {
	states, err := enumValues[yarnpb.ApplicationState](filter.States)
	if err != nil {
		return nil, err
	}
	request := &yarnpb.ApplicationsRequest{
		States: states, Types: filter.Types, Tags: lowerCase(filter.Tags), Users: filter.Users, Queues: filter.Queues,
		Name: unlessZero(filter.Name), Limit: unlessZero(filter.Limit),
	}
	var response yarnpb.ApplicationsResponse
	err = c.rpc.Call(ctx, "getApplications", request, &response)
	return convertAll(response.Reports, applicationFrom), err
}

// Attempts lists an application's attempts.
func (c *Client) Attempts(ctx context.Context, id ApplicationID) ([]AttemptReport, error) {
	var response yarnpb.AttemptsResponse
	err := c.rpc.Call(ctx, "getApplicationAttempts", &yarnpb.ApplicationRequest{Id: id.proto()}, &response)
	return convertAll(response.Reports, attemptFrom), err
}

// Attempt describes an attempt.
func (c *Client) Attempt(ctx context.Context, id AttemptID) (AttemptReport, error) {
	var response yarnpb.AttemptResponse
	err := c.rpc.Call(ctx, "getApplicationAttemptReport", &yarnpb.AttemptRequest{Id: id.proto()}, &response)
	return attemptFrom(response.Report), err
}

// Containers lists the live containers of an attempt.
func (c *Client) Containers(ctx context.Context, id AttemptID) ([]ContainerReport, error) {
	var response yarnpb.ContainersResponse
	err := c.rpc.Call(ctx, "getContainers", &yarnpb.AttemptRequest{Id: id.proto()}, &response)
	return convertAll(response.Reports, containerFrom), err
}

// Container describes a live container.
func (c *Client) Container(ctx context.Context, id ContainerID) (ContainerReport, error) {
	var response yarnpb.ContainerResponse
	err := c.rpc.Call(ctx, "getContainerReport", &yarnpb.ContainerRequest{Id: id.proto()}, &response)
	return containerFrom(response.Report), err
}

// Metrics counts the cluster's nodes.
func (c *Client) Metrics(ctx context.Context) (ClusterMetrics, error) {
	var response yarnpb.MetricsResponse
	err := c.rpc.Call(ctx, "getClusterMetrics", &yarnpb.Empty{}, &response)
	return metricsFrom(response.Metrics), err
}

// Nodes lists the nodes in the given states, or in any state if none is given.
func (c *Client) Nodes(ctx context.Context, states ...NodeState) ([]NodeReport, error) {
	values, err := enumValues[yarnpb.NodeState](states)
	if err != nil {
		return nil, err
	}
	var response yarnpb.NodesResponse
	err = c.rpc.Call(ctx, "getClusterNodes", &yarnpb.NodesRequest{States: values}, &response)
	return convertAll(response.Reports, nodeFrom), err
}

// NodeLabels lists the cluster's partitions.
func (c *Client) NodeLabels(ctx context.Context) ([]NodeLabel, error) {
	var response yarnpb.NodeLabelsResponse
	err := c.rpc.Call(ctx, "getClusterNodeLabels", &yarnpb.Empty{}, &response)
	return convertAll(response.Labels, func(l *yarnpb.NodeLabel) NodeLabel { return NodeLabel{l.GetName(), l.GetExclusive()} }), err
}

// Queue describes a queue with all the queues below it, but not their applications. It is nil if there is no such queue.
func (c *Client) Queue(ctx context.Context, name string) (*QueueInfo, error) {
	var response yarnpb.QueueResponse
	request := &yarnpb.QueueRequest{Name: &name, Children: new(true), Recursive: new(true)}
	if err := c.rpc.Call(ctx, "getQueueInfo", request, &response); err != nil || response.Queue == nil {
		return nil, err
	}
	return new(queueFrom(response.Queue)), nil
}

// QueueACLs lists what the client's user may do to each queue.
func (c *Client) QueueACLs(ctx context.Context) ([]QueueACL, error) {
	var response yarnpb.QueueACLsResponse
	err := c.rpc.Call(ctx, "getQueueUserAcls", &yarnpb.Empty{}, &response)
	return convertAll(response.Acls, func(acl *yarnpb.QueueACL) QueueACL {
		return QueueACL{acl.GetQueue(), convertAll(acl.Rights, func(r yarnpb.QueueRight) QueueRight { return yarnpb.Word[QueueRight](&r) })}
	}), err
}

func enumValues[E interface {
	~int32
	protoreflect.Enum
}, W ~string](words []W) (values []E, err error) {
	for _, word := range words {
		value := yarnpb.Value[E](word)
		if value == nil {
			return nil, exception.IllegalArgument.Errorf("unknown state %q", word)
		}
		values = append(values, *value)
	}
	return values, nil
}
