package scheduler

import (
	"fmt"
	"net"
	"slices"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

type node struct {
	index          int
	capacity, used yarn.Resource
	state          yarn.NodeState
	health         string
	containers     map[yarn.ContainerID]*container
}

func (n *node) usable() bool        { return n.state == yarn.NodeRunning }
func (n *node) free() yarn.Resource { return minus(n.capacity, n.used) }

// registered is true of a node that still reports, healthy or not.
func (n *node) registered() bool { return n.usable() || n.state == yarn.NodeUnhealthy }

func (s *Scheduler) host(n *node) string {
	id, _ := s.world.NodeAddresses(n.index)
	host, _, _ := net.SplitHostPort(id)
	return host
}

// AddNode gives the cluster its next node. Nodes count from 0.
func (s *Scheduler) AddNode(capacity yarn.Resource) {
	s.nodes = append(s.nodes, &node{index: len(s.nodes), capacity: capacity, state: yarn.NodeRunning, containers: map[yarn.ContainerID]*container{}})
	s.total = plus(s.total, capacity)
	s.schedule()
}

// SetNodeState moves a node to RUNNING, UNHEALTHY, LOST and so on. One that is not RUNNING loses its containers.
func (s *Scheduler) SetNodeState(index int, state yarn.NodeState, health string) error {
	if index < 0 || index >= len(s.nodes) {
		return fmt.Errorf("there is no node %d: this cluster's are 0 to %d", index, len(s.nodes)-1)
	}
	n := s.nodes[index]
	if n.usable() {
		s.total = minus(s.total, n.capacity)
	}
	changed := n.state != state
	n.state, n.health = state, health
	if n.usable() {
		s.total = plus(s.total, n.capacity)
	} else {
		for _, c := range inOrder(n.containers) {
			s.revoke(c, yarn.ExitAborted, "Container released on a *lost* node")
		}
	}
	for app := range s.all() {
		if changed && !app.done {
			app.current().changedNodes[index] = true
		}
	}
	s.schedule()
	return nil
}

// Nodes reports those in the given states, or all.
func (s *Scheduler) Nodes(states ...yarn.NodeState) []yarn.NodeReport {
	var reports []yarn.NodeReport
	for _, n := range s.nodes {
		if len(states) == 0 || slices.Contains(states, n.state) {
			reports = append(reports, s.nodeReport(n))
		}
	}
	return reports
}

func (s *Scheduler) nodeReport(n *node) yarn.NodeReport {
	id, web := s.world.NodeAddresses(n.index)
	return yarn.NodeReport{
		ID: id, HTTPAddress: web, Rack: Rack, State: n.state,
		Capability: n.capacity, Used: n.used, Containers: len(n.containers),
		Health: n.health, HealthReported: s.world.Now(),
	}
}

// Metrics counts the nodes.
func (s *Scheduler) Metrics() yarn.ClusterMetrics {
	in := map[yarn.NodeState]int{}
	registered := 0
	for _, n := range s.nodes {
		in[n.state]++
		if n.registered() {
			registered++
		}
	}
	return yarn.ClusterMetrics{
		NodeManagers: registered, Active: in[yarn.NodeRunning], Unhealthy: in[yarn.NodeUnhealthy], Lost: in[yarn.NodeLost],
		Decommissioning: in[yarn.NodeDecommissioning], Decommissioned: in[yarn.NodeDecommissioned],
		Rebooted: in[yarn.NodeRebooted], Shutdown: in[yarn.NodeShutdown],
	}
}
