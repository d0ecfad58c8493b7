package scheduler

import (
	"fmt"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

// NotAvailable is what Hadoop's reports have for a host or URL that is not known.
const NotAvailable = "N/A"

// maxDiagnostics is yarn.app.attempt.diagnostics.limit.kc's default.
const maxDiagnostics = 64 << 10

type attempt struct {
	id    yarn.AttemptID
	app   *application
	state yarn.AttemptState

	master        *container
	lastContainer int64
	demands       []*demand // in the order in which they are served
	blacklist     map[string]bool

	registered, inProcess bool
	host                  string
	port                  int
	trackingURL           string
	progress              float32
	finalStatus           yarn.FinalStatus
	note, diagnostics     string
	excused               bool // it failed through no fault of its own

	// What the master has yet to hear, and what it heard last.
	granted      []*container
	ended        []Completion
	changedNodes map[int]bool
	knownNodes   map[int]bool
	lastAnswer   Allocation

	started, finished, expires time.Time
}

func (at *attempt) live() bool {
	return at.state != yarn.AttemptFinished && at.state != yarn.AttemptFailed && at.state != yarn.AttemptKilled
}

func (s *Scheduler) startAttempt(app *application) {
	at := &attempt{
		id:           yarn.AttemptID{Application: app.ID, Number: int32(len(app.attempts) + 1)},
		app:          app,
		state:        yarn.AttemptScheduled,
		host:         NotAvailable,
		port:         -1,
		trackingURL:  NotAvailable,
		blacklist:    map[string]bool{},
		changedNodes: map[int]bool{},
		knownNodes:   map[int]bool{},
		started:      s.world.Now(),
	}
	app.attempts = append(app.attempts, at)
	app.state = yarn.StateAccepted
	if app.Unmanaged {
		s.admit(app)
		s.launch(at)
		return
	}
	app.queue.waiting = enlist(app.queue.waiting, app)
	for _, ask := range app.masterAsks {
		at.want(ask)
	}
}

func (s *Scheduler) launch(at *attempt) {
	at.state, at.expires = yarn.AttemptLaunched, s.deadline(s.masterExpiry)
	if at.app.launched.IsZero() {
		at.app.launched = s.world.Now()
	}
}

// masterEnded settles the attempt whose first container has gone.
func (s *Scheduler) masterEnded(at *attempt, exitStatus int, diagnostics string) {
	if at.state == yarn.AttemptFinishing {
		s.endAttempt(at, yarn.AttemptFinished)
		return
	}
	switch exitStatus {
	case yarn.ExitAborted, yarn.ExitDisksFailed, yarn.ExitPreempted, yarn.ExitKilledByResourceManager:
		at.excused = true
	}
	s.failAttempt(at, fmt.Sprintf("AM Container for %s exited with  exitCode: %d\nFailing this attempt.Diagnostics: %s"+
		"For more detailed output, check the application tracking page: %s Then click on links to logs of each attempt.\n",
		at.id, exitStatus, diagnostics, s.applicationPage(at.app.ID)))
}

// failAttempt starts the next attempt, or fails the application if it has had its last.
func (s *Scheduler) failAttempt(at *attempt, diagnostics string) {
	app := at.app
	at.diagnostics = lastOf(diagnostics)
	switch limit := s.maxAttempts(app); {
	case app.Unmanaged:
		s.conclude(app, yarn.StateFailed, fmt.Sprintf("Unmanaged application %s failed due to %s. Failing the application.", app.ID, at.diagnostics))
	case limit == 1 || s.failures(app) >= limit:
		s.conclude(app, yarn.StateFailed, fmt.Sprintf("Application %s failed %s due to %s. Failing the application.", app.ID, s.howOften(app), at.diagnostics))
	}
	s.endAttempt(at, yarn.AttemptFailed)
}

func (s *Scheduler) maxAttempts(app *application) int {
	if app.MaxAttempts <= 0 {
		return s.attempts
	}
	return min(int(app.MaxAttempts), s.globalAttempts)
}

func (s *Scheduler) failures(app *application) int {
	count, now := 0, s.world.Now()
	for _, at := range app.attempts {
		stale := app.FailuresValidity > 0 && !at.live() && now.Sub(at.finished) > app.FailuresValidity
		if !at.excused && !stale {
			count++
		}
	}
	return count
}

func (s *Scheduler) howOften(app *application) string {
	limit := s.maxAttempts(app)
	text := fmt.Sprintf("%d times", limit)
	if app.FailuresValidity > 0 {
		text += fmt.Sprintf(" in previous %d milliseconds", app.FailuresValidity.Milliseconds())
	}
	if limit != s.globalAttempts {
		text += fmt.Sprintf(" (global limit =%d; local limit is =%d)", s.globalAttempts, limit)
	}
	return text
}

// endAttempt retires the application if it has concluded, and otherwise tries again.
func (s *Scheduler) endAttempt(at *attempt, state yarn.AttemptState) {
	app := at.app
	if at.state == yarn.AttemptRunning || at.state == yarn.AttemptLaunched && state == yarn.AttemptKilled {
		at.progress = 1 // however it ended (RMAppAttemptImpl.FinalTransition)
	}
	at.state = state
	if state != yarn.AttemptFinished {
		at.host, at.port, at.finished = NotAvailable, -1, s.world.Now()
	}
	s.withdraw(app)
	if app.state.Ended() {
		s.retire(app)
	} else {
		s.releaseAll(app, func(c *container) bool { return app.KeepContainers && c.started && c != at.master })
		s.startAttempt(app)
	}
	at.demands, at.granted, at.ended, at.lastAnswer = nil, nil, nil, Allocation{}
}

// withdraw takes the current attempt out of its queue's lists.
func (s *Scheduler) withdraw(app *application) {
	q := app.queue
	q.waiting, q.active = delist(q.waiting, app), delist(q.active, app)
	if app.activated {
		app.activated = false
		q.account(app.user, holding{masters: app.masterSize}.negated())
	}
}

func lastOf(diagnostics string) string {
	if len(diagnostics) <= maxDiagnostics {
		return diagnostics
	}
	return fmt.Sprintf("Diagnostic messages truncated, showing last %d chars out of %d:\n...%s",
		maxDiagnostics, len(diagnostics), diagnostics[len(diagnostics)-maxDiagnostics:])
}

// LaunchFailed fails an attempt whose master could not be handed to its node.
func (s *Scheduler) LaunchFailed(id yarn.AttemptID, cause string) {
	if at := s.liveAttempt(id); at != nil {
		s.failAttempt(at, fmt.Sprintf("Error launching %s. Got exception: %s", id, cause))
		s.schedule()
	}
}
