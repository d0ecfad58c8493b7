package scheduler

import (
	"container/list"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

type application struct {
	yarn.Submission
	user               string
	queueName          string
	queue              *queue // nil if it was rejected
	priority           int32
	label, masterLabel string // as reports give them
	masterAsks         []Ask
	masterSize         yarn.Resource
	arrival            int64
	listed             *list.Element

	state       yarn.State
	diagnostics string
	done        bool // nothing of it runs any more; a FINISHED one's master may linger
	attempts    []*attempt
	activated   bool
	containers  map[yarn.ContainerID]*container
	used        yarn.Resource
	nodes       map[int]yarn.LogStatus // those that it has run on

	submitted, launched, finished, expires time.Time
	memoryMillis, coreMillis               int64 // of the containers that have ended
}

// current is the latest attempt, or nil for an application that was rejected.
func (app *application) current() *attempt {
	if len(app.attempts) == 0 {
		return nil
	}
	return app.attempts[len(app.attempts)-1]
}

func (app *application) finishing() bool { return app.state.Ended() && !app.done }

// all yields the applications that there are now, from the oldest, whichever are dropped meanwhile.
func (s *Scheduler) all() iter.Seq[*application] {
	return func(yield func(*application) bool) {
		apps := make([]*application, 0, s.arrivals.Len())
		for e := s.arrivals.Front(); e != nil; e = e.Next() {
			apps = append(apps, e.Value.(*application))
		}
		slices.Values(apps)(yield)
	}
}

func (s *Scheduler) find(id yarn.ApplicationID) (*application, error) {
	if app := s.applications[id]; app != nil {
		return app, nil
	}
	return nil, exception.ApplicationNotFound.Errorf(
		"Application with id '%s' doesn't exist in RM. Please check that the job submission was successful.", id)
}

// conclude fixes the state that clients see.
func (s *Scheduler) conclude(app *application, state yarn.State, diagnostics string) {
	app.state, app.diagnostics, app.finished = state, diagnostics, s.world.Now()
}

// retire takes what is left of an application that has concluded off the nodes and out of its queue.
func (s *Scheduler) retire(app *application) {
	app.done = true
	s.releaseAll(app, nil)
	if app.queue != nil {
		app.queue.account(app.user, holding{applications: -1})
		for q := range app.queue.lineage() {
			switch app.state {
			case yarn.StateFailed:
				q.failed++
			case yarn.StateKilled:
				q.killed++
			default:
				q.completed++
			}
		}
	}
	s.effects = append(s.effects, ApplicationEnded{app.ID, app.usedNodes()})
	s.completed = append(s.completed, app)
	s.trimCompleted(s.maxCompleted)
}

func (app *application) usedNodes() []int { return slices.Sorted(maps.Keys(app.nodes)) }

func (s *Scheduler) trimCompleted(keep int) {
	for len(s.completed) > keep {
		app := s.completed[0]
		s.completed[0] = nil
		s.completed = s.completed[1:]
		delete(s.applications, app.ID)
		s.arrivals.Remove(app.listed)
		s.effects = append(s.effects, ApplicationForgotten{app.ID, app.usedNodes()})
	}
}

func (s *Scheduler) kill(app *application, diagnostics string) {
	if app.state.Ended() {
		return
	}
	s.conclude(app, yarn.StateKilled, diagnostics)
	app.current().diagnostics = diagnostics
	s.endAttempt(app.current(), yarn.AttemptKilled)
}

// LogsAggregated records how it went when one node gathered the logs of an application that has ended.
func (s *Scheduler) LogsAggregated(id yarn.ApplicationID, node int, succeeded bool) {
	if app := s.applications[id]; app != nil {
		app.nodes[node] = yarn.LogsFailed
		if succeeded {
			app.nodes[node] = yarn.LogsSucceeded
		}
	}
}

func (s *Scheduler) logStatus(app *application) yarn.LogStatus {
	statuses := slices.Collect(maps.Values(app.nodes))
	switch {
	case !s.aggregatesLogs:
		return yarn.LogsDisabled
	case !app.done || len(statuses) == 0:
		return yarn.LogsNotStarted
	case slices.Contains(statuses, yarn.LogsRunning):
		return yarn.LogsRunning
	case slices.Contains(statuses, yarn.LogsFailed):
		return yarn.LogsFailed
	}
	return yarn.LogsSucceeded
}
