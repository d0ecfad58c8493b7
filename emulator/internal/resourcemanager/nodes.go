package resourcemanager

import (
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/token"
)

// AddNode registers the next node. They come in the order of their indexes.
func (rm *ResourceManager) AddNode(node env.Node) {
	rm.Do(func(s *scheduler.Scheduler) {
		rm.nodes = append(rm.nodes, node)
		s.AddNode(node.Capacity())
	})
}

// Secrets implements env.ResourceManager.
func (rm *ResourceManager) Secrets() (nodeTokens, containerTokens *token.Secret) {
	return &rm.nodeSecret, &rm.containerSecret
}

// ContainerStarted implements env.ResourceManager.
func (rm *ResourceManager) ContainerStarted(id yarn.ContainerID) {
	rm.Do(func(s *scheduler.Scheduler) { s.ContainerStarted(id) })
}

// ContainerEnded implements env.ResourceManager.
func (rm *ResourceManager) ContainerEnded(id yarn.ContainerID, exitStatus int, diagnostics string) {
	rm.Do(func(s *scheduler.Scheduler) {
		if gone := rm.stopping[id]; gone != nil {
			close(gone)
			delete(rm.stopping, id)
		}
		s.ContainerEnded(id, exitStatus, diagnostics)
	})
}

// LogsAggregated implements env.ResourceManager.
func (rm *ResourceManager) LogsAggregated(id yarn.ApplicationID, node int, err error) {
	rm.Do(func(s *scheduler.Scheduler) { s.LogsAggregated(id, node, err == nil) })
}

// Attempt implements env.ResourceManager.
func (rm *ResourceManager) Attempt(id yarn.AttemptID) env.Attempt { return localAttempt{rm, id} }

type localAttempt struct {
	rm *ResourceManager
	id yarn.AttemptID
}

func (a localAttempt) Register(rpc env.Address, trackingURL, note string) (yarn.Resource, error) {
	return Ask(a.rm, func(s *scheduler.Scheduler) (yarn.Resource, error) {
		s.Note(a.id, note)
		welcome, err := s.Register(a.id, scheduler.Registration{Host: rpc.Host, Port: rpc.Port, TrackingURL: trackingURL, InProcess: true})
		return welcome.Maximum, err
	})
}

func (a localAttempt) Report() (report yarn.ApplicationReport) {
	a.rm.Do(func(s *scheduler.Scheduler) { report, _ = s.Report(a.rm.env.User, a.id.Application) })
	return report
}

func (a localAttempt) Note(note string) {
	a.rm.Do(func(s *scheduler.Scheduler) { s.Note(a.id, note) })
}

func (a localAttempt) Progress(progress float32) {
	a.rm.Do(func(s *scheduler.Scheduler) { s.Progress(a.id, progress) })
}

func (a localAttempt) Finish(status yarn.FinalStatus, diagnostics, trackingURL string) error {
	return a.rm.Try(func(s *scheduler.Scheduler) error { return s.Finish(a.id, status, diagnostics, trackingURL) })
}
