package scheduler

import "github.com/bobbin/bobbin/hadoop/yarn"

// guaranteedShare is the part of the cluster that q can count on.
func (s *Scheduler) guaranteedShare(q *queue) float64 {
	if q.parent == nil {
		return 1
	}
	above := s.guaranteedShare(q.parent)
	if q.capacity.unit == percent {
		return above * q.capacity.value / 100
	}
	siblings := 0.0
	for _, sibling := range q.parent.children {
		if sibling.capacity.unit == q.capacity.unit {
			siblings += sibling.capacity.value
		}
	}
	if q.capacity.unit == absolute {
		// Amounts that the parent cannot cover shrink in proportion.
		siblings = max(siblings, above*float64(s.total.MemoryMB))
	}
	if siblings == 0 {
		return 0
	}
	return above * q.capacity.value / siblings
}

// maximumShare is the part of the cluster that q may grow to.
func (s *Scheduler) maximumShare(q *queue) float64 {
	if q.parent == nil {
		return 1
	}
	above := s.maximumShare(q.parent)
	switch q.limit.unit {
	case absolute:
		return min(above, q.limit.value/float64(max(s.total.MemoryMB, 1)))
	case percent:
		return above * q.limit.value / 100
	}
	return above
}

func (s *Scheduler) guaranteed(q *queue) yarn.Resource { return times(s.total, s.guaranteedShare(q)) }

// room is how much more q can take before it, or a queue above it, reaches its maximum.
func (s *Scheduler) room(q *queue) yarn.Resource {
	room := s.total
	for above := range q.lineage() {
		room = least(room, minus(times(s.total, s.maximumShare(above)), above.used))
	}
	return most(room, yarn.Resource{})
}

// masterLimit is what the masters of a leaf may hold together.
func (s *Scheduler) masterLimit(q *queue) yarn.Resource {
	return s.roundUp(times(most(s.guaranteed(q), plus(q.used, s.room(q))), q.masterShare))
}

// userMasterLimit is what the masters of one user of a leaf may hold together.
func (s *Scheduler) userMasterLimit(q *queue) yarn.Resource {
	share := q.masterShare
	if q.userLimitFactor >= 0 {
		users, _ := q.askers()
		share *= min(1, max(q.userLimitPercent/100, 1/float64(max(users, 1)))) * q.userLimitFactor
	}
	return least(s.roundUp(times(s.guaranteed(q), share)), s.masterLimit(q))
}

// userLimit is the amount past which a user of a leaf gets no further container (UsersManager.computeUserLimit).
func (s *Scheduler) userLimit(q *queue) yarn.Resource {
	guaranteed := s.guaranteed(q)
	base := most(guaranteed, s.minimum)
	ceiling := times(base, q.userLimitFactor)
	if q.userLimitFactor < 0 || guaranteed.MemoryMB == 0 {
		ceiling = times(s.total, s.maximumShare(q))
	}
	users, used := q.askers()
	even := times(plus(used, s.minimum), 1/float64(max(users, 1)))
	assured := times(most(base, plus(q.used, s.minimum)), q.userLimitPercent/100)
	return s.roundUp(least(most(even, assured), ceiling))
}

// askers counts the users of a leaf who want more containers, and what they hold.
func (q *queue) askers() (users int, used yarn.Resource) {
	seen := map[string]bool{}
	for _, app := range q.active {
		if !seen[app.user] && len(app.current().demands) > 0 {
			seen[app.user] = true
			used = plus(used, q.heldBy(app.user).used)
		}
	}
	return len(seen), used
}

// headroom is what an application could still get.
func (s *Scheduler) headroom(app *application) yarn.Resource {
	room := s.room(app.queue)
	forUser := most(minus(s.userLimit(app.queue), app.queue.heldBy(app.user).used), yarn.Resource{})
	if !s.countsCores {
		forUser.VCores = room.VCores
	}
	room = least(room, forUser)
	room.MemoryMB -= room.MemoryMB % s.minimum.MemoryMB
	return room
}

// applicationLimits are how many applications a leaf takes in all, and from one user.
func (s *Scheduler) applicationLimits(q *queue) (all, perUser int) {
	all = q.maxApplications
	if all < 0 {
		all = s.maxApplications
		if q.capacity.unit == percent || s.total.MemoryMB > 0 {
			all = int(float64(all) * s.guaranteedShare(q))
		}
	}
	if q.userLimitFactor < 0 {
		return all, all
	}
	return all, min(all, int(float64(all)*q.userLimitPercent/100*q.userLimitFactor))
}

// Maximum is the largest container that a queue allows, or the cluster if the name is not a leaf's.
func (s *Scheduler) Maximum(queueName string) yarn.Resource {
	return s.maximumIn(s.findQueue(queueName))
}

func (s *Scheduler) maximumIn(q *queue) yarn.Resource {
	maximum := s.maximum
	if q != nil && q.leaf {
		maximum = q.maximum
	}
	var largestNode yarn.Resource
	for _, n := range s.nodes {
		if n.usable() {
			largestNode = most(largestNode, n.capacity)
		}
	}
	if largestNode.MemoryMB == 0 {
		return maximum
	}
	return least(maximum, largestNode)
}
