package scheduler

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/acl"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

type capacityUnit int

const (
	percent  capacityUnit = iota // of the parent's
	weight                       // against the siblings' weights
	absolute                     // megabytes
)

type capacity struct {
	unit  capacityUnit
	value float64
}

// readQueue reads a queue and those below it from the keys that start with prefix.
func (s *Scheduler) readQueue(r *conf.Reader, parent *queue, name, prefix string) *queue {
	q := &queue{name: name, path: name, parent: parent, users: map[string]*holding{}}
	inherited, nobody := &queue{maximum: s.maximum}, "*"
	if parent != nil {
		q.path, inherited, nobody = parent.path+"."+name, parent, " "
		s.queues[name] = append(s.queues[name], q)
	}
	s.queues[q.path] = []*queue{q}

	q.acls = map[yarn.QueueRight]acl.List{
		yarn.SubmitApplications: acl.Parse(r.String(prefix+"acl_submit_applications", nobody)),
		yarn.AdministerQueue:    acl.Parse(r.String(prefix+"acl_administer_queue", nobody)),
	}
	q.stopped = readStopped(r, prefix+"state", inherited.stopped)
	q.capacity = readCapacity(r, prefix+"capacity", 0)
	q.limit = readCapacity(r, prefix+"maximum-capacity", 100)
	s.readLimits(r, q, inherited, prefix)
	s.readChildren(r, q, prefix)
	return q
}

func (s *Scheduler) readLimits(r *conf.Reader, q, inherited *queue, prefix string) {
	withDefault := func(key string, fallback float64) float64 {
		return r.Float(prefix+key, r.Float(queuePrefix+key, fallback))
	}
	q.masterShare = withDefault("maximum-am-resource-percent", 0.1)
	q.userLimitFactor = withDefault("user-limit-factor", 1)
	q.userLimitPercent = withDefault("minimum-user-limit-percent", 100)
	q.maxParallel = int(withDefault("max-parallel-apps", math.MaxInt32))
	q.maxApplications = r.Int(prefix+"maximum-applications", r.Int(queuePrefix+"global-queue-max-application", -1))
	q.fair = r.Trimmed(prefix+"ordering-policy", "") == "fair"
	q.defaultPriority = int32(r.Int(prefix+"default-application-priority", 0))
	q.maxLifetime = r.DurationIn(prefix+"maximum-application-lifetime", time.Second, inherited.maxLifetime)
	q.defaultLifetime = r.DurationIn(prefix+"default-application-lifetime", time.Second, inherited.defaultLifetime)

	q.maximum = inherited.maximum
	if text := r.Trimmed(prefix+"maximum-allocation", ""); text != "" {
		amount, err := parseAmount(text)
		if err != nil {
			r.Reject(prefix+"maximum-allocation", err)
		}
		q.maximum = amount
	}
	if mb := r.Int64(prefix+"maximum-allocation-mb", -1); mb >= 0 {
		q.maximum.MemoryMB = mb
	}
	if cores := r.Int(prefix+"maximum-allocation-vcores", -1); cores >= 0 {
		q.maximum.VCores = int32(cores)
	}
	if least(q.maximum, s.maximum) != q.maximum {
		r.Reject(prefix+"maximum-allocation", fmt.Errorf("Queue maximum allocation cannot be larger than the cluster setting: %v against %v", q.maximum, s.maximum))
	}
}

func (s *Scheduler) readChildren(r *conf.Reader, q *queue, prefix string) {
	if r.Bool(prefix+"auto-queue-creation-v2.enabled", false) {
		q.template = prefix + "auto-queue-creation-v2.template."
	} else if r.Bool(prefix+"auto-create-child-queue.enabled", false) {
		q.template = prefix + "leaf-queue-template."
	}
	names := r.Strings(prefix + "queues")
	stock := q.parent == nil && len(names) == 0
	if stock {
		names = []string{"default"}
	}
	for _, name := range names {
		if strings.Contains(name, ".") || name == "root" || s.queues[q.path+"."+name] != nil {
			r.Reject(prefix+"queues", fmt.Errorf("%q is not a name for a queue, or is there twice", name))
			continue
		}
		q.children = append(q.children, s.readQueue(r, q, name, prefix+name+"."))
	}
	q.leaf = len(names) == 0 && q.template == ""
	if stock && q.children[0].capacity.value == 0 {
		q.children[0].capacity = capacity{percent, 100}
	}
	if err := checkCapacities(q); err != nil {
		r.Reject(prefix+"queues", err)
	}
}

func checkCapacities(q *queue) error {
	sum := 0.0
	for _, child := range q.children {
		if child.capacity.value > 0 && child.capacity.unit != percent {
			return nil
		}
		sum += child.capacity.value
	}
	const tolerance = 0.05 // AbstractParentQueue.PRECISION, in percent
	if len(q.children) == 0 || math.Abs(sum-100) <= tolerance || sum == 0 && q.parent != nil && q.capacity.value == 0 {
		return nil
	}
	return fmt.Errorf("Illegal capacity sum of %g for children of queue %s: their capacities must add up to 100", sum/100, q.name)
}

func readStopped(r *conf.Reader, key string, inherited bool) bool {
	switch strings.ToUpper(r.Trimmed(key, "")) {
	case "":
		return inherited
	case "RUNNING":
		if inherited {
			r.Reject(key, errors.New("the parent queue is STOPPED"))
		}
		return false
	case "STOPPED":
		return true
	}
	r.Reject(key, errors.New("expected RUNNING or STOPPED"))
	return true
}

func readCapacity(r *conf.Reader, key string, fallback float64) capacity {
	text := r.Trimmed(key, "")
	if text == "" || text == "-1" {
		return capacity{percent, fallback}
	}
	if strings.HasPrefix(text, "[") {
		amount, err := parseAmount(strings.Trim(text, "[]"))
		if err != nil {
			r.Reject(key, err)
		}
		return capacity{absolute, float64(amount.MemoryMB)}
	}
	number, isWeight := strings.CutSuffix(text, "w")
	value, err := strconv.ParseFloat(number, 64)
	switch {
	case err == nil && isWeight && value >= 0 && value <= 10000:
		return capacity{weight, value}
	case err == nil && value >= 0 && value <= 100:
		return capacity{percent, value}
	}
	r.Reject(key, errors.New("expected a percentage, a weight such as 2w, or an amount such as [memory=8192,vcores=4]"))
	return capacity{}
}

// parseAmount reads "memory=8192,vcores=4", passing over other resources.
func parseAmount(text string) (yarn.Resource, error) {
	var amount yarn.Resource
	for item := range strings.SplitSeq(text, ",") {
		name, value, _ := strings.Cut(item, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if name != "memory" && name != "memory-mb" && name != "vcores" {
			continue
		}
		digits := strings.TrimRight(value, "MGTi")
		scale := map[string]int64{"": 1, "Mi": 1, "Gi": 1 << 10, "Ti": 1 << 20}[value[len(digits):]]
		number, err := strconv.ParseUint(digits, 10, 31)
		if err != nil || scale == 0 {
			return amount, fmt.Errorf("%q is not an amount of %s", value, name)
		}
		if name == "vcores" {
			amount.VCores = int32(number)
		} else {
			amount.MemoryMB = int64(number) * scale
		}
	}
	return amount, nil
}
