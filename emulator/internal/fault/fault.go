// Package fault keeps the faults that a test has injected into a cluster, and decides when they strike.
package fault

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Kind is what goes wrong.
type Kind string

// The kinds. A service asks about one at the point where it would show.
const (
	Call                Kind = "call"
	DiskFull            Kind = "disk-full"
	DataNodeUnreachable Kind = "datanode-unreachable"
	NoDataNode          Kind = "no-datanode"
	MemoryKill          Kind = "memory-kill"
)

// Rule says where and when a fault strikes.
type Rule struct {
	Kind    Kind
	Subject string // a call's name or a container's, in which * stands for any text; empty for all

	Skip, Times int     // occasions to let pass first, and then to strike on; 0 times is no limit
	Chance      float64 // 0 is always
	Seed        uint64

	Owner any // for the one who added the rule, to find what it is to do
}

// Fault is a rule in force.
type Fault struct {
	Rule
	fired atomic.Int64

	// Guarded by the Set.
	seen   int
	random *rand.Rand
}

// Fired is how often the fault has struck.
func (f *Fault) Fired() int { return int(f.fired.Load()) }

// Spent reports whether it will strike no more.
func (f *Fault) Spent() bool { return f.Times > 0 && f.Fired() >= f.Times }

// Set is a cluster's faults. The zero value, and nil, have none.
type Set struct {
	mu     sync.Mutex
	faults []*Fault
	count  atomic.Int32 // spares a healthy cluster's calls the lock
}

// Add puts a rule in force.
func (s *Set) Add(rule Rule) *Fault {
	f := &Fault{Rule: rule, random: rand.New(rand.NewPCG(rule.Seed, 0))}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, f)
	s.count.Store(int32(len(s.faults)))
	return f
}

// Remove ends a fault.
func (s *Set) Remove(f *Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = slices.DeleteFunc(s.faults, func(other *Fault) bool { return other == f })
	s.count.Store(int32(len(s.faults)))
}

// Empty reports whether there are no faults at all.
func (s *Set) Empty() bool { return s == nil || s.count.Load() == 0 }

// Strike counts an occasion, and returns the oldest fault that strikes on it, or nil. A subject may go by several names.
func (s *Set) Strike(kind Kind, names ...string) *Fault {
	if s.Empty() {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.faults {
		if f.Kind != kind || f.Spent() || !slices.ContainsFunc(names, f.covers) {
			continue
		}
		if f.seen++; f.seen > f.Skip && (f.Chance == 0 || f.random.Float64() < f.Chance) {
			f.fired.Add(1)
			return f
		}
	}
	return nil
}

// Strikes is Strike for a service that only needs to know whether.
func (s *Set) Strikes(kind Kind, subject string) bool { return s.Strike(kind, subject) != nil }

// Holds reports whether a fault of this kind may still strike, and counts nothing.
func (s *Set) Holds(kind Kind) bool {
	if s.Empty() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.faults, func(f *Fault) bool { return f.Kind == kind && !f.Spent() })
}

func (f *Fault) covers(name string) bool { return f.Subject == "" || Matches(f.Subject, name) }

// Matches reports whether name fits a pattern in which * stands for any text.
func Matches(pattern, name string) bool {
	prefix, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == name
	}
	name, fits := strings.CutPrefix(name, prefix)
	parts := strings.Split(rest, "*")
	for _, part := range parts[:len(parts)-1] {
		if fits {
			_, name, fits = strings.Cut(name, part)
		}
	}
	return fits && strings.HasSuffix(name, parts[len(parts)-1])
}
