package yarn

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/web"
)

type restApplication struct {
	ID                                                           ApplicationID
	State                                                        State
	User, Name, Queue, FinalStatus, Diagnostics, TrackingURL     string
	ApplicationType, ApplicationTags, LogAggregationStatus       string
	AMRPCAddress, AMContainerLogs                                string
	AppNodeLabelExpression, AMNodeLabelExpression                string
	Progress, QueueUsagePercentage, ClusterUsagePercentage       float32
	StartedTime, LaunchTime, FinishedTime                        int64
	AllocatedMB, ReservedMB, MemorySeconds, VCoreSeconds         int64
	AllocatedVCores, ReservedVCores, RunningContainers, Priority int32
	UnmanagedApplication                                         bool
}

func (a restApplication) proto() *yarnpb.ApplicationReport {
	report := &yarnpb.ApplicationReport{
		Id: a.ID.proto(), Attempt: AttemptID{a.ID, a.attemptNumber()}.proto(), User: &a.User, Name: &a.Name, Queue: &a.Queue, Type: &a.ApplicationType,
		Tags: strings.FieldsFunc(a.ApplicationTags, func(r rune) bool { return r == ',' }), Priority: &yarnpb.Priority{Value: &a.Priority},
		State: yarnpb.Value[yarnpb.ApplicationState](a.State), FinalStatus: yarnpb.Value[yarnpb.FinalStatus](a.FinalStatus),
		Progress: new(a.Progress / 100), Diagnostics: &a.Diagnostics, TrackingUrl: new(cmp.Or(a.TrackingURL, "N/A")), Unmanaged: &a.UnmanagedApplication,
		Submitted: &a.StartedTime, Started: &a.StartedTime, Launched: &a.LaunchTime, Finished: &a.FinishedTime,
		LogStatus: yarnpb.Value[yarnpb.LogStatus](a.LogAggregationStatus), NodeLabel: &a.AppNodeLabelExpression, MasterNodeLabel: &a.AMNodeLabelExpression,
		Usage: &yarnpb.Usage{
			Containers: &a.RunningContainers, MemorySeconds: &a.MemorySeconds, VcoreSeconds: &a.VCoreSeconds,
			Used: restResource(a.AllocatedMB, a.AllocatedVCores), Reserved: restResource(a.ReservedMB, a.ReservedVCores), Needed: restResource(-1, -1),
			QueuePercent: &a.QueueUsagePercentage, ClusterPercent: &a.ClusterUsagePercentage,
		},
	}
	report.Host, report.RpcPort = hostAndPort(a.AMRPCAddress)
	return report
}

// attemptNumber reads the one field that names the latest attempt: the link to its master's logs.
func (a restApplication) attemptNumber() int32 {
	for part := range strings.SplitSeq(a.AMContainerLogs, "/") {
		if container, err := ParseContainerID(part); err == nil {
			return container.Attempt.Number
		}
	}
	return 1
}

func restResource(memoryMB int64, vcores int32) *yarnpb.Resource {
	return &yarnpb.Resource{MemoryMb: &memoryMB, Vcores: &vcores}
}

// quoted is a number that the ResourceManager writes as a string.
type quoted[T any] struct{ n T }

func (q *quoted[T]) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(bytes.Trim(data, `"`), &q.n)
}

type restContainers struct {
	Container web.List[struct {
		ContainerID                                                              ContainerID
		AssignedNodeID, NodeHTTPAddress, LogURL, ContainerState, DiagnosticsInfo string
		AllocatedMB, StartedTime, FinishedTime                                   quoted[int64]
		AllocatedVCores, Priority, ContainerExitStatus                           quoted[int32]
	}]
}

func (c *restCaller) containers(ctx context.Context, id *yarnpb.AttemptID, response *yarnpb.ContainersResponse) error {
	var reply struct {
		restContainers // some versions leave the outer object out
		Containers     restContainers
	}
	err := c.about(ctx, id.Application, "/appattempts/"+attemptIDFrom(id).String()+"/containers", nil, &reply)
	for _, listed := range append(reply.Container, reply.Containers.Container...) {
		node := &yarnpb.NodeID{}
		node.Host, node.Port = hostAndPort(listed.AssignedNodeID)
		response.Reports = append(response.Reports, &yarnpb.ContainerReport{
			Id: listed.ContainerID.proto(), Node: node, NodeUrl: &listed.NodeHTTPAddress, LogUrl: &listed.LogURL,
			State: yarnpb.Value[yarnpb.ContainerState](listed.ContainerState), Diagnostics: &listed.DiagnosticsInfo, ExitStatus: &listed.ContainerExitStatus.n,
			Resource: restResource(listed.AllocatedMB.n, listed.AllocatedVCores.n), Priority: &yarnpb.Priority{Value: &listed.Priority.n},
			Created: &listed.StartedTime.n, Finished: &listed.FinishedTime.n,
		})
	}
	return err
}

func (c *restCaller) nodes(ctx context.Context, request *yarnpb.NodesRequest, response *yarnpb.NodesResponse) error {
	var reply struct {
		Nodes struct {
			Node web.List[struct {
				ID, NodeHTTPAddress, Rack, State, HealthReport         string
				NodeLabels                                             []string
				LastHealthUpdate, UsedMemoryMB, AvailMemoryMB          int64
				NumContainers, UsedVirtualCores, AvailableVirtualCores int32
			}]
		}
	}
	query := url.Values{}
	if len(request.States) > 0 {
		query.Set("states", commaList(request.States, func(s yarnpb.NodeState) string { return yarnpb.Word[string](&s) }))
	}
	err := c.service.JSON(ctx, web.Request{Path: restRoot + "/nodes", Query: query}, &reply)
	for _, n := range reply.Nodes.Node {
		id := &yarnpb.NodeID{}
		id.Host, id.Port = hostAndPort(n.ID)
		response.Reports = append(response.Reports, &yarnpb.NodeReport{
			Id: id, HttpAddress: &n.NodeHTTPAddress, Rack: &n.Rack, State: yarnpb.Value[yarnpb.NodeState](n.State), Labels: n.NodeLabels,
			Health: &n.HealthReport, HealthReported: &n.LastHealthUpdate, Containers: &n.NumContainers, Used: restResource(n.UsedMemoryMB, n.UsedVirtualCores),
			Capability: restResource(n.UsedMemoryMB+n.AvailMemoryMB, n.UsedVirtualCores+n.AvailableVirtualCores),
		})
	}
	return err
}

func (c *restCaller) metrics(ctx context.Context, response *yarnpb.MetricsResponse) error {
	var reply struct {
		ClusterMetrics struct {
			ActiveNodes, LostNodes, UnhealthyNodes, RebootedNodes, ShutdownNodes, DecommissioningNodes, DecommissionedNodes int32
		}
	}
	err := c.service.JSON(ctx, web.Request{Path: restRoot + "/metrics"}, &reply)
	m := &reply.ClusterMetrics
	response.Metrics = &yarnpb.ClusterMetrics{
		NodeManagers: &m.ActiveNodes, Active: &m.ActiveNodes, Lost: &m.LostNodes, Unhealthy: &m.UnhealthyNodes, Rebooted: &m.RebootedNodes,
		Shutdown: &m.ShutdownNodes, Decommissioning: &m.DecommissioningNodes, Decommissioned: &m.DecommissionedNodes,
	}
	return err
}

type restQueue struct {
	Type, QueueName, QueuePath, State   string
	Capacity, MaxCapacity, UsedCapacity float32 // in percent
	NodeLabels                          []string
	Queues                              struct{ Queue web.List[restQueue] }
}

func (c *restCaller) queue(ctx context.Context, name string, response *yarnpb.QueueResponse) error {
	var reply struct {
		Scheduler struct{ SchedulerInfo restQueue }
	}
	if err := c.service.JSON(ctx, web.Request{Path: restRoot + "/scheduler"}, &reply); err != nil {
		return err
	}
	root := reply.Scheduler.SchedulerInfo
	if root.Type != "capacityScheduler" {
		return exception.UnsupportedOperation.Errorf("with %s=http, bobbin reads only the Capacity Scheduler's queues, not those of %s", web.TransportKey, root.Type)
	}
	for pending := []*yarnpb.QueueInfo{root.proto("")}; len(pending) > 0; pending = append(pending[1:], pending[0].Children...) {
		if queue := pending[0]; queue.GetName() == name || queue.GetPath() == name {
			response.Queue = queue
			break
		}
	}
	return nil
}

func (q restQueue) proto(parent string) *yarnpb.QueueInfo {
	path := cmp.Or(q.QueuePath, parent+q.QueueName)
	return &yarnpb.QueueInfo{
		Name: &q.QueueName, Path: &path, Scheduler: new("CapacityScheduler"), State: yarnpb.Value[yarnpb.QueueState](cmp.Or(q.State, "RUNNING")),
		Capacity: new(q.Capacity / 100), MaximumCapacity: new(q.MaxCapacity / 100), CurrentCapacity: new(q.UsedCapacity / 100), NodeLabels: q.NodeLabels,
		Children: convertAll(q.Queues.Queue, func(child restQueue) *yarnpb.QueueInfo { return child.proto(path + ".") }),
	}
}
