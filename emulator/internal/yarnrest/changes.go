package yarnrest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

func stateReply(r yarn.ApplicationReport) rest.Reply {
	return rest.Reply{Root: "appstate", Style: rest.Bare, Body: rest.Fields("state", r.State)}
}

func queueReply(r yarn.ApplicationReport) rest.Reply {
	return rest.Reply{Root: "appqueue", Style: rest.Bare, Body: rest.Fields("queue", r.Queue)}
}

func priorityReply(r yarn.ApplicationReport) rest.Reply {
	return rest.Reply{Root: "applicationpriority", Style: rest.Bare, Body: rest.Fields("priority", r.Priority)}
}

func timeoutReply(r yarn.ApplicationReport) rest.Reply {
	expiry, remaining := r.Lifetime.Text()
	return rest.Document("timeout", rest.Fields("type", "LIFETIME", "expiryTime", expiry, "remainingTimeInSeconds", remaining))
}

func timeoutsReply(r yarn.ApplicationReport) rest.Reply {
	return rest.Document("timeouts", rest.Fields("timeout", []rest.Object{timeoutReply(r).Body}))
}

// part serves one part of an application's report.
func (a *api) part(reply func(yarn.ApplicationReport) rest.Reply) func(call) (rest.Reply, error) {
	return a.locked(func(s *scheduler.Scheduler, c call) (rest.Reply, error) {
		report, err := c.report(s)
		return reply(report), err
	})
}

// change serves a PUT, given the application as it was before and the request's body.
func (a *api) change(apply func(call, yarn.ApplicationReport, *rest.Element) (rest.Reply, error)) func(call) (rest.Reply, error) {
	return func(c call) (rest.Reply, error) {
		body, err := rest.Read(c.Request)
		if err != nil {
			return rest.Reply{}, err
		}
		before, err := resourcemanager.Ask(a.rm, c.report)
		if err != nil {
			return rest.Reply{}, err
		}
		reply, err := apply(c, before, body)
		switch {
		case scheduler.IsDenied(err):
			return rest.Reply{Status: http.StatusForbidden, Text: fmt.Sprintf("Unauthorized attempt to change appid %s by remote user %s", before.ID, c.user)}, nil
		case exception.Yarn.Matches(err):
			return rest.Reply{Status: http.StatusBadRequest, Text: err.Error()}, nil
		}
		return reply, err
	}
}

// after makes a change, and answers with the part of the report that shows it.
func (a *api) after(c call, reply func(yarn.ApplicationReport) rest.Reply, change func(*scheduler.Scheduler) error) (rest.Reply, error) {
	if err := a.rm.Try(change); err != nil {
		return rest.Reply{}, err
	}
	return a.part(reply)(c)
}

func (a *api) kill(c call, app yarn.ApplicationReport, body *rest.Element) (rest.Reply, error) {
	reply := stateReply(app)
	switch yarn.State(body.Get("state").Text()) {
	case app.State:
		return reply, nil
	case yarn.StateKilled:
	default:
		return reply, rest.BadRequest("Only 'KILLED' is allowed as a target state.")
	}
	complete, err := a.rm.Kill(c.Context(), c.user, app.ID, resourcemanager.KillMessage(app.ID, c.user, "", body.Get("diagnostics").Text()))
	if !complete {
		reply.Status, reply.Location = http.StatusAccepted, c.ownURL()
	}
	return reply, err
}

func (a *api) move(c call, app yarn.ApplicationReport, body *rest.Element) (rest.Reply, error) {
	target := body.Get("queue").Text()
	if target == app.Queue {
		return queueReply(app), nil
	}
	return a.after(c, queueReply, func(s *scheduler.Scheduler) error { return s.Move(c.user, app.ID, target) })
}

func (a *api) setPriority(c call, app yarn.ApplicationReport, body *rest.Element) (rest.Reply, error) {
	return a.after(c, priorityReply, func(s *scheduler.Scheduler) error {
		_, err := s.SetPriority(c.user, app.ID, int32Of(body.Get("priority"), 0))
		return err
	})
}

func (a *api) setTimeout(c call, app yarn.ApplicationReport, body *rest.Element) (rest.Reply, error) {
	if wrapped := body.Get("timeout"); wrapped != nil {
		body = wrapped
	}
	if body.Get("type").Text() != "LIFETIME" || body.Get("expiryTime") == nil {
		return rest.Reply{Status: http.StatusBadRequest, Text: "Timeout type or ExpiryTime is null."}, nil
	}
	return a.after(c, timeoutReply, func(s *scheduler.Scheduler) error {
		_, err := s.SetExpiry(c.user, app.ID, body.Get("expiryTime").Text())
		return err
	})
}

func (a *api) signal(c call) (rest.Reply, error) {
	id, err := yarn.ParseContainerID(c.variable("container"))
	if err == nil {
		err = a.rm.Signal(c.user, id, strings.ToUpper(c.variable("signal")))
	}
	switch {
	case exception.IllegalArgument.Matches(err):
		return rest.Reply{Status: http.StatusBadRequest, Text: err.Error()}, nil
	case err != nil:
		return rest.Reply{Status: http.StatusInternalServerError, Text: err.Error()}, nil
	}
	return rest.Reply{}, nil
}
