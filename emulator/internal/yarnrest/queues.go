package yarnrest

import (
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

func schedulerInfo(s *scheduler.Scheduler, _ call) (rest.Reply, error) {
	root, _ := s.Queue("root")
	return rest.Document("scheduler", rest.Fields("schedulerInfo", append(rest.Fields(rest.TypeField, "capacityScheduler"), commonFields(root)...))), nil
}

// commonFields are those that the root has too.
func commonFields(q scheduler.QueueDetail) rest.Object {
	kind, mode := "parent", "percentage"
	if q.Leaf {
		kind = "leaf"
	}
	if q.Weight >= 0 {
		mode = "weight"
	}
	fields := rest.Fields(
		"queueName", q.Name, "queuePath", q.Path, "queueType", kind, "mode", mode,
		"capacity", 100*q.Capacity, "usedCapacity", 100*q.CurrentCapacity, "maxCapacity", 100*q.MaximumCapacity, "weight", q.Weight,
		"maxParallelApps", q.MaxParallelApps, "maximumAllocation", resource(q.MaximumAllocation),
		"capacities", rest.Fields("queueCapacitiesByPartition", []rest.Object{rest.Fields(
			"partitionName", "", "capacity", 100*q.Capacity, "usedCapacity", 100*q.CurrentCapacity, "maxCapacity", 100*q.MaximumCapacity,
			"absoluteCapacity", 100*q.Limits.Capacity, "absoluteUsedCapacity", 100*q.UsedShare, "absoluteMaxCapacity", 100*q.Limits.MaximumCapacity,
			"maxAMLimitPercentage", 100*q.Limits.MasterShare, "weight", q.Weight,
			"effectiveMinResource", resource(q.Limits.Guaranteed), "effectiveMaxResource", resource(q.Limits.Maximum),
		)}),
	)
	if q.Leaf {
		return fields
	}
	return fields.With("queues", rest.Fields("queue", rest.List(q.Below, describeQueue)))
}

func describeQueue(q scheduler.QueueDetail) rest.Object {
	fields := commonFields(q).With(
		"state", q.State, "numApplications", q.Applications, "nodeLabels", q.NodeLabels, "hideReservationQueues", false,
		"absoluteCapacity", 100*q.Limits.Capacity, "absoluteMaxCapacity", 100*q.Limits.MaximumCapacity, "absoluteUsedCapacity", 100*q.UsedShare,
		"resourcesUsed", resource(q.Statistics.Allocated),
		"allocatedContainers", q.Statistics.AllocatedContainers, "reservedContainers", 0, "pendingContainers", q.Statistics.RequestedContainers,
		"minEffectiveCapacity", resource(q.Limits.Guaranteed), "maxEffectiveCapacity", resource(q.Limits.Maximum),
		"resources", rest.Fields("resourceUsagesByPartition", []rest.Object{rest.Fields(
			"partitionName", "", "used", resource(q.Statistics.Allocated), "reserved", resource(yarn.Resource{}), "pending", resource(q.Statistics.Requested),
			"amUsed", resource(q.Masters), "amLimit", resource(q.MasterLimit), "userAmLimit", resource(q.UserMasterLimit),
		)}),
	)
	if !q.Leaf {
		return fields
	}
	ordering := "fifo"
	if q.Fair {
		ordering = "fair"
	}
	return append(rest.Fields(rest.TypeField, "capacitySchedulerLeafQueueInfo"), fields...).With(
		"orderingPolicyInfo", ordering, "numActiveApplications", q.Active, "numPendingApplications", q.Applications-q.Active,
		"numContainers", q.Statistics.AllocatedContainers, "maxApplications", q.MaxApplications, "maxApplicationsPerUser", q.MaxUserApplications,
		"userLimit", q.UserLimitPercent, "userLimitFactor", q.UserLimitFactor, "configuredMaxAMResourceLimit", q.Limits.MasterShare,
		"AMResourceLimit", resource(q.MasterLimit), "usedAMResource", resource(q.Masters), "userAMResourceLimit", resource(q.UserMasterLimit),
		"preemptionDisabled", q.PreemptionDisabled, "intraQueuePreemptionDisabled", q.IntraQueuePreemptionDisabled, "defaultPriority", q.DefaultPriority,
		"users", rest.Fields("user", rest.List(q.Users, func(u scheduler.QueueUser) rest.Object {
			return rest.Fields("username", u.Name, "resourcesUsed", resource(u.Used), "AMResourceUsed", resource(u.Masters))
		})),
	)
}
