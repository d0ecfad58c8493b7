package scheduler

import (
	"fmt"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Wake is when Expire should next be called, or zero if nothing can expire.
func (s *Scheduler) Wake() time.Time { return s.wake }

func (s *Scheduler) wakeBy(t time.Time) {
	if s.wake.IsZero() || t.Before(s.wake) {
		s.wake = t
	}
}

// Expire ends the applications that have outlived their lifetimes, the attempts whose masters are silent, and the
// containers that nobody started.
func (s *Scheduler) Expire() {
	s.wake = time.Time{}
	for app := range s.all() {
		if !app.state.Ended() && s.due(app.expires) {
			s.kill(app, "Application is killed by ResourceManager as it has exceeded the lifetime period.")
		}
		if !app.done {
			s.expireAttempt(app.current())
		}
	}
	for _, c := range inOrder(s.containers) {
		if !c.started && s.due(c.Expires) {
			s.revoke(c, yarn.ExitAborted, "Container expired since it was unused")
		}
	}
	s.schedule()
}

func (s *Scheduler) expireAttempt(at *attempt) {
	switch {
	case at.inProcess || !s.due(at.expires):
	case at.state == yarn.AttemptFinishing:
		s.endAttempt(at, yarn.AttemptFinished)
	default:
		s.failAttempt(at, fmt.Sprintf("ApplicationMaster for attempt %s timed out", at.id))
	}
}

// due reports whether a deadline has come, and if it is still to come keeps it in Wake.
func (s *Scheduler) due(deadline time.Time) bool {
	if deadline.IsZero() {
		return false
	}
	if deadline.After(s.world.Now()) {
		s.wakeBy(deadline)
		return false
	}
	return true
}
