package emulator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/bobbin/bobbin/emulator/internal/clock"
	"github.com/bobbin/bobbin/emulator/internal/fault"
	"github.com/bobbin/bobbin/emulator/internal/webhdfs"
)

// Injected is a fault in a cluster.
type Injected struct {
	fault   Fault
	cluster *Cluster
	trigger *fault.Fault // of a fault that has an Op
	removed chan struct{}

	// Guarded by the cluster's injections.
	holding  bool
	occasion *fault.Fault // of a condition that services ask about
	expiry   *clock.Timer
}

// injections are a cluster's faults, oldest first.
type injections struct {
	sync.Mutex
	list []*Injected
}

// keptFaults is how many faults there may be before the oldest that has done its work gives way to a new one.
const keptFaults = 1000

// makeRoom needs the lock.
func (all *injections) makeRoom() {
	if len(all.list) < keptFaults {
		return
	}
	done := func(in *Injected) bool { return in.trigger != nil && in.trigger.Spent() && in.fault.Condition == "" }
	if i := slices.IndexFunc(all.list, done); i >= 0 {
		all.remove(i)
	}
}

// remove needs the lock.
func (all *injections) remove(i int) {
	in := all.list[i]
	all.list = slices.Delete(all.list, i, i+1)
	in.cluster.env.Faults.Remove(in.trigger)
	in.end()
	close(in.removed)
}

// Inject puts a fault into the cluster, for a test whose faults are known to be valid: it panics where AddFault would
// return an error.
func (c *Cluster) Inject(f Fault) *Injected {
	injected, err := c.AddFault(f)
	if err != nil {
		panic(err)
	}
	return injected
}

// AddFault puts a fault into the cluster. It refuses one that could never fire, such as one with a misspelt Op.
func (c *Cluster) AddFault(f Fault) (*Injected, error) {
	c.injections.Lock()
	defer c.injections.Unlock()
	if err := cmp.Or(f.check(), c.checkTarget(f)); err != nil {
		return nil, fmt.Errorf("fault %q: %w", f, err)
	}
	c.injections.makeRoom()
	in := &Injected{fault: f, cluster: c, removed: make(chan struct{})}
	c.injections.list = append(c.injections.list, in)
	if f.Op == "" {
		in.begin()
		return in, nil
	}
	rule := f.rule(fault.Call, f.Op)
	if rule.Owner = in; f.Condition != "" {
		rule.Times = max(rule.Times, 1)
	}
	in.trigger = c.env.Faults.Add(rule)
	return in, nil
}

func (f Fault) rule(kind fault.Kind, subject string) fault.Rule {
	return fault.Rule{Kind: kind, Subject: subject, Skip: f.Skip, Times: f.Times, Chance: f.Chance, Seed: f.Seed}
}

func (f Fault) queue() string { return cmp.Or(f.Queue, "default") }

func (c *Cluster) checkTarget(f Fault) error {
	fits := func(name string) bool { return fault.Matches(f.Op, name) }
	switch {
	case f.Node < 0 || f.Node >= c.config.Nodes:
		return fmt.Errorf("there is no node %d: this cluster's are 0 to %d", f.Node, c.config.Nodes-1)
	case f.Op != "" && !strings.Contains(f.Op, "/") && !slices.ContainsFunc(append(c.ports.Methods(), webhdfs.Operations()...), fits):
		return fmt.Errorf("the emulator serves no call named %s", f.Op)
	case (f.Condition == Failover || f.Condition == NoActive) && !c.config.HA:
		return errNoPairs
	case f.Condition == QueueFull:
		return c.settle(f) // changes nothing yet, and fails for an unknown queue
	}
	return nil
}

// Faults lists the faults that have not been removed, oldest first.
func (c *Cluster) Faults() []*Injected {
	c.injections.Lock()
	defer c.injections.Unlock()
	return slices.Clone(c.injections.list)
}

// ClearFaults removes them all.
func (c *Cluster) ClearFaults() {
	for _, in := range c.Faults() {
		in.Remove()
	}
}

// Fault is what was injected.
func (in *Injected) Fault() Fault { return in.fault }

// Fired is how many calls, blocks, transfers or containers the fault has hit, or how often its condition began.
func (in *Injected) Fired() int {
	in.cluster.injections.Lock()
	defer in.cluster.injections.Unlock()
	switch {
	case in.trigger != nil:
		return in.trigger.Fired()
	case in.occasion != nil:
		return in.occasion.Fired()
	}
	return 1
}

// Remove ends the fault and its condition, and lets go of the calls that it is delaying.
func (in *Injected) Remove() {
	all := &in.cluster.injections
	all.Lock()
	defer all.Unlock()
	if i := slices.Index(all.list, in); i >= 0 {
		all.remove(i)
	}
}
