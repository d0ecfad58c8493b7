package scheduler

import (
	"cmp"
	"slices"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Why an application is not yet activated, in Hadoop's words.
const (
	clusterEmpty     = "Skipping AM assignment as cluster resource is empty. "
	queueMastersFull = "Queue's AM resource limit exceeded. "
	userMastersFull  = "User's AM resource limit exceeded. "
	tooManyParallel  = "The maximum number of parallel applications is reached. "
)

// schedule grants every container that can be granted now.
func (s *Scheduler) schedule() {
	for q := range s.root.tree() {
		s.activate(q)
	}
	for s.grantOne(s.root) {
	}
}

// activate lets the applications of a leaf whose masters fit its share compete for containers.
func (s *Scheduler) activate(q *queue) {
	var tooLarge []yarn.Resource // the sizes of master that the queue has no room for
	for i := 0; i < len(q.waiting); i++ {
		app := q.waiting[i]
		if slices.Contains(tooLarge, app.masterSize) {
			continue
		}
		switch s.whyInactive(app) {
		case "":
			q.waiting = slices.Delete(q.waiting, i, i+1)
			s.admit(app)
			i--
		case queueMastersFull:
			if !s.fits(plus(q.masters, s.minimum), s.masterLimit(q)) {
				return
			}
			tooLarge = append(tooLarge, app.masterSize)
		case userMastersFull:
			for i+1 < len(q.waiting) && q.waiting[i+1].user == app.user && q.waiting[i+1].masterSize == app.masterSize {
				i++
			}
		default:
			return
		}
	}
}

func (s *Scheduler) admit(app *application) {
	app.activated = true
	app.queue.active = enlist(app.queue.active, app)
	app.queue.account(app.user, holding{masters: app.masterSize})
}

func (s *Scheduler) whyInactive(app *application) string {
	q := app.queue
	if s.total.MemoryMB == 0 {
		return clusterEmpty
	}
	for above := range q.lineage() {
		if above.applications > above.maxParallel && activeBelow(above) >= above.maxParallel {
			return tooManyParallel
		}
	}
	switch {
	case q.masters.MemoryMB == 0: // a queue's first master is exempt, or it could run nothing
		return ""
	case !s.fits(plus(q.masters, app.masterSize), s.masterLimit(q)):
		return queueMastersFull
	case !s.fits(plus(q.heldBy(app.user).masters, app.masterSize), s.userMasterLimit(q)):
		return userMastersFull
	}
	return ""
}

func activeBelow(top *queue) int {
	active := 0
	for q := range top.tree() {
		active += len(q.active)
	}
	return active
}

// grantOne serves the queue below q that is furthest under its guarantee, and reports whether it granted a container.
func (s *Scheduler) grantOne(q *queue) bool {
	if q.leaf {
		return s.grantInLeaf(q)
	}
	busy := slices.DeleteFunc(slices.Clone(q.children), func(child *queue) bool { return child.applications == 0 })
	slices.SortStableFunc(busy, func(a, b *queue) int { return cmp.Compare(s.usedCapacity(a), s.usedCapacity(b)) })
	return slices.ContainsFunc(busy, s.grantOne)
}

func (s *Scheduler) usedCapacity(q *queue) float64 { return s.share(q.used, s.guaranteed(q)) }

func (s *Scheduler) grantInLeaf(q *queue) bool {
	var asking []*application
	for _, app := range q.active {
		if len(app.current().demands) > 0 {
			asking = append(asking, app)
		}
	}
	if len(asking) == 0 {
		return false
	}
	if q.fair {
		slices.SortStableFunc(asking, func(a, b *application) int { return cmp.Compare(a.used.MemoryMB, b.used.MemoryMB) })
	}
	room, userLimit := s.room(q), s.userLimit(q)
	return slices.ContainsFunc(asking, func(app *application) bool {
		// Hadoop compares before it grants, so a user can pass the limit by one container.
		return s.fits(q.heldBy(app.user).used, userLimit) && s.grantTo(app.current(), room)
	})
}

func (s *Scheduler) grantTo(at *attempt, room yarn.Resource) bool {
	for _, d := range at.demands {
		if !s.fits(d.size(), room) {
			continue
		}
		if n := s.roomiestNode(at, d); n != nil {
			s.grant(at, d, n)
			d.served(s.host(n))
			if d.asks[Anywhere].Count <= 0 {
				at.dropMet()
			}
			return true
		}
	}
	return false
}

// roomiestNode spreads containers, as nodes that report in turn would.
func (s *Scheduler) roomiestNode(at *attempt, d *demand) *node {
	var best *node
	for _, n := range s.nodes {
		if !n.usable() || !s.fits(d.size(), n.free()) || best != nil && n.free().MemoryMB <= best.free().MemoryMB {
			continue
		}
		if host := s.host(n); d.allows(host) && !at.blacklist[host] && !at.blacklist[Rack] {
			best = n
		}
	}
	return best
}
