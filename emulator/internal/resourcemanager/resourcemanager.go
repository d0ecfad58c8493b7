// Package resourcemanager runs the scheduler: it holds its lock and its timer, carries its orders to the nodes, and
// speaks the client and master protocols.
package resourcemanager

import (
	"context"
	"maps"
	"strconv"
	"sync"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/clock"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/token"
)

// stopPatience bounds how long a kill waits for processes, so that a stuck one does not hold up its caller.
const stopPatience = 5 * time.Second

// ResourceManager is safe for concurrent use.
type ResourceManager struct {
	env *env.Env

	masterSecret, nodeSecret, containerSecret token.Secret
	observer                                  Observer
	ended                                     func(env.Submission)

	mu        sync.Mutex
	scheduler *scheduler.Scheduler
	nodes     []env.Node
	records   records
	stopping  map[yarn.ContainerID]chan struct{} // closed when the container's processes have gone
	timer     *clock.Timer
	timerDue  time.Time
	closed    bool
}

// New reads the scheduler's settings. The cluster has no node yet. ended is told of each application's end, with the lock held.
func New(e *env.Env, ended func(env.Submission)) (*ResourceManager, error) {
	core, err := scheduler.New(e.Conf, e.User, e.Started, world{e})
	if err != nil {
		return nil, err
	}
	return &ResourceManager{
		env: e, scheduler: core, ended: ended, stopping: map[yarn.ContainerID]chan struct{}{},
		masterSecret: token.NewSecret(), nodeSecret: token.NewSecret(), containerSecret: token.NewSecret(),
	}, nil
}

type world struct{ *env.Env }

func (w world) Groups(user string) []string { return w.Env.Groups(user) }
func (w world) Now() time.Time              { return w.Clock.Now() }
func (w world) WebURL() string              { return "http://" + w.Address(env.ResourceManagerWeb).String() }

func (w world) NodeAddresses(node int) (id, web string) {
	return w.NodeAddress(env.NodeRPC, node).String(), w.NodeAddress(env.NodeWeb, node).String()
}

// Do calls f with the scheduler locked, and then carries out what it ordered.
func (rm *ResourceManager) Do(f func(*scheduler.Scheduler)) {
	rm.mu.Lock()
	defer rm.mu.Unlock()
	f(rm.scheduler)
	for effects := rm.scheduler.Effects(); len(effects) > 0 && !rm.closed; effects = rm.scheduler.Effects() {
		for _, effect := range effects {
			rm.carryOut(effect)
		}
	}
	rm.setTimer()
}

// Ask is Do for a function with a result.
func Ask[T any](rm *ResourceManager, f func(*scheduler.Scheduler) (T, error)) (result T, err error) {
	rm.Do(func(s *scheduler.Scheduler) { result, err = f(s) })
	return result, err
}

// Try is Do for a function that can fail.
func (rm *ResourceManager) Try(f func(*scheduler.Scheduler) error) (err error) {
	rm.Do(func(s *scheduler.Scheduler) { err = f(s) })
	return err
}

func (rm *ResourceManager) carryOut(effect scheduler.Effect) {
	switch effect := effect.(type) {
	case scheduler.StartMaster:
		rm.startMaster(effect)
	case scheduler.StopContainer:
		if rm.nodes[effect.Node].Stop(effect.ID, effect.ExitStatus, effect.Diagnostics) && rm.stopping[effect.ID] == nil {
			rm.stopping[effect.ID] = make(chan struct{})
		}
	case scheduler.ApplicationEnded:
		rm.env.Log.Info("application ended", "id", effect.ID)
		if known, ok := rm.records.byID[effect.ID]; ok {
			rm.ended(known.Submission)
		}
		for _, node := range effect.Nodes {
			if !rm.nodes[node].ApplicationEnded(effect.ID) {
				rm.scheduler.LogsAggregated(effect.ID, node, true) // there are none to wait for
			}
		}
	case scheduler.ApplicationForgotten:
		rm.records.forget(effect.ID)
		for _, node := range effect.Nodes {
			rm.nodes[node].ApplicationForgotten(effect.ID)
		}
	}
}

// startMaster adds to the launch context what Hadoop's AMLauncher adds.
func (rm *ResourceManager) startMaster(order scheduler.StartMaster) {
	c, launch := order.Container, order.Submission.Master
	var credentials token.Credentials
	if len(launch.Tokens) > 0 {
		var err error
		if credentials, err = token.ParseCredentials(launch.Tokens); err != nil {
			rm.scheduler.LaunchFailed(c.ID.Attempt, exception.From(err).Java())
			return
		}
	}
	credentials.AddToken("", rm.masterToken(c.ID.Attempt))
	launch.Tokens = credentials.Marshal()
	launch.Environment = map[string]string{}
	maps.Copy(launch.Environment, order.Submission.Master.Environment)
	launch.Environment["APPLICATION_WEB_PROXY_BASE"] = "/proxy/" + c.ID.Attempt.Application.String()
	launch.Environment["APP_SUBMIT_TIME_ENV"] = strconv.FormatInt(order.Submitted.UnixMilli(), 10)
	rm.nodes[c.Node].StartMaster(env.Container{
		ID: c.ID, User: c.User, Resource: c.Size, Launch: launch, LogAggregation: order.Submission.LogAggregation, Judged: rm.observer.Launching,
	})
}

func (rm *ResourceManager) setTimer() {
	wake := rm.scheduler.Wake()
	if rm.closed {
		wake = time.Time{}
	}
	if wake.Equal(rm.timerDue) {
		return
	}
	if rm.timer != nil {
		rm.timer.Stop()
	}
	rm.timer, rm.timerDue = nil, wake
	if !wake.IsZero() {
		rm.timer = rm.env.Clock.AfterFunc(wake.Sub(rm.env.Clock.Now()), func() {
			rm.Do(func(s *scheduler.Scheduler) {
				rm.timerDue = time.Time{}
				s.Expire()
			})
		})
	}
}

// awaitStopped returns once the processes of the chosen containers that are being stopped have gone.
func (rm *ResourceManager) awaitStopped(ctx context.Context, chosen func(yarn.ContainerID) bool) {
	rm.mu.Lock()
	stopping := maps.Clone(rm.stopping)
	rm.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, stopPatience)
	defer cancel()
	for id, gone := range stopping {
		if chosen(id) {
			select {
			case <-gone:
			case <-ctx.Done():
			}
		}
	}
}

// Kill ends an application and waits for its processes. As in Hadoop, the first answer for a live one is "not complete".
func (rm *ResourceManager) Kill(ctx context.Context, user string, id yarn.ApplicationID, diagnostics string) (complete bool, err error) {
	complete, err = Ask(rm, func(s *scheduler.Scheduler) (bool, error) { return s.Kill(user, id, diagnostics) })
	rm.awaitStopped(ctx, func(c yarn.ContainerID) bool { return c.Attempt.Application == id })
	return complete, err
}

// Reset kills and forgets all applications, and waits for their processes.
func (rm *ResourceManager) Reset() {
	rm.Do(func(s *scheduler.Scheduler) {
		s.Forget()
		rm.records = records{}
	})
	rm.awaitStopped(context.Background(), func(yarn.ContainerID) bool { return true })
}

// Close stops the timer, and gives the nodes no further orders.
func (rm *ResourceManager) Close() error {
	rm.Do(func(*scheduler.Scheduler) { rm.closed = true })
	return nil
}
