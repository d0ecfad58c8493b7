package scheduler

import (
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

func (s *Scheduler) findToModify(user string, id yarn.ApplicationID) (*application, error) {
	app, err := s.find(id)
	if err == nil && !s.may(user, yarn.ModifyApp, app) {
		return nil, forbidden("User %s cannot perform operation MODIFY_APP on %s", user, id)
	}
	return app, err
}

// Kill ends an application. Like Hadoop, it says that the kill is complete only if there was no container to stop.
func (s *Scheduler) Kill(user string, id yarn.ApplicationID, diagnostics string) (complete bool, err error) {
	if s.applications[id] == nil {
		return false, exception.ApplicationNotFound.Errorf("Trying to kill an absent application %s", id)
	}
	app, err := s.findToModify(user, id)
	if err != nil {
		return false, err
	}
	complete = app.state.Ended() || app.Unmanaged
	s.kill(app, diagnostics)
	s.schedule()
	return complete, nil
}

// FailAttempt fails an attempt that is running, as if its master had crashed.
func (s *Scheduler) FailAttempt(user string, id yarn.AttemptID) error {
	app, err := s.findToModify(user, id.Application)
	if err != nil {
		return err
	}
	at, err := app.attempt(id)
	if err == nil && at.live() && !app.state.Ended() {
		s.failAttempt(at, "Attempt failed by user.")
		s.schedule()
	}
	return err
}

// Move puts an application, with its containers, in another leaf.
func (s *Scheduler) Move(user string, id yarn.ApplicationID, target string) error {
	app, err := s.findToModify(user, id)
	if err != nil {
		return err
	}
	to := s.findQueue(target)
	switch {
	case s.aclsEnabled && (to == nil || !s.maySubmit(user, to)):
		return forbidden("User %s cannot submit applications to target queue or the target queue doesn't exist: %s while moving %s", user, target, id)
	case app.state.Ended():
		return exception.Yarn.Errorf("App in %s state cannot be moved.", app.state)
	case to == nil:
		return exception.Yarn.Errorf("The specified Queue: %s doesn't exist", target)
	case !to.leaf:
		return exception.Yarn.Errorf("The specified Queue: %s is not a Leaf Queue.", target)
	}
	if err := s.checkRoomFor(app, to); err != nil {
		return err
	}
	s.requeue(app, func() {
		held := holding{used: app.used, containers: len(app.containers), applications: 1}
		app.queue.account(app.user, held.negated())
		to.account(app.user, held)
		app.queue, app.queueName = to, to.path
	})
	return nil
}

// requeue changes what decides an application's place in the lists. One that was active stays so.
func (s *Scheduler) requeue(app *application, change func()) {
	wasActive := app.activated
	s.withdraw(app)
	change()
	if wasActive {
		s.admit(app)
	} else {
		app.queue.waiting = enlist(app.queue.waiting, app)
	}
	s.schedule()
}

// SetPriority returns the priority that the application has afterwards, which the cluster's maximum bounds.
func (s *Scheduler) SetPriority(user string, id yarn.ApplicationID, priority int32) (int32, error) {
	app, err := s.findToModify(user, id)
	if err != nil {
		return 0, err
	}
	if !app.state.Ended() {
		s.requeue(app, func() { app.priority = min(priority, s.maxPriority) })
	}
	return app.priority, nil
}

// SetExpiry moves the end of an application's lifetime, given in yarn.ExpiryLayout, and returns it as the queue allows it.
func (s *Scheduler) SetExpiry(user string, id yarn.ApplicationID, expiry string) (string, error) {
	app, err := s.findToModify(user, id)
	if err != nil || app.state.Ended() {
		return expiry, err
	}
	at, err := time.Parse(yarn.ExpiryLayout, expiry)
	if err != nil {
		return "", exception.Yarn.Errorf("Expire time is not in ISO8601 format. ISO8601 supported format is "+
			"yyyy-MM-dd'T'HH:mm:ss.SSSZ. Configured timeout value is %s", expiry)
	}
	if now := s.world.Now(); at.Before(now) {
		return "", exception.Yarn.Errorf("Expire time is less than current time, current-time=%s expire-time=%s", now.Format(yarn.ExpiryLayout), expiry)
	}
	if latest := app.submitted.Add(app.queue.maxLifetime); app.queue.maxLifetime > 0 && at.After(latest) {
		at, expiry = latest, latest.Format(yarn.ExpiryLayout)
	}
	app.expires = at
	s.wakeBy(at)
	return expiry, nil
}

// ContainerToSignal finds a container that the user may send a signal.
func (s *Scheduler) ContainerToSignal(user string, id yarn.ContainerID) (Container, error) {
	c := s.containers[id]
	if c == nil {
		return Container{}, exception.Yarn.Errorf("Trying to signal an absent container %s", id)
	}
	_, err := s.findToModify(user, c.app.ID)
	return c.Container, err
}
