package scheduler

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
)

// maxQueues bounds the queues that submissions can bring into being.
const maxQueues = 1000

// mapping sends the applications of a user or a group to a queue, as in u:%user:%primary_group.
type mapping struct {
	group         bool
	source, queue string
}

func readMappings(r *conf.Reader) []mapping {
	const key = queuePrefix + "queue-mappings"
	var mappings []mapping
	for _, rule := range r.Strings(key) {
		parts := strings.Split(rule, ":")
		if len(parts) != 3 || parts[0] != "u" && parts[0] != "g" {
			r.Reject(key, fmt.Errorf("Illegal queue mapping %s", rule))
			continue
		}
		mappings = append(mappings, mapping{parts[0] == "g", parts[1], parts[2]})
	}
	return mappings
}

// place names the queue for a submission. A queue that the client chose stands, unless mappings override it.
func (s *Scheduler) place(user, requested string) string {
	if len(s.mappings) == 0 || requested != "default" && !s.mappingsOverride {
		return requested
	}
	groups := s.world.Groups(user)
	for _, m := range s.mappings {
		if m.group && !slices.Contains(groups, m.source) || !m.group && m.source != user && m.source != "%user" {
			continue
		}
		target := s.fillIn(m.queue, user, groups)
		if q := s.findQueue(target); q != nil && q.leaf || s.parentToBe(target) != nil {
			return target
		}
		return "default"
	}
	return requested
}

func (s *Scheduler) fillIn(target, user string, groups []string) string {
	var primary, secondary string
	if len(groups) > 0 {
		primary = groups[0]
		if i := slices.IndexFunc(groups[1:], func(group string) bool { return s.findQueue(group) != nil }); i >= 0 {
			secondary = groups[1+i]
		}
	}
	clean := func(name string) string { return strings.ReplaceAll(name, ".", "_dot_") }
	return strings.NewReplacer("%user", clean(user), "%primary_group", clean(primary), "%secondary_group", clean(secondary)).Replace(target)
}

// parentToBe is the queue that would make a child of this path on demand.
func (s *Scheduler) parentToBe(path string) *queue {
	dot := strings.LastIndexByte(path, '.')
	if dot < 0 || dot == len(path)-1 || path[dot+1:] == "root" {
		return nil
	}
	if parent := s.findQueue(path[:dot]); parent != nil && parent.template != "" && len(parent.children) < maxQueues {
		return parent
	}
	return nil
}

// findOrMakeQueue is nil for a queue that is unknown and cannot be made.
func (s *Scheduler) findOrMakeQueue(path string) (*queue, error) {
	if q := s.findQueue(path); q != nil {
		return q, nil
	}
	parent := s.parentToBe(path)
	if parent == nil {
		return nil, nil
	}
	name := path[strings.LastIndexByte(path, '.')+1:]
	if q := s.findQueue(parent.path + "." + name); q != nil {
		return q, nil
	}
	r := s.site.Reader()
	q := s.readQueue(r, parent, name, parent.template)
	if q.capacity.value == 0 {
		q.capacity = capacity{weight, 1}
		q.userLimitFactor = r.Float(parent.template+"user-limit-factor", -1)
		q.masterShare = r.Float(parent.template+"maximum-am-resource-percent", 1)
	}
	parent.children = append(parent.children, q)
	return q, r.Err()
}
