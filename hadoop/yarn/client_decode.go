package yarn

import (
	"fmt"
	"time"

	"github.com/bobbin/bobbin/internal/epoch"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/internal/token"
)

func applicationIDFrom(p *yarnpb.ApplicationID) ApplicationID {
	return ApplicationID{p.GetClusterTimestamp(), p.GetNumber()}
}

func attemptIDFrom(p *yarnpb.AttemptID) AttemptID {
	return AttemptID{applicationIDFrom(p.GetApplication()), p.GetNumber()}
}

func containerIDFrom(p *yarnpb.ContainerID) ContainerID {
	return ContainerID{attemptIDFrom(p.GetAttempt()), p.GetNumber()}
}

func nodeIDFrom(p *yarnpb.NodeID) string { return fmt.Sprintf("%s:%d", p.GetHost(), p.GetPort()) }

func resourceFrom(p *yarnpb.Resource) Resource { return Resource{p.GetMemoryMb(), p.GetVcores()} }

func applicationFrom(p *yarnpb.ApplicationReport) ApplicationReport {
	if p == nil {
		return ApplicationReport{}
	}
	var clientToken []byte
	if p.ClientToken != nil {
		clientToken = token.FromProto(p.ClientToken).Append(nil)
	}
	return ApplicationReport{
		ID: applicationIDFrom(p.Id), Attempt: attemptIDFrom(p.Attempt),
		Name: p.GetName(), Type: p.GetType(), User: p.GetUser(), Queue: p.GetQueue(),
		Priority: p.Priority.GetValue(), Tags: p.Tags, Unmanaged: p.GetUnmanaged(),
		State: yarnpb.Word[State](p.State), FinalStatus: yarnpb.Word[FinalStatus](p.FinalStatus),
		Progress: p.GetProgress(), Diagnostics: p.GetDiagnostics(),
		Host: p.GetHost(), RPCPort: int(p.GetRpcPort()), ClientToken: clientToken,
		TrackingURL: p.GetTrackingUrl(), OriginalTrackingURL: p.GetOriginalTrackingUrl(),
		Submitted: epoch.Time(p.GetSubmitted()), Started: epoch.Time(p.GetStarted()),
		Launched: epoch.Time(p.GetLaunched()), Finished: epoch.Time(p.GetFinished()),
		Usage: usageFrom(p.Usage), Lifetime: lifetimeFrom(p.Timeouts), LogStatus: yarnpb.Word[LogStatus](p.LogStatus),
		NodeLabel: p.GetNodeLabel(), MasterNodeLabel: p.GetMasterNodeLabel(),
	}
}

func usageFrom(p *yarnpb.Usage) Usage {
	return Usage{
		Containers: int(p.GetContainers()),
		Used:       resourceFrom(p.GetUsed()), Reserved: resourceFrom(p.GetReserved()), Needed: resourceFrom(p.GetNeeded()),
		MemorySeconds: p.GetMemorySeconds(), VCoreSeconds: p.GetVcoreSeconds(),
		PreemptedMemorySeconds: p.GetPreemptedMemorySeconds(), PreemptedVCoreSeconds: p.GetPreemptedVcoreSeconds(),
		QueuePercent: p.GetQueuePercent(), ClusterPercent: p.GetClusterPercent(),
	}
}

func lifetimeFrom(timeouts []*yarnpb.ReportedTimeout) Lifetime {
	for _, reported := range timeouts {
		if expires, err := time.Parse(ExpiryLayout, reported.Timeout.GetExpiry()); err == nil { // else it is UNLIMITED
			return Lifetime{expires, time.Duration(reported.Timeout.GetRemainingSeconds()) * time.Second}
		}
	}
	return Lifetime{}
}

func attemptFrom(p *yarnpb.AttemptReport) AttemptReport {
	if p == nil {
		return AttemptReport{}
	}
	return AttemptReport{
		ID: attemptIDFrom(p.Id), State: yarnpb.Word[AttemptState](p.State), MasterContainer: containerIDFrom(p.MasterContainer),
		Host: p.GetHost(), RPCPort: int(p.GetRpcPort()), Diagnostics: p.GetDiagnostics(),
		TrackingURL: p.GetTrackingUrl(), OriginalTrackingURL: p.GetOriginalTrackingUrl(),
		Started: epoch.Time(p.GetStarted()), Finished: epoch.Time(p.GetFinished()),
	}
}

func containerFrom(p *yarnpb.ContainerReport) ContainerReport {
	if p == nil {
		return ContainerReport{}
	}
	return ContainerReport{
		ID: containerIDFrom(p.Id), State: yarnpb.Word[ContainerState](p.State),
		Resource: resourceFrom(p.Resource), Priority: p.Priority.GetValue(),
		Node: nodeIDFrom(p.Node), NodeURL: p.GetNodeUrl(), LogURL: p.GetLogUrl(),
		ExitStatus: int(p.GetExitStatus()), Diagnostics: p.GetDiagnostics(),
		Created: epoch.Time(p.GetCreated()), Finished: epoch.Time(p.GetFinished()),
		ExecutionType: yarnpb.Word[string](p.ExecutionType), ExposedPorts: p.GetExposedPorts(),
	}
}

func nodeFrom(p *yarnpb.NodeReport) NodeReport {
	return NodeReport{
		ID: nodeIDFrom(p.Id), HTTPAddress: p.GetHttpAddress(), Rack: p.GetRack(), State: yarnpb.Word[NodeState](p.State),
		Capability: resourceFrom(p.Capability), Used: resourceFrom(p.Used), Containers: int(p.GetContainers()),
		Labels: p.Labels, Health: p.GetHealth(), HealthReported: epoch.Time(p.GetHealthReported()),
		NodeLoad: utilizationFrom(p.NodeLoad), ContainersLoad: utilizationFrom(p.ContainersLoad),
	}
}

func utilizationFrom(p *yarnpb.Utilization) *Utilization {
	if p == nil {
		return nil
	}
	return &Utilization{int(p.GetPhysicalMb()), int(p.GetVirtualMb()), p.GetVcores()}
}

func metricsFrom(p *yarnpb.ClusterMetrics) ClusterMetrics {
	return ClusterMetrics{
		NodeManagers: int(p.GetNodeManagers()), Active: int(p.GetActive()), Unhealthy: int(p.GetUnhealthy()),
		Lost: int(p.GetLost()), Decommissioning: int(p.GetDecommissioning()), Decommissioned: int(p.GetDecommissioned()),
		Rebooted: int(p.GetRebooted()), Shutdown: int(p.GetShutdown()),
	}
}

func queueFrom(p *yarnpb.QueueInfo) QueueInfo {
	return QueueInfo{
		Name: p.GetName(), Path: p.GetPath(), Scheduler: p.GetScheduler(), State: yarnpb.Word[QueueState](p.State),
		Capacity: p.GetCapacity(), MaximumCapacity: p.GetMaximumCapacity(), CurrentCapacity: p.GetCurrentCapacity(),
		Weight: p.GetWeight(), MaxParallelApps: int(p.GetMaxParallelApps()),
		NodeLabels: p.NodeLabels, DefaultNodeLabel: p.GetDefaultNodeLabel(),
		PreemptionDisabled: p.GetPreemptionDisabled(), IntraQueuePreemptionDisabled: p.GetIntraQueuePreemptionDisabled(),
		Limits: limitsFrom(p.Partitions), Statistics: statisticsFrom(p.Statistics),
		Children: convertAll(p.Children, queueFrom), Applications: convertAll(p.Applications, applicationFrom),
	}
}

// limitsFrom takes those of the default partition, whose name is empty.
func limitsFrom(partitions []*yarnpb.PartitionLimits) QueueLimits {
	for _, partition := range partitions {
		if p := partition.Limits; partition.GetPartition() == "" {
			return QueueLimits{
				Capacity: p.GetAbsoluteCapacity(), MaximumCapacity: p.GetAbsoluteMaximumCapacity(), MasterShare: p.GetMasterShare(),
				Guaranteed: resourceFrom(p.GetGuaranteed()), Maximum: resourceFrom(p.GetMaximum()),
			}
		}
	}
	return QueueLimits{}
}

func statisticsFrom(p *yarnpb.QueueStatistics) QueueStatistics {
	return QueueStatistics{
		Submitted: int(p.GetSubmitted()), Pending: int(p.GetPending()), Running: int(p.GetRunning()),
		Completed: int(p.GetCompleted()), Failed: int(p.GetFailed()), Killed: int(p.GetKilled()),
		ActiveUsers:         int(p.GetActiveUsers()),
		Available:           Resource{p.GetAvailableMb(), int32(p.GetAvailableVcores())},
		Allocated:           Resource{p.GetAllocatedMb(), int32(p.GetAllocatedVcores())},
		Requested:           Resource{p.GetRequestedMb(), int32(p.GetRequestedVcores())},
		AllocatedContainers: int(p.GetAllocatedContainers()), RequestedContainers: int(p.GetRequestedContainers()),
	}
}
