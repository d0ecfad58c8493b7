package yarnrest

import (
	"cmp"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/epoch"
	"github.com/bobbin/bobbin/internal/exception"
)

func (a *api) info(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	const build = rest.HadoopVersion + " as emulated by bobbin"
	return rest.Document("clusterInfo", rest.Fields(
		"id", s.ClusterTimestamp(), "startedOn", s.ClusterTimestamp(), "state", "STARTED", "haState", rest.HAState(c.Request),
		"rmStateStoreName", "org.apache.hadoop.yarn.server.resourcemanager.recovery.NullRMStateStore",
		"resourceManagerVersion", rest.HadoopVersion, "resourceManagerBuildVersion", build, "resourceManagerVersionBuiltOn", "Unknown",
		"hadoopVersion", rest.HadoopVersion, "hadoopBuildVersion", build, "hadoopVersionBuiltOn", "Unknown",
		"haZooKeeperConnectionState", "Could not find leader elector. Verify both HA and automatic failover are enabled.",
	)), nil
}

func (a *api) userInfo(c call) (rest.Reply, error) {
	return rest.Reply{Root: "clusterUserInfo", Style: rest.Quoted, Body: rest.Fields("rmLoginUser", a.env.User, "requestedUser", c.user)}, nil
}

func metrics(s *scheduler.Scheduler, _ call) (rest.Reply, error) {
	root, _ := s.Queue("root")
	q, n, total := root.Statistics, s.Metrics(), root.Limits.Guaranteed
	return rest.Document("clusterMetrics", rest.Fields(
		"appsSubmitted", q.Submitted, "appsCompleted", q.Completed, "appsPending", q.Pending, "appsRunning", q.Running,
		"appsFailed", q.Failed, "appsKilled", q.Killed,
		"reservedMB", 0, "availableMB", q.Available.MemoryMB, "allocatedMB", q.Allocated.MemoryMB, "pendingMB", q.Requested.MemoryMB,
		"reservedVirtualCores", 0, "availableVirtualCores", q.Available.VCores, "allocatedVirtualCores", q.Allocated.VCores,
		"pendingVirtualCores", q.Requested.VCores,
		"containersAllocated", q.AllocatedContainers, "containersReserved", 0, "containersPending", q.RequestedContainers,
		"totalMB", total.MemoryMB, "totalVirtualCores", total.VCores,
		"totalNodes", len(s.Nodes()), "lostNodes", n.Lost, "unhealthyNodes", n.Unhealthy, "decommissioningNodes", n.Decommissioning,
		"decommissionedNodes", n.Decommissioned, "rebootedNodes", n.Rebooted, "activeNodes", n.Active, "shutdownNodes", n.Shutdown,
		"totalUsedResourcesAcrossPartition", resource(q.Allocated), "totalClusterResourcesAcrossPartition", resource(total),
		"totalReservedResourcesAcrossPartition", resource(yarn.Resource{}), "totalAllocatedContainersAcrossPartition", q.AllocatedContainers,
		"crossPartitionMetricsAvailable", true, "rmEventQueueSize", 0, "schedulerEventQueueSize", 0,
	)), nil
}

func nodes(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	var states []yarn.NodeState
	for _, word := range c.queryList("states") {
		state := yarn.NodeState(strings.ToUpper(word))
		if !slices.Contains(yarn.NodeStates(), state) {
			return rest.Reply{}, noEnumConstant("NodeState", string(state))
		}
		states = append(states, state)
	}
	return rest.Document("nodes", rest.Fields("node", rest.List(s.Nodes(states...), describeNode))), nil
}

func node(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	id := c.variable("node")
	if _, _, err := net.SplitHostPort(id); err != nil {
		return rest.Reply{}, exception.IllegalArgument.Errorf("Invalid NodeId [%s]. Expected host:port", id)
	}
	for _, report := range s.Nodes() {
		if report.ID == id {
			return rest.Document("node", describeNode(report)), nil
		}
	}
	return rest.Reply{}, rest.NotFound("nodeId, %s, is not found", id)
}

func describeNode(n yarn.NodeReport) rest.Object {
	host, _, _ := net.SplitHostPort(n.ID)
	var free yarn.Resource
	if n.State == yarn.NodeRunning {
		free = yarn.Resource{MemoryMB: n.Capability.MemoryMB - n.Used.MemoryMB, VCores: n.Capability.VCores - n.Used.VCores}
	} else if n.State != yarn.NodeUnhealthy {
		n.HTTPAddress = ""
	}
	return rest.Fields(
		"rack", n.Rack, "state", n.State, "id", n.ID, "nodeHostName", host, "nodeHTTPAddress", n.HTTPAddress,
		"lastHealthUpdate", epoch.Millis(n.HealthReported), "version", rest.HadoopVersion, "healthReport", n.Health,
		"numContainers", n.Containers, "usedMemoryMB", n.Used.MemoryMB, "availMemoryMB", free.MemoryMB,
		"usedVirtualCores", n.Used.VCores, "availableVirtualCores", free.VCores,
		"numRunningOpportContainers", 0, "usedMemoryOpportGB", 0, "usedVirtualCoresOpport", 0, "numQueuedContainers", 0,
		"allocationTags", rest.Object{}, "usedResource", resource(n.Used), "availableResource", resource(free),
		"nodeAttributesInfo", rest.Object{}, "totalResource", resource(n.Capability),
	)
}

func noLabels(root string, fields ...any) func(call) (rest.Reply, error) {
	return func(call) (rest.Reply, error) {
		return rest.Reply{Root: root, Style: rest.Bare, Body: rest.Fields(fields...)}, nil
	}
}

func queueAccess(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	user, queue := c.query("user"), c.variable("queue")
	right := yarn.QueueRight(cmp.Or(c.query("queue-acl-type"), string(yarn.SubmitApplications)))
	if right != yarn.SubmitApplications && right != yarn.AdministerQueue {
		return rest.Reply{}, rest.BadRequest("Specified queueAclType=%s is not a valid type, valid queue acl types={SUBMIT_APPLICATIONS/ADMINISTER_QUEUE}", right)
	}
	allowed, diagnostics := s.HasRight(user, queue, right), ""
	if !allowed {
		diagnostics = fmt.Sprintf("User=%s doesn't have access to queue=%s with acl-type=%s", user, queue, right)
	}
	return rest.Reply{Root: "rmQueueAclInfo", Style: rest.Quoted, Body: rest.Fields("allowed", allowed, "user", user, "diagnostics", diagnostics)}, nil
}
