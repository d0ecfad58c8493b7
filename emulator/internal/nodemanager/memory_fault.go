package nodemanager

import "github.com/bobbin/bobbin/emulator/internal/fault"

// OfferToMemoryFaults lets an injected memory kill choose among the containers that are running now.
func (n *NodeManager) OfferToMemoryFaults() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, app := range n.applications {
		for _, c := range app.containers {
			if c.launched && !c.ended && c.ctx.Err() == nil {
				c.offerToMemoryFaults()
			}
		}
	}
}

// offerToMemoryFaults has the monitor see a container far past its limit, if a fault says so.
func (c *container) offerToMemoryFaults() {
	if c.node.env.Faults.Strikes(fault.MemoryKill, c.ID.String()) {
		used := 2*c.Resource.MemoryMB<<20 + 1
		memoryLimits{physical: true, virtualRatio: c.node.settings.memory.virtualRatio}.newMonitor(c).check(used, used)
	}
}
