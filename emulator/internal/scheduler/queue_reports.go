package scheduler

import (
	"maps"
	"slices"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

// QueueDetail is a queue's report with what only the REST API tells. Its QueueInfo has no children or applications.
type QueueDetail struct {
	yarn.QueueInfo
	Below []QueueDetail
	Leaf  bool

	Applications, Active                  int
	MaxApplications, MaxUserApplications  int
	UserLimitPercent, UserLimitFactor     float64
	UsedShare                             float64 // of the cluster
	Masters, MasterLimit, UserMasterLimit yarn.Resource
	MaximumAllocation                     yarn.Resource
	DefaultPriority                       int32
	Fair                                  bool
	Users                                 []QueueUser
}

// QueueUser is what one user holds in a leaf.
type QueueUser struct {
	Name          string
	Used, Masters yarn.Resource
}

// Queue reports a queue and those below it.
func (s *Scheduler) Queue(name string) (QueueDetail, bool) {
	q := s.findQueue(name)
	if q == nil {
		return QueueDetail{}, false
	}
	return s.queueDetail(q), true
}

func (s *Scheduler) queueDetail(q *queue) QueueDetail {
	detail := QueueDetail{
		QueueInfo: s.queueInfo(q), Leaf: q.leaf, Applications: q.applications, Active: activeBelow(q),
		UsedShare: s.share(q.used, s.total), MaximumAllocation: q.maximum,
	}
	for _, child := range q.children {
		detail.Below = append(detail.Below, s.queueDetail(child))
	}
	if !q.leaf {
		return detail
	}
	detail.MaxApplications, detail.MaxUserApplications = s.applicationLimits(q)
	detail.UserLimitPercent, detail.UserLimitFactor = q.userLimitPercent, q.userLimitFactor
	detail.Masters, detail.MasterLimit, detail.UserMasterLimit = q.masters, s.masterLimit(q), s.userMasterLimit(q)
	detail.DefaultPriority, detail.Fair = q.defaultPriority, q.fair
	for _, user := range slices.Sorted(maps.Keys(q.users)) {
		detail.Users = append(detail.Users, QueueUser{user, q.users[user].used, q.users[user].masters})
	}
	return detail
}

func (s *Scheduler) queueInfo(q *queue) yarn.QueueInfo {
	guaranteed, maximum := s.guaranteedShare(q), s.maximumShare(q)
	info := yarn.QueueInfo{
		Name: q.name, Path: q.path, Scheduler: "CapacityScheduler", State: yarn.QueueRunning,
		Capacity: 1, MaximumCapacity: 1, CurrentCapacity: float32(s.usedCapacity(q)), Weight: -1, MaxParallelApps: q.maxParallel,
		NodeLabels: []string{"*"}, PreemptionDisabled: true, IntraQueuePreemptionDisabled: true,
		Statistics: s.statistics(q),
		Limits: yarn.QueueLimits{
			Capacity: float32(guaranteed), MaximumCapacity: float32(maximum), MasterShare: float32(q.masterShare),
			Guaranteed: times(s.total, guaranteed), Maximum: times(s.total, maximum),
		},
	}
	if q.parent != nil {
		info.Capacity, info.MaximumCapacity = ratio(guaranteed, s.guaranteedShare(q.parent)), ratio(maximum, s.maximumShare(q.parent))
	}
	if q.capacity.unit == weight {
		info.Weight = float32(q.capacity.value)
	}
	if q.stopped {
		info.State = yarn.QueueStopped
	}
	return info
}

func ratio(part, whole float64) float32 {
	if whole == 0 {
		return 0
	}
	return float32(part / whole)
}

func (s *Scheduler) statistics(top *queue) yarn.QueueStatistics {
	stats := yarn.QueueStatistics{
		Submitted: top.submitted, Completed: top.completed, Failed: top.failed, Killed: top.killed,
		Available: most(minus(s.guaranteed(top), top.used), yarn.Resource{}), Allocated: top.used, AllocatedContainers: top.containers,
	}
	for q := range top.tree() {
		users, _ := q.askers()
		stats.ActiveUsers += users
		for _, app := range slices.Concat(q.waiting, q.active) {
			if app.current().lastContainer > 0 {
				stats.Running++
			} else {
				stats.Pending++
			}
			amount, containers := app.current().requested()
			stats.Requested, stats.RequestedContainers = plus(stats.Requested, amount), stats.RequestedContainers+containers
		}
	}
	return stats
}
