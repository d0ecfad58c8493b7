package scheduler

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/acl"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

type queue struct {
	name, path string
	parent     *queue
	children   []*queue
	leaf       bool
	template   string // the prefix of the settings of children that are made on demand, if any are

	stopped, full   bool
	capacity, limit capacity
	maximum         yarn.Resource // of one container
	acls            map[yarn.QueueRight]acl.List

	masterShare      float64
	userLimitFactor  float64 // -1 for none
	userLimitPercent float64
	maxApplications  int // -1 to take it from the cluster's
	maxParallel      int
	fair             bool
	defaultPriority  int32
	defaultLifetime  time.Duration
	maxLifetime      time.Duration

	holding
	counts
	users   map[string]*holding
	waiting []*application // not yet activated, in their order of precedence
	active  []*application // likewise
}

// holding is what a queue, with those below it, or one user of a leaf has.
type holding struct {
	used, masters yarn.Resource
	containers    int
	applications  int
}

// counts never go down.
type counts struct {
	submitted, completed, failed, killed int
}

// tree yields q and all queues below it, parents first.
func (q *queue) tree() iter.Seq[*queue] {
	return func(yield func(*queue) bool) { q.walk(yield) }
}

func (q *queue) walk(yield func(*queue) bool) bool {
	if !yield(q) {
		return false
	}
	for _, child := range q.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// lineage yields q and the queues above it.
func (q *queue) lineage() iter.Seq[*queue] {
	return func(yield func(*queue) bool) {
		for q := q; q != nil && yield(q); q = q.parent {
		}
	}
}

// account applies one change to the user's holding in leaf q, to q's, and to those of the queues above.
func (q *queue) account(user string, change holding) {
	if q.users[user] == nil {
		q.users[user] = &holding{}
	}
	q.users[user].add(change)
	if *q.users[user] == (holding{}) {
		delete(q.users, user)
	}
	for above := range q.lineage() {
		above.add(change)
	}
}

func (q *queue) heldBy(user string) holding {
	if held := q.users[user]; held != nil {
		return *held
	}
	return holding{}
}

func (h *holding) add(change holding) {
	h.used = plus(h.used, change.used)
	h.masters = plus(h.masters, change.masters)
	h.containers += change.containers
	h.applications += change.applications
}

func (h holding) negated() holding {
	return holding{minus(yarn.Resource{}, h.used), minus(yarn.Resource{}, h.masters), -h.containers, -h.applications}
}

// precedence puts higher priorities first, then earlier arrivals.
func precedence(a, b *application) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.arrival, b.arrival))
}

func enlist(list []*application, app *application) []*application {
	at, _ := slices.BinarySearchFunc(list, app, precedence)
	return slices.Insert(list, at, app)
}

func delist(list []*application, app *application) []*application {
	if at, found := slices.BinarySearchFunc(list, app, precedence); found {
		return slices.Delete(list, at, at+1)
	}
	return list
}

// findQueue takes a path, or a short name that only one queue has.
func (s *Scheduler) findQueue(name string) *queue {
	if found := s.queues[name]; len(found) == 1 {
		return found[0]
	}
	return nil
}
