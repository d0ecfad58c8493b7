package scheduler

import (
	"errors"
	"strings"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/acl"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

const queuePrefix = "yarn.scheduler.capacity."

// settings are those that hold for the whole cluster.
type settings struct {
	calculator
	maximum yarn.Resource // of one container

	aclsEnabled    bool
	admins         acl.List
	daemonUser     string
	labelsEnabled  bool
	aggregatesLogs bool

	maxApplications          int
	maxCompleted             int
	maxPriority              int32
	maxTags, maxTagLength    int
	attempts, globalAttempts int

	masterExpiry, containerExpiry time.Duration

	mappings         []mapping
	mappingsOverride bool
}

func readSettings(r *conf.Reader, daemonUser string) settings {
	checkSupported(r)
	s := settings{
		maximum:          readAllocation(r, "maximum"),
		aclsEnabled:      r.Bool("yarn.acl.enable", false),
		admins:           acl.Parse(r.String("yarn.admin.acl", "*")),
		labelsEnabled:    r.Bool("yarn.node-labels.enabled", false),
		aggregatesLogs:   r.Bool("yarn.log-aggregation-enable", false),
		maxApplications:  r.Int(queuePrefix+"maximum-applications", 10000),
		maxCompleted:     max(0, r.Int("yarn.resourcemanager.max-completed-applications", 1000)),
		maxPriority:      int32(r.Int("yarn.cluster.max-application-priority", 0)),
		maxTags:          r.Int("yarn.resourcemanager.application.max-tags", 10),
		maxTagLength:     r.Int("yarn.resourcemanager.application.max-tag.length", 100),
		attempts:         r.Int("yarn.resourcemanager.am.max-attempts", 2),
		masterExpiry:     r.Duration("yarn.am.liveness-monitor.expiry-interval-ms", 15*time.Minute),
		containerExpiry:  r.Duration("yarn.resourcemanager.rm.container-allocation.expiry-interval-ms", 10*time.Minute),
		mappings:         readMappings(r),
		mappingsOverride: r.Bool(queuePrefix+"queue-mappings-override.enable", false),
	}
	s.daemonUser = daemonUser
	s.minimum = readAllocation(r, "minimum")
	s.countsCores = strings.HasSuffix(r.Trimmed(queuePrefix+"resource-calculator", ""), "DominantResourceCalculator")
	s.globalAttempts = s.attempts
	if key := "yarn.resourcemanager.am.global.max-attempts"; r.Trimmed(key, "") != "" {
		s.globalAttempts = r.Int(key, 0)
	}
	if s.attempts <= 0 {
		r.Reject("yarn.resourcemanager.am.max-attempts", errors.New("it must be above 0"))
	}
	if s.minimum.MemoryMB > s.maximum.MemoryMB {
		r.Reject("yarn.scheduler.minimum-allocation-mb", errors.New("it is above yarn.scheduler.maximum-allocation-mb"))
	}
	if s.minimum.VCores > s.maximum.VCores {
		r.Reject("yarn.scheduler.minimum-allocation-vcores", errors.New("it is above yarn.scheduler.maximum-allocation-vcores"))
	}
	return s
}

func readAllocation(r *conf.Reader, bound string) yarn.Resource {
	positive := func(unit string) int {
		key := "yarn.scheduler." + bound + "-allocation-" + unit
		value := r.Int(key, 0)
		if value <= 0 {
			r.Reject(key, errors.New("it must be above 0"))
		}
		return max(value, 1)
	}
	return yarn.Resource{MemoryMB: int64(positive("mb")), VCores: int32(positive("vcores"))}
}

// checkSupported refuses settings under which a real cluster would place applications otherwise than this one.
func checkSupported(r *conf.Reader) {
	if key := "yarn.resourcemanager.scheduler.class"; !strings.HasSuffix(r.Trimmed(key, "CapacityScheduler"), "CapacityScheduler") {
		r.Reject(key, errors.New("the emulator has only the CapacityScheduler"))
	}
	if key := queuePrefix + "mapping-rule-format"; r.Trimmed(key, "legacy") != "legacy" {
		r.Reject(key, errors.New("the emulator reads only the legacy format, in "+queuePrefix+"queue-mappings"))
	}
}
