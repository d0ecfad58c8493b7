package nodemanager

import (
	"fmt"
	"strings"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// memoryLimits are the settings of ContainersMonitorImpl.
type memoryLimits struct {
	polled            bool
	physical, virtual bool
	virtualRatio      float64
	interval          time.Duration
}

func readMemoryLimits(r *conf.Reader) memoryLimits {
	const prefix = "yarn.nodemanager."
	interval := r.Int64(prefix+"container-monitor.interval-ms", r.Int64(prefix+"resource-monitor.interval-ms", 3000))
	return memoryLimits{
		// With the default, Hadoop leaves the limits to cgroups, even where there are none.
		polled:       !r.Bool(prefix+"resource.memory.enforced", true) && r.Bool(prefix+"container-monitor.enabled", true),
		physical:     r.Bool(prefix+"pmem-check-enabled", true),
		virtual:      r.Bool(prefix+"vmem-check-enabled", true),
		virtualRatio: r.Float(prefix+"vmem-pmem-ratio", 2.1),
		interval:     time.Duration(interval) * time.Millisecond,
	}
}

// memoryMonitor watches one container.
type memoryMonitor struct {
	memoryLimits
	container *container
	ticks     <-chan time.Time // nil when limits are not polled
	wasOver   bool
}

func (l memoryLimits) newMonitor(c *container) *memoryMonitor {
	m := &memoryMonitor{memoryLimits: l, container: c}
	if l.polled {
		m.ticks = time.Tick(l.interval)
	}
	return m
}

// check lets a container be up to twice its limit for one look, since a process that forks is counted twice.
func (m *memoryMonitor) check(virtual, physical int64) {
	physicalLimit := m.container.Resource.MemoryMB << 20
	virtualLimit := int64(float64(physicalLimit) * m.virtualRatio)
	kind, used, limit, exitStatus := "VIRTUAL", virtual, virtualLimit, yarn.ExitOverVirtualMemory
	if !m.virtual || virtual <= virtualLimit {
		kind, used, limit, exitStatus = "PHYSICAL", physical, physicalLimit, yarn.ExitOverPhysicalMemory
		if !m.physical || physical <= physicalLimit {
			m.wasOver = false
			return
		}
	}
	if m.wasOver || used > 2*limit {
		m.container.cancel(&stopOrder{exitStatus, fmt.Sprintf(
			"Container [containerID=%s] is running %dB beyond the '%s' memory limit. Current usage: %s of %s physical memory used; "+
				"%s of %s virtual memory used. Killing container.\n",
			m.container.ID, used-limit, kind, size(physical), size(physicalLimit), size(virtual), size(virtualLimit))})
	}
	m.wasOver = true
}

func size(bytes int64) string {
	amount, unit := float64(bytes)/(1<<20), "MB"
	if bytes >= 1<<30 {
		amount, unit = amount/1024, "GB"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", amount), ".0") + " " + unit
}
