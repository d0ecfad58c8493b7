package yarnrest

import (
	"errors"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/epoch"
	"github.com/bobbin/bobbin/internal/exception"
)

func (a *api) attempts(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	report, err := c.report(s)
	if err != nil {
		return rest.Reply{}, err
	}
	attempts, err := s.Attempts(c.user, report.ID)
	return rest.Document("appAttempts", rest.Fields("appAttempt", rest.List(attempts, func(at scheduler.AttemptDetail) rest.Object {
		var container, web, node, logs string
		if at.MasterNode >= 0 {
			container, node = at.MasterContainer.String(), a.env.NodeAddress(env.NodeRPC, at.MasterNode).String()
			web = a.env.NodeAddress(env.NodeWeb, at.MasterNode).String()
			logs = scheduler.LogURL(web, at.MasterContainer, report.User)
		}
		return rest.Fields("id", at.ID.Number, "startTime", epoch.Millis(at.Started), "finishedTime", epoch.Millis(at.Finished),
			"containerId", container, "nodeHttpAddress", web, "nodeId", node, "logsLink", logs,
			"blacklistedNodes", "", "nodesBlacklistedBySystem", "", "appAttemptId", at.ID, "exportPorts", "null", "appAttemptState", at.State)
	}))), lookupError(err)
}

// lookupError is the status for what the scheduler says of an attempt or container that it cannot show.
func lookupError(err error) error {
	switch {
	case err == nil:
		return nil
	case exception.Yarn.Matches(err):
		return rest.ForbiddenBecause(err)
	}
	return rest.NotFoundBecause(err)
}

func (c call) attemptID() (yarn.AttemptID, error) {
	app, appErr := yarn.ParseApplicationID(c.variable("app"))
	id, err := yarn.ParseAttemptID(c.variable("attempt"))
	if err := errors.Join(appErr, err); err != nil {
		return id, rest.BadRequestBecause(err)
	}
	if id.Application != app {
		return id, rest.NotFound("appId and appAttemptId don't match")
	}
	return id, nil
}

func attemptByID(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	id, err := c.attemptID()
	if err != nil {
		return rest.Reply{}, err
	}
	at, err := s.Attempt(c.user, id)
	fields := rest.Fields("appAttemptId", at.ID, "host", at.Host, "rpcPort", at.RPCPort, "trackingUrl", at.TrackingURL,
		"originalTrackingUrl", at.OriginalTrackingURL, "diagnosticsInfo", at.Diagnostics, "appAttemptState", at.State)
	if at.MasterContainer != (yarn.ContainerID{}) {
		fields = fields.With("amContainerId", at.MasterContainer)
	}
	fields = fields.With("startedTime", epoch.Millis(at.Started), "finishedTime", epoch.Millis(at.Finished))
	return rest.Reply{Root: "appAttempt", Style: rest.Quoted, Body: fields}, lookupError(err)
}

func (a *api) containers(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	id, err := c.attemptID()
	if err != nil {
		return rest.Reply{}, err
	}
	reports, err := s.Containers(c.user, id)
	return rest.Reply{Root: "containers", Style: rest.Quoted, Body: rest.Fields("container", rest.List(reports, a.describeContainer))}, lookupError(err)
}

func (a *api) container(s *scheduler.Scheduler, c call) (rest.Reply, error) {
	attempt, err := c.attemptID()
	if err != nil {
		return rest.Reply{}, err
	}
	id, err := yarn.ParseContainerID(c.variable("container"))
	if err != nil {
		return rest.Reply{}, rest.BadRequestBecause(err)
	}
	if id.Attempt != attempt {
		return rest.Reply{}, rest.NotFound("appAttemptId and containerId don't match")
	}
	report, err := s.Container(c.user, id)
	return rest.Reply{Root: "container", Style: rest.Quoted, Body: a.describeContainer(report)}, lookupError(err)
}

func (a *api) describeContainer(r yarn.ContainerReport) rest.Object {
	return rest.Fields("containerId", r.ID, "allocatedMB", r.Resource.MemoryMB, "allocatedVCores", r.Resource.VCores,
		"assignedNodeId", r.Node, "priority", r.Priority, "startedTime", epoch.Millis(r.Created), "finishedTime", 0,
		"elapsedTime", a.elapsed(r.Created, r.Finished), "logUrl", r.LogURL, "containerExitStatus", r.ExitStatus, "containerState", r.State,
		"nodeHttpAddress", r.NodeURL, "nodeId", r.Node,
		"allocatedResources", rest.Fields("entry", []rest.Object{
			rest.Fields("key", "memory-mb", "value", r.Resource.MemoryMB), rest.Fields("key", "vcores", "value", r.Resource.VCores),
		}), "exposedPorts", "")
}
