package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

// maxTypeLength is where ClientRMService cuts an application's type.
const maxTypeLength = 20

// Request is a submission with what its wire form says beyond that.
type Request struct {
	yarn.Submission
	User string
	// MasterAsks say how large the master's container is and where it may go. One of them is for Anywhere.
	MasterAsks []Ask
	// DefaultPriority stands for a priority that was left out.
	DefaultPriority bool
	// HasNodeLabel tells an empty label from one that was left out.
	HasNodeLabel bool
}

// Submit takes an application, or refuses it by error. As in Hadoop, one that its queue turns down is taken and is then
// FAILED, and an id that is known already changes nothing.
func (s *Scheduler) Submit(request Request) error {
	if err := s.checkTags(request.Tags); err != nil {
		return err
	}
	if s.applications[request.ID] != nil {
		return nil
	}
	if request.Queue == "" {
		return exception.Yarn.Errorf("Failed to place application %s in a queue and submit context queue is null or empty", request.ID)
	}
	app := s.newApplication(request)
	q, err := s.findOrMakeQueue(app.queueName)
	if err != nil {
		return exception.Yarn.Errorf("cannot make the queue %s: %v", app.queueName, err)
	}
	if err := s.sizeMaster(app, q, request.MasterAsks); err != nil {
		return err
	}
	if q != nil && !s.maySubmit(app.user, q) {
		return denied("User %s does not have permission to submit %s to queue %s", app.user, app.ID, app.queueName)
	}
	reason := s.rejection(app, q)
	if q != nil {
		app.queueName = q.path
		if request.DefaultPriority {
			app.priority = min(q.defaultPriority, s.maxPriority)
		}
	}
	s.applications[app.ID] = app
	app.listed = s.arrivals.PushBack(app)
	if reason != "" {
		s.conclude(app, yarn.StateFailed, reason)
		s.retire(app)
		return nil
	}
	s.accept(app, q)
	s.schedule()
	return nil
}

func (s *Scheduler) newApplication(request Request) *application {
	s.arrived++
	app := &application{
		Submission: request.Submission,
		user:       request.User,
		queueName:  s.place(request.User, request.Queue),
		priority:   min(request.Priority, s.maxPriority),
		arrival:    s.arrived,
		submitted:  s.world.Now(),
		containers: map[yarn.ContainerID]*container{},
		nodes:      map[int]yarn.LogStatus{},
	}
	if app.label = labelNotSet; request.HasNodeLabel {
		app.label = cmp.Or(app.NodeLabel, defaultPartition)
	}
	if runes := []rune(app.Type); len(runes) > maxTypeLength {
		app.Type = string(runes[:maxTypeLength])
	}
	app.Tags = nil
	for _, tag := range request.Tags {
		app.Tags = append(app.Tags, strings.ToLower(tag))
	}
	slices.Sort(app.Tags)
	app.Tags = slices.Compact(app.Tags)
	return app
}

func (s *Scheduler) checkTags(tags []string) error {
	invalid := func(format string, args ...any) error {
		return exception.Yarn.Errorf(string(exception.IllegalArgument)+": "+format, args...)
	}
	if len(tags) > s.maxTags {
		return invalid("Too many applicationTags, a maximum of only %d are allowed!", s.maxTags)
	}
	for _, tag := range tags {
		if len(tag) > s.maxTagLength {
			return invalid("Tag %s is too long, maximum allowed length of a tag is %d", tag, s.maxTagLength)
		}
		if strings.ContainsFunc(tag, func(r rune) bool { return r < ' ' || r > '~' }) {
			return invalid("A tag can only have ASCII characters! Invalid tag - %s", tag)
		}
	}
	return nil
}

func (s *Scheduler) sizeMaster(app *application, q *queue, asks []Ask) error {
	if app.Unmanaged {
		return nil
	}
	if len(asks) == 0 {
		return invalidResourceRequest.Errorf("Invalid resource request, no resources requested")
	}
	isAnywhere := func(ask Ask) bool { return ask.Location == Anywhere }
	at := slices.IndexFunc(asks, isAnywhere)
	if at < 0 {
		return invalidResourceRequest.Errorf("Invalid resource request, no resource request specified with *")
	}
	if slices.ContainsFunc(asks[at+1:], isAnywhere) {
		return invalidResourceRequest.Errorf("Invalid resource request, only one resource request with * is allowed")
	}
	anywhere := asks[at]
	if anywhere.Label == "" {
		anywhere.Label = app.NodeLabel
	}
	maximum := s.maximumIn(q)
	if err := s.checkAsk(anywhere, maximum); err != nil {
		return err
	}
	if app.masterLabel = defaultPartition; q == nil {
		app.masterLabel = app.label
	}
	app.masterSize = s.normalize(anywhere.Size, maximum)
	for _, ask := range asks {
		app.masterAsks = append(app.masterAsks, Ask{Location: ask.Location, Strict: ask.Strict, Size: app.masterSize, Count: 1, RequestID: -1})
	}
	return nil
}

// rejection is why q will not take a new application, or "".
func (s *Scheduler) rejection(app *application, q *queue) string {
	switch {
	case s.root.applications >= s.maxApplications:
		return fmt.Sprintf("Maximum system application limit reached,cannot accept submission of application: %s", app.ID)
	case len(s.queues[app.queueName]) > 1:
		return fmt.Sprintf("Application %s submitted by user %s to ambiguous queue: %s please use full queue path instead.", app.ID, app.user, app.queueName)
	case q == nil:
		return fmt.Sprintf("Application %s submitted by user %s to unknown queue: %s", app.ID, app.user, app.queueName)
	case !q.leaf:
		return fmt.Sprintf("Application %s submitted by user : %s to non-leaf queue : %s", app.ID, app.user, app.queueName)
	}
	if err := s.checkRoomFor(app, q); err != nil {
		return err.Error()
	}
	return ""
}

func (s *Scheduler) checkRoomFor(app *application, q *queue) error {
	all, perUser := s.applicationLimits(q)
	switch own := q.heldBy(app.user).applications; {
	case q.stopped:
		return denied("Queue %s is STOPPED. Cannot accept submission of application: %s", q.path, app.ID)
	case q.applications >= all || q.full:
		return denied("Queue %s already has %d applications, cannot accept submission of application: %s", q.path, max(q.applications, all), app.ID)
	case own >= perUser:
		return denied("Queue %s already has %d applications from user %s cannot accept submission of application: %s", q.path, own, app.user, app.ID)
	}
	return nil
}

func (s *Scheduler) accept(app *application, q *queue) {
	app.queue, app.state = q, yarn.StateAccepted
	q.account(app.user, holding{applications: 1})
	for above := range q.lineage() {
		above.submitted++
	}
	lifetime := app.Lifetime
	if lifetime <= 0 {
		lifetime = q.defaultLifetime
	}
	if q.maxLifetime > 0 && (lifetime <= 0 || lifetime > q.maxLifetime) {
		lifetime = q.maxLifetime
	}
	if lifetime > 0 {
		app.expires = s.deadline(lifetime)
	}
	s.startAttempt(app)
}

// FillQueue makes a leaf turn down applications as if it had its maximum, or take them again.
func (s *Scheduler) FillQueue(name string, full bool) error {
	q := s.findQueue(name)
	if q == nil || !q.leaf {
		return fmt.Errorf("no leaf queue is named %q", name)
	}
	q.full = full
	return nil
}

// deadline is the time d from now, at which Expire will look.
func (s *Scheduler) deadline(d time.Duration) time.Time {
	at := s.world.Now().Add(d)
	s.wakeBy(at)
	return at
}
