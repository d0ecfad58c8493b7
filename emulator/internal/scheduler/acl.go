package scheduler

import (
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/acl"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

func (s *Scheduler) allows(list acl.List, user string) bool { return list.Allows(user, s.world.Groups) }

// hasRight looks at the queue and at those above it.
func (s *Scheduler) hasRight(user string, q *queue, right yarn.QueueRight) bool {
	for ; q != nil; q = q.parent {
		if s.allows(q.acls[right], user) {
			return true
		}
	}
	return false
}

func (s *Scheduler) maySubmit(user string, q *queue) bool {
	return !s.aclsEnabled || s.hasRight(user, q, yarn.SubmitApplications) || s.hasRight(user, q, yarn.AdministerQueue)
}

func (s *Scheduler) may(user string, access yarn.Access, app *application) bool {
	return !s.aclsEnabled || user == app.user || user == s.daemonUser || s.allows(s.admins, user) ||
		s.allows(acl.Parse(app.Master.ACLs[access]), user) || s.hasRight(user, app.queue, yarn.AdministerQueue)
}

// HasRight reports whether the user has a right on a queue. With ACLs off, or on an unknown queue, everyone has.
func (s *Scheduler) HasRight(user, queueName string, right yarn.QueueRight) bool {
	q := s.findQueue(queueName)
	return !s.aclsEnabled || q == nil || s.hasRight(user, q, right)
}

// QueueACLs lists the user's rights on every queue.
func (s *Scheduler) QueueACLs(user string) []yarn.QueueACL {
	var acls []yarn.QueueACL
	for q := range s.root.tree() {
		entry := yarn.QueueACL{Queue: q.path}
		for _, right := range []yarn.QueueRight{yarn.SubmitApplications, yarn.AdministerQueue} {
			if s.hasRight(user, q, right) {
				entry.Rights = append(entry.Rights, right)
			}
		}
		acls = append(acls, entry)
	}
	return acls
}

// denied is Hadoop's AccessControlException as RPCUtil wraps it.
func denied(format string, args ...any) error {
	return exception.Yarn.Errorf(string(exception.AccessControl)+": "+format, args...)
}

// forbidden is the same with Java's own class of that name, which ClientRMService uses.
func forbidden(format string, args ...any) error {
	return exception.Yarn.Errorf("java.security.AccessControlException: "+format, args...)
}

// IsDenied reports whether err is a refusal of either kind.
func IsDenied(err error) bool {
	return exception.Yarn.Matches(err) && strings.Contains(err.Error(), ".security.AccessControlException: ")
}
