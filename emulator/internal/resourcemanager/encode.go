package resourcemanager

import (
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/epoch"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

func convertAll[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = convert(item)
	}
	return to
}

func words[W ~string, E protoreflect.Enum](values []E) []W {
	return convertAll(values, func(value E) W { return yarnpb.Word[W](&value) })
}

func millis(t time.Time) *int64             { return new(epoch.Millis(t)) }
func i32(n int) *int32                      { return new(int32(n)) }
func i64[N int | int32](n N) *int64         { return new(int64(n)) }
func priority(value int32) *yarnpb.Priority { return &yarnpb.Priority{Value: &value} }
func guaranteed() *yarnpb.ExecutionType     { return yarnpb.ExecutionType_EXECUTION_GUARANTEED.Enum() }

func resourceTypes() []*yarnpb.ResourceTypeInfo {
	countable := yarnpb.ResourceKind_KIND_COUNTABLE.Enum()
	return []*yarnpb.ResourceTypeInfo{
		{Name: new("memory-mb"), Units: new("Mi"), Kind: countable},
		{Name: new("vcores"), Units: new(""), Kind: countable},
	}
}

func encodeApplication(r yarn.ApplicationReport) *yarnpb.ApplicationReport {
	expiry, remaining := r.Lifetime.Text()
	lifetime := yarnpb.TimeoutType_TIMEOUT_LIFETIME.Enum()
	p := &yarnpb.ApplicationReport{
		Id: yarnwire.ApplicationID(r.ID), Attempt: yarnwire.AttemptID(r.Attempt), Name: &r.Name, Type: &r.Type, User: &r.User, Queue: &r.Queue,
		Priority: priority(r.Priority), Tags: r.Tags, Unmanaged: &r.Unmanaged, NodeLabel: &r.NodeLabel,
		State: yarnpb.Value[yarnpb.ApplicationState](r.State), FinalStatus: yarnpb.Value[yarnpb.FinalStatus](r.FinalStatus),
		Progress: &r.Progress, Diagnostics: &r.Diagnostics, Host: &r.Host, RpcPort: i32(r.RPCPort),
		TrackingUrl: &r.TrackingURL, OriginalTrackingUrl: &r.OriginalTrackingURL,
		Submitted: millis(r.Submitted), Started: millis(r.Started), Launched: millis(r.Launched), Finished: millis(r.Finished),
		Usage: encodeUsage(r.Usage), LogStatus: yarnpb.Value[yarnpb.LogStatus](r.LogStatus),
		Timeouts: []*yarnpb.ReportedTimeout{{Type: lifetime, Timeout: &yarnpb.Timeout{Type: lifetime, Expiry: &expiry, RemainingSeconds: &remaining}}},
	}
	if r.MasterNodeLabel != "" {
		p.MasterNodeLabel = &r.MasterNodeLabel
	}
	return p
}

func encodeUsage(u yarn.Usage) *yarnpb.Usage {
	seconds := func(memory, cores int64) []*yarnpb.CountEntry {
		return []*yarnpb.CountEntry{{Key: new("memory-mb"), Value: &memory}, {Key: new("vcores"), Value: &cores}}
	}
	return &yarnpb.Usage{
		Containers: i32(u.Containers), ReservedContainers: i32(min(u.Containers, 0)),
		Used: yarnwire.Resource(u.Used), Reserved: yarnwire.Resource(u.Reserved), Needed: yarnwire.Resource(u.Needed),
		MemorySeconds: &u.MemorySeconds, VcoreSeconds: &u.VCoreSeconds, QueuePercent: &u.QueuePercent, ClusterPercent: &u.ClusterPercent,
		ResourceSeconds: seconds(u.MemorySeconds, u.VCoreSeconds), PreemptedResourceSeconds: seconds(0, 0),
	}
}

func encodeAttempt(r yarn.AttemptReport) *yarnpb.AttemptReport {
	p := &yarnpb.AttemptReport{
		Id: yarnwire.AttemptID(r.ID), State: yarnpb.Value[yarnpb.AttemptState](r.State), Host: &r.Host, RpcPort: i32(r.RPCPort),
		TrackingUrl: &r.TrackingURL, OriginalTrackingUrl: &r.OriginalTrackingURL, Diagnostics: &r.Diagnostics,
		Started: millis(r.Started), Finished: millis(r.Finished),
	}
	if r.MasterContainer != (yarn.ContainerID{}) {
		p.MasterContainer = yarnwire.ContainerID(r.MasterContainer)
	}
	return p
}

func encodeContainerReport(r yarn.ContainerReport) *yarnpb.ContainerReport {
	return &yarnpb.ContainerReport{
		Id: yarnwire.ContainerID(r.ID), State: yarnpb.Value[yarnpb.ContainerState](r.State), Resource: yarnwire.Resource(r.Resource),
		Priority: priority(r.Priority), Node: yarnwire.NodeID(r.Node), NodeUrl: &r.NodeURL, LogUrl: &r.LogURL,
		Created: millis(r.Created), Finished: millis(r.Finished), ExitStatus: i32(r.ExitStatus), ExecutionType: guaranteed(),
	}
}

func encodeNode(r yarn.NodeReport) *yarnpb.NodeReport {
	return &yarnpb.NodeReport{
		Id: yarnwire.NodeID(r.ID), HttpAddress: &r.HTTPAddress, Rack: &r.Rack, State: yarnpb.Value[yarnpb.NodeState](r.State),
		Capability: yarnwire.Resource(r.Capability), Used: yarnwire.Resource(r.Used), Containers: i32(r.Containers),
		Health: &r.Health, HealthReported: millis(r.HealthReported),
	}
}

func encodeQueue(q scheduler.QueueDetail, children, recursive bool) *yarnpb.QueueInfo {
	none := yarnwire.Resource(yarn.Resource{})
	p := &yarnpb.QueueInfo{
		Name: &q.Name, Path: &q.Path, Scheduler: &q.Scheduler, State: yarnpb.Value[yarnpb.QueueState](q.State),
		Capacity: &q.Capacity, MaximumCapacity: &q.MaximumCapacity, CurrentCapacity: &q.CurrentCapacity,
		Weight: &q.Weight, MaxParallelApps: i32(q.MaxParallelApps), NodeLabels: q.NodeLabels,
		PreemptionDisabled: &q.PreemptionDisabled, IntraQueuePreemptionDisabled: &q.IntraQueuePreemptionDisabled,
		Statistics: encodeStatistics(q.Statistics),
		Partitions: []*yarnpb.PartitionLimits{{Partition: new(""), Limits: &yarnpb.QueueLimits{
			Capacity: &q.Capacity, AbsoluteCapacity: &q.Limits.Capacity,
			MaximumCapacity: &q.MaximumCapacity, AbsoluteMaximumCapacity: &q.Limits.MaximumCapacity, MasterShare: &q.Limits.MasterShare,
			Guaranteed: yarnwire.Resource(q.Limits.Guaranteed), Maximum: yarnwire.Resource(q.Limits.Maximum),
			ConfiguredGuaranteed: none, ConfiguredMaximum: none,
		}}},
	}
	if children {
		p.Children = convertAll(q.Below, func(child scheduler.QueueDetail) *yarnpb.QueueInfo { return encodeQueue(child, recursive, recursive) })
	}
	return p
}

func encodeStatistics(s yarn.QueueStatistics) *yarnpb.QueueStatistics {
	return &yarnpb.QueueStatistics{
		Submitted: i64(s.Submitted), Running: i64(s.Running), Pending: i64(s.Pending),
		Completed: i64(s.Completed), Killed: i64(s.Killed), Failed: i64(s.Failed), ActiveUsers: i64(s.ActiveUsers),
		AvailableMb: &s.Available.MemoryMB, AllocatedMb: &s.Allocated.MemoryMB, RequestedMb: &s.Requested.MemoryMB, ReservedMb: i64(0),
		AvailableVcores: i64(s.Available.VCores), AllocatedVcores: i64(s.Allocated.VCores), RequestedVcores: i64(s.Requested.VCores), ReservedVcores: i64(0),
		AllocatedContainers: i64(s.AllocatedContainers), RequestedContainers: i64(s.RequestedContainers), ReservedContainers: i64(0),
	}
}
