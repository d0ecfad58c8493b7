// Package nodemanager is one node: it localizes containers, launches them as a Linux machine would, and keeps their logs.
package nodemanager

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// NodeManager implements env.Node.
type NodeManager struct {
	env      *env.Env
	index    int
	rm       env.ResourceManager
	machine  *Machine
	runners  []env.Runner
	settings settings

	mu           sync.Mutex // also guards the changing fields of applications and containers
	applications map[yarn.ApplicationID]*application
	closed       bool
	leaving      map[*application]bool // forgotten, but not yet gone
}

// settings are the node's keys of yarn-site.xml.
type settings struct {
	capacity    yarn.Resource
	auxServices []string
	home        string
	killDelay   time.Duration
	tailSize    int64
	aggregate   bool
	memory      memoryLimits
}

func readSettings(site *conf.Conf) (settings, error) {
	const prefix = "yarn.nodemanager."
	r := site.Reader()
	s := settings{
		capacity:    yarn.Resource{MemoryMB: r.Int64(prefix+"resource.memory-mb", -1), VCores: int32(r.Int(prefix+"resource.cpu-vcores", -1))},
		auxServices: r.Strings(prefix + "aux-services"),
		home:        r.String(prefix+"user-home-dir", "/home/"),
		killDelay:   time.Duration(r.Int64(prefix+"sleep-delay-before-sigkill.ms", 250)) * time.Millisecond,
		tailSize:    r.Int64(prefix+"container.stderr.tail.bytes", 4096),
		aggregate:   r.Bool("yarn.log-aggregation-enable", false),
		memory:      readMemoryLimits(r),
	}
	if s.capacity.MemoryMB == -1 {
		s.capacity.MemoryMB = 8192
	}
	if s.capacity.VCores == -1 {
		s.capacity.VCores = 8
	}
	return s, r.Err()
}

// New makes the node with the given index. Runners are offered each master's container, in order.
func New(e *env.Env, index int, rm env.ResourceManager, machine *Machine, runners []env.Runner) (*NodeManager, error) {
	s, err := readSettings(e.Conf)
	return &NodeManager{
		env: e, index: index, rm: rm, machine: machine, runners: runners, settings: s,
		applications: map[yarn.ApplicationID]*application{}, leaving: map[*application]bool{},
	}, err
}

// Index implements env.Node.
func (n *NodeManager) Index() int { return n.index }

// Capacity implements env.Node.
func (n *NodeManager) Capacity() yarn.Resource { return n.settings.capacity }

func (n *NodeManager) address(service env.Service) env.Address {
	return n.env.NodeAddress(service, n.index)
}

func (n *NodeManager) id() string { return n.address(env.NodeRPC).String() }

// StartMaster implements env.Node.
func (n *NodeManager) StartMaster(order env.Container) {
	if err := n.start(order, true); err != nil {
		n.env.Log.Debug("master not started", "container", order.ID, "error", err)
	}
}

var errShuttingDown = errors.New("Container start failed as the NodeManager is in the process of shutting down")

func (n *NodeManager) start(order env.Container, isMaster bool) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closed {
		return errShuttingDown
	}
	id := order.ID.Attempt.Application
	app := n.applications[id]
	if app == nil {
		app = n.newApplication(id, order)
		n.applications[id] = app
	}
	return app.start(order, isMaster)
}

// container needs the lock.
func (n *NodeManager) container(id yarn.ContainerID) *container {
	if app := n.applications[id.Attempt.Application]; app != nil {
		return app.containers[id]
	}
	return nil
}

// Stop implements env.Node.
func (n *NodeManager) Stop(id yarn.ContainerID, exitStatus int, diagnostics string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	c := n.container(id)
	if c == nil || c.ended {
		return false
	}
	c.cancel(&stopOrder{exitStatus, diagnostics})
	return true
}

// Signal implements env.Node. A master that runs in this process takes no signals.
func (n *NodeManager) Signal(id yarn.ContainerID, signal string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if c := n.container(id); c != nil && c.launched {
		select {
		case c.signals <- signal:
		default: // it has yet to take the last one
		}
	}
}

// ApplicationEnded implements env.Node.
func (n *NodeManager) ApplicationEnded(id yarn.ApplicationID) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	app := n.applications[id]
	if app != nil {
		app.end()
	}
	return app != nil
}

// ApplicationForgotten implements env.Node.
func (n *NodeManager) ApplicationForgotten(id yarn.ApplicationID) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if app := n.applications[id]; app != nil {
		n.forget(app)
	}
}

// forget needs the lock.
func (n *NodeManager) forget(app *application) {
	delete(n.applications, app.id)
	n.leaving[app] = true
	app.end()
	app.cancel(context.Canceled)
	go func() {
		<-app.finished
		app.remove(app.logDir)
		n.mu.Lock()
		defer n.mu.Unlock()
		delete(n.leaving, app)
		close(app.gone)
	}()
}

// Reset forgets every application, and returns once their processes and files have gone.
func (n *NodeManager) Reset() {
	n.mu.Lock()
	for _, app := range n.applications {
		n.forget(app)
	}
	leaving := slices.Collect(maps.Keys(n.leaving))
	n.mu.Unlock()
	for _, app := range leaving {
		<-app.gone
	}
}

// Close is Reset for good.
func (n *NodeManager) Close() error {
	n.mu.Lock()
	n.closed = true
	n.mu.Unlock()
	n.Reset()
	return nil
}
