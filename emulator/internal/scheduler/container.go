package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Container is a grant of resources on a node.
type Container struct {
	ID        yarn.ContainerID
	User      string
	Node      int
	Size      yarn.Resource
	Priority  int32
	RequestID int64
	Created   time.Time
	Expires   time.Time // if it has not been started by then
}

// Completion is the news of a container's end.
type Completion struct {
	ID          yarn.ContainerID
	Size        yarn.Resource
	ExitStatus  int
	Diagnostics string
}

type container struct {
	Container
	app     *application
	started bool
}

// grant makes a container on n. An attempt's first one is its master's, and is started.
func (s *Scheduler) grant(at *attempt, d *demand, n *node) {
	at.lastContainer++
	app := at.app
	c := &container{app: app, Container: Container{
		ID:        yarn.ContainerID{Attempt: at.id, Number: at.lastContainer},
		User:      app.user,
		Node:      n.index,
		Size:      d.size(),
		Priority:  d.priority,
		RequestID: d.requestID,
		Created:   s.world.Now(),
		Expires:   s.deadline(s.containerExpiry),
	}}
	s.containers[c.ID], app.containers[c.ID], n.containers[c.ID] = c, c, c
	n.used, app.used = plus(n.used, c.Size), plus(app.used, c.Size)
	app.queue.account(app.user, holding{used: c.Size, containers: 1})
	app.nodes[n.index] = yarn.LogsRunning
	if at.state != yarn.AttemptScheduled {
		at.granted = append(at.granted, c)
		return
	}
	at.master = c
	s.ContainerStarted(c.ID)
	s.launch(at)
	s.effects = append(s.effects, StartMaster{c.Container, &app.Submission, app.submitted})
}

// ContainerStarted records that a node runs the container. One that was taken back meanwhile is stopped again.
func (s *Scheduler) ContainerStarted(id yarn.ContainerID) {
	if c := s.containers[id]; c != nil {
		c.started = true
		return
	}
	for _, n := range s.nodes { // which one it was is forgotten
		s.effects = append(s.effects, killedByResourceManager(id, n.index))
	}
}

func killedByResourceManager(id yarn.ContainerID, node int) StopContainer {
	return StopContainer{id, node, yarn.ExitKilledByResourceManager, "Container Killed by ResourceManager\n"}
}

// ContainerEnded gives a container's resources back, and tells its master or settles its attempt.
func (s *Scheduler) ContainerEnded(id yarn.ContainerID, exitStatus int, diagnostics string) {
	if c := s.containers[id]; c != nil {
		s.complete(c, exitStatus, diagnostics)
		s.schedule()
	}
}

// revoke is complete for a container that its node may still be running.
func (s *Scheduler) revoke(c *container, exitStatus int, diagnostics string) {
	if s.containers[c.ID] == nil {
		return // it went with its master
	}
	s.effects = append(s.effects, StopContainer{c.ID, c.Node, exitStatus, diagnostics})
	s.complete(c, exitStatus, diagnostics)
}

func (s *Scheduler) complete(c *container, exitStatus int, diagnostics string) {
	s.free(c)
	at := c.app.current()
	if c == at.master {
		s.masterEnded(at, exitStatus, diagnostics)
		return
	}
	at.granted = slices.DeleteFunc(at.granted, func(other *container) bool { return other == c })
	at.ended = append(at.ended, Completion{c.ID, c.Size, exitStatus, diagnostics})
}

func (s *Scheduler) free(c *container) {
	app, n := c.app, s.nodes[c.Node]
	delete(s.containers, c.ID)
	delete(app.containers, c.ID)
	delete(n.containers, c.ID)
	n.used, app.used = minus(n.used, c.Size), minus(app.used, c.Size)
	app.queue.account(app.user, holding{used: c.Size, containers: 1}.negated())
	memory, cores := c.held(s.world.Now())
	app.memoryMillis += memory
	app.coreMillis += cores
}

// held is the container's size times its age in milliseconds.
func (c *container) held(now time.Time) (memory, cores int64) {
	age := now.Sub(c.Created).Milliseconds()
	return age * c.Size.MemoryMB, age * int64(c.Size.VCores)
}

// releaseAll stops the containers of an attempt that has ended, except those to keep.
func (s *Scheduler) releaseAll(app *application, keep func(*container) bool) {
	for _, c := range inOrder(app.containers) {
		if keep == nil || !keep(c) {
			s.free(c)
			s.effects = append(s.effects, killedByResourceManager(c.ID, c.Node))
		}
	}
}

func inOrder(containers map[yarn.ContainerID]*container) []*container {
	return slices.SortedFunc(maps.Values(containers), func(a, b *container) int {
		return cmp.Or(a.ID.Attempt.Application.Compare(b.ID.Attempt.Application),
			cmp.Compare(a.ID.Attempt.Number, b.ID.Attempt.Number), cmp.Compare(a.ID.Number, b.ID.Number))
	})
}
