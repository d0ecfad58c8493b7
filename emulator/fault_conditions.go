package emulator

import (
	"slices"

	"github.com/bobbin/bobbin/emulator/internal/fault"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// fullDisks is the health report of a NodeManager whose disks are full, the commonest way to be unhealthy.
const fullDisks = "1/1 local-dirs usable space is below configured utilization percentage/no more usable space " +
	"[ local : used space above threshold of 90.0% ]"

// begin brings the fault's condition about. Like all in this file, it needs the cluster's injections locked.
func (in *Injected) begin() {
	c, f := in.cluster, in.fault
	in.end()
	in.holding = true
	switch {
	case f.Condition == ResourceManagerRestart:
		c.restartResourceManager()
	case f.Condition == Failover:
		if err := c.Failover(); err != nil {
			c.env.Log.Error("failover", "error", err)
		}
	case f.Condition.counted():
		rule := f.rule(fault.Kind(f.Condition), f.Container)
		if f.Op != "" { // the counts are the call's
			rule = fault.Rule{Kind: rule.Kind, Subject: rule.Subject}
		}
		in.occasion = c.env.Faults.Add(rule)
	default:
		_ = c.settle(f) // its node or queue was checked
	}
	if f.Condition == MemoryKill {
		for _, node := range c.nodes {
			node.OfferToMemoryFaults()
		}
	}
	if f.For > 0 {
		in.expiry = c.env.Clock.AfterFunc(f.For, func() {
			c.injections.Lock()
			defer c.injections.Unlock()
			in.end()
		})
	}
}

func (in *Injected) end() {
	if !in.holding {
		return
	}
	if in.holding = false; in.expiry != nil {
		in.expiry.Stop()
	}
	in.cluster.env.Faults.Remove(in.occasion)
	_ = in.cluster.settle(in.fault)
}

// settle puts what a fault is about into the state that the faults now in force ask for. Several may overlap.
func (c *Cluster) settle(f Fault) error {
	holds := func(condition Condition) bool {
		return slices.ContainsFunc(c.injections.list, func(in *Injected) bool {
			return in.holding && in.fault.Condition == condition && in.fault.Node == f.Node && in.fault.queue() == f.queue()
		})
	}
	switch f.Condition {
	case SafeMode:
		c.hdfs.Namespace.SetSafeMode(holds(SafeMode))
	case NoActive:
		return c.changePairs(func(state *pairState) { state.suspended = holds(NoActive) })
	case QueueFull:
		return c.resourceManager.Try(func(s *scheduler.Scheduler) error { return s.FillQueue(f.queue(), holds(QueueFull)) })
	case NodeLost, NodeUnhealthy:
		state, health := yarn.NodeRunning, ""
		if holds(NodeLost) {
			state = yarn.NodeLost
		} else if holds(NodeUnhealthy) {
			state, health = yarn.NodeUnhealthy, fullDisks
		}
		return c.resourceManager.Try(func(s *scheduler.Scheduler) error { return s.SetNodeState(f.Node, state, health) })
	}
	return nil
}

func (c *Cluster) restartResourceManager() {
	if c.env.Conf.Reader().Bool("yarn.resourcemanager.recovery.enabled", false) {
		c.resourceManager.Do((*scheduler.Scheduler).Recover)
	} else {
		c.resourceManager.Do((*scheduler.Scheduler).Forget)
	}
}
