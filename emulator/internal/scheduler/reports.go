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

// How reports name the label "", and no label.
const (
	defaultPartition = "<DEFAULT_PARTITION>"
	labelNotSet      = "<Not set>"
)

// Filter narrows a list of applications. A zero time is no bound.
type Filter struct {
	yarn.ApplicationFilter
	StartedFrom, StartedTo   time.Time
	FinishedFrom, FinishedTo time.Time
	ViewableOnly, OwnOnly    bool
}

// Report is what the user may see of an application.
func (s *Scheduler) Report(user string, id yarn.ApplicationID) (yarn.ApplicationReport, error) {
	app, err := s.find(id)
	if err != nil {
		return yarn.ApplicationReport{}, err
	}
	return s.report(user, app), nil
}

// Applications reports those that match, oldest first.
func (s *Scheduler) Applications(user string, filter Filter) []yarn.ApplicationReport {
	var reports []yarn.ApplicationReport
	for app := range s.all() {
		if filter.Limit > 0 && int64(len(reports)) == filter.Limit {
			break
		}
		if s.matches(filter, app) && (!filter.OwnOnly || app.user == user) && (!filter.ViewableOnly || s.may(user, yarn.ViewApp, app)) {
			reports = append(reports, s.report(user, app))
		}
	}
	return reports
}

func (s *Scheduler) matches(f Filter, app *application) bool {
	inQueue := func(name string) bool {
		q := s.findQueue(name)
		if q == nil || app.queue == nil {
			return name == app.queueName
		}
		return q == app.queue || !app.done && strings.HasPrefix(app.queue.path, q.path+".")
	}
	within := func(t, from, to time.Time) bool {
		t = t.Truncate(time.Millisecond)
		return !t.Before(from) && (to.IsZero() || !t.After(to))
	}
	return anyOf(f.States, func(state yarn.State) bool { return state == app.state }) &&
		anyOf(f.Types, func(kind string) bool { return strings.EqualFold(kind, app.Type) }) &&
		anyOf(f.Tags, func(tag string) bool { return slices.Contains(app.Tags, strings.ToLower(tag)) }) &&
		anyOf(f.Users, func(user string) bool { return user == app.user }) &&
		anyOf(f.Queues, inQueue) &&
		(f.Name == "" || f.Name == app.Name) &&
		within(app.submitted, f.StartedFrom, f.StartedTo) && within(app.finished, f.FinishedFrom, f.FinishedTo)
}

func anyOf[T any](choices []T, matches func(T) bool) bool {
	return len(choices) == 0 || slices.ContainsFunc(choices, matches)
}

func (s *Scheduler) report(user string, app *application) yarn.ApplicationReport {
	none := yarn.Resource{MemoryMB: -1, VCores: -1}
	report := yarn.ApplicationReport{
		ID: app.ID, Attempt: yarn.AttemptID{Application: app.ID, Number: -1},
		Name: app.Name, Type: app.Type, User: app.user, Queue: app.queueName, Priority: app.priority,
		Tags: slices.Clone(app.Tags), Unmanaged: app.Unmanaged, State: app.state, FinalStatus: app.finalStatus(),
		Host: NotAvailable, RPCPort: -1, TrackingURL: NotAvailable, OriginalTrackingURL: NotAvailable, Diagnostics: NotAvailable,
		Submitted: app.submitted, Started: app.submitted, Launched: app.launched, Finished: app.finished,
		Usage:     yarn.Usage{Containers: -1, Used: none, Reserved: none, Needed: none},
		NodeLabel: app.label, MasterNodeLabel: app.masterLabel,
	}
	if !app.expires.IsZero() {
		report.Lifetime.Expires = app.expires
		if !app.state.Ended() {
			report.Lifetime.Remaining = max(0, app.expires.Sub(s.world.Now()))
		}
	}
	if !s.may(user, yarn.ViewApp, app) {
		return report
	}
	report.Diagnostics, report.TrackingURL = app.diagnostics, s.proxyURL(app.ID)
	if at := app.current(); at != nil {
		current := s.attemptReport(at)
		report.Attempt, report.Host, report.RPCPort, report.Progress = at.id, at.host, at.port, at.progress
		report.TrackingURL, report.OriginalTrackingURL = current.TrackingURL, current.OriginalTrackingURL
		report.Diagnostics = withNote(at.note, cmp.Or(app.diagnostics, s.attemptDiagnostics(at)))
		report.LogStatus = s.logStatus(app)
		s.measure(app, &report.Usage)
	}
	return report
}

func (app *application) finalStatus() yarn.FinalStatus {
	switch at := app.current(); {
	case at != nil && at.finalStatus != "":
		return at.finalStatus
	case app.state == yarn.StateKilled:
		return yarn.FinalKilled
	case app.state.Ended():
		return yarn.FinalFailed
	}
	return yarn.FinalUndefined
}

func (s *Scheduler) measure(app *application, usage *yarn.Usage) {
	memory, cores, now := app.memoryMillis, app.coreMillis, s.world.Now()
	for _, c := range app.containers {
		m, n := c.held(now)
		memory, cores = memory+m, cores+n
	}
	if !app.done {
		*usage = yarn.Usage{
			Containers: len(app.containers), Used: app.used, Needed: app.used,
			QueuePercent:   float32(100 * s.share(app.used, s.guaranteed(app.queue))),
			ClusterPercent: float32(100 * s.share(app.used, s.total)),
		}
	}
	usage.MemorySeconds, usage.VCoreSeconds = memory/1000, cores/1000
}

func withNote(note, diagnostics string) string {
	if note == "" || diagnostics == "" {
		return note + diagnostics
	}
	return note + "\n" + diagnostics
}

// attemptDiagnostics says, until the master has registered, what the attempt is waiting for.
func (s *Scheduler) attemptDiagnostics(at *attempt) string {
	app, q := at.app, at.app.queue
	since := "[" + at.started.Format("Mon Jan 02 15:04:05 -0700 2006") + "] "
	switch {
	case at.state == yarn.AttemptLaunched:
		return "AM container is launched, waiting for AM container to Register with RM"
	case at.state != yarn.AttemptScheduled:
		return at.diagnostics
	case !app.activated:
		return since + fmt.Sprintf("Application is added to the scheduler and is not yet activated. %s Details : AM Partition = %s; "+
			"AM Resource Request = %v; Queue Resource Limit for AM = %v; User AM Resource Limit of the queue = %v; Queue AM Resource Usage = %v; ",
			s.whyInactive(app), defaultPartition, app.masterSize, s.masterLimit(q), s.userMasterLimit(q), q.masters)
	}
	return since + fmt.Sprintf("Application is Activated, waiting for resources to be assigned for AM.  Details : AM Partition = %s ; "+
		"Partition Resource = %v ; Queue's Absolute capacity = %.1f %% ; Queue's Absolute used capacity = %.1f %% ; "+
		"Queue's Absolute max capacity = %.1f %% ; Queue's capacity (absolute resource) = %v ; "+
		"Queue's used capacity (absolute resource) = %v ; Queue's max capacity (absolute resource) = %v ; ",
		defaultPartition, s.total, 100*s.guaranteedShare(q), 100*s.share(q.used, s.total), 100*s.maximumShare(q),
		s.guaranteed(q), q.used, times(s.total, s.maximumShare(q)))
}

func (s *Scheduler) applicationPage(id yarn.ApplicationID) string {
	return s.world.WebURL() + "/cluster/app/" + id.String()
}

func (s *Scheduler) proxyURL(id yarn.ApplicationID) string {
	return s.world.WebURL() + "/proxy/" + id.String() + "/"
}

func (s *Scheduler) attemptReport(at *attempt) yarn.AttemptReport {
	report := yarn.AttemptReport{
		ID: at.id, State: at.state, Host: at.host, RPCPort: at.port,
		TrackingURL: s.proxyURL(at.app.ID), OriginalTrackingURL: at.trackingURL,
		Diagnostics: withNote(at.note, s.attemptDiagnostics(at)), Started: at.started, Finished: at.finished,
	}
	if at.state == yarn.AttemptFailed || at.state == yarn.AttemptKilled {
		report.TrackingURL = s.applicationPage(at.app.ID)
		report.OriginalTrackingURL = report.TrackingURL
	} else if at.app.Unmanaged {
		report.TrackingURL = at.trackingURL
	}
	if at.master != nil {
		report.MasterContainer = at.master.ID
	}
	return report
}

func (s *Scheduler) findToView(user string, id yarn.ApplicationID) (*application, error) {
	app, err := s.find(id)
	if err == nil && !s.may(user, yarn.ViewApp, app) {
		return nil, exception.Yarn.Errorf("User %s does not have privilege to see this application %s", user, id)
	}
	return app, err
}

func (app *application) attempt(id yarn.AttemptID) (*attempt, error) {
	if id.Number < 1 || int(id.Number) > len(app.attempts) {
		return nil, exception.AttemptNotFound.Errorf("ApplicationAttempt with id '%s' doesn't exist in RM.", id)
	}
	return app.attempts[id.Number-1], nil
}

func (s *Scheduler) attemptToView(user string, id yarn.AttemptID) (*attempt, error) {
	app, err := s.findToView(user, id.Application)
	if err != nil {
		return nil, err
	}
	return app.attempt(id)
}

// AttemptDetail is an attempt's report with the node of its master, -1 if it had none.
type AttemptDetail struct {
	yarn.AttemptReport
	MasterNode int
}

// Attempts reports an application's, oldest first.
func (s *Scheduler) Attempts(user string, id yarn.ApplicationID) ([]AttemptDetail, error) {
	app, err := s.findToView(user, id)
	if err != nil {
		return nil, err
	}
	var details []AttemptDetail
	for _, at := range app.attempts {
		detail := AttemptDetail{s.attemptReport(at), -1}
		if at.master != nil {
			detail.MasterNode = at.master.Node
		}
		details = append(details, detail)
	}
	return details, nil
}

// Attempt reports one attempt.
func (s *Scheduler) Attempt(user string, id yarn.AttemptID) (yarn.AttemptReport, error) {
	at, err := s.attemptToView(user, id)
	if err != nil {
		return yarn.AttemptReport{}, err
	}
	return s.attemptReport(at), nil
}

// Containers reports those that the application holds now, whichever of its attempts is named, as Hadoop does.
func (s *Scheduler) Containers(user string, id yarn.AttemptID) ([]yarn.ContainerReport, error) {
	at, err := s.attemptToView(user, id)
	if err != nil {
		return nil, err
	}
	var reports []yarn.ContainerReport
	for _, c := range inOrder(at.app.containers) {
		reports = append(reports, s.containerReport(c))
	}
	return reports, nil
}

// Container reports one that has not ended.
func (s *Scheduler) Container(user string, id yarn.ContainerID) (yarn.ContainerReport, error) {
	if _, err := s.attemptToView(user, id.Attempt); err != nil {
		return yarn.ContainerReport{}, err
	}
	if c := s.containers[id]; c != nil {
		return s.containerReport(c), nil
	}
	return yarn.ContainerReport{}, exception.ContainerNotFound.Errorf("Container with id '%s' doesn't exist in RM.", id)
}

func (s *Scheduler) containerReport(c *container) yarn.ContainerReport {
	id, web := s.world.NodeAddresses(c.Node)
	return yarn.ContainerReport{
		ID: c.ID, State: yarn.ContainerRunning, Resource: c.Size, Priority: c.Priority, Created: c.Created,
		Node: id, NodeURL: "http://" + web, LogURL: LogURL(web, c.ID, c.User),
	}
}

// LogURL is the page of a container's logs on its node's web server.
func LogURL(web string, id yarn.ContainerID, user string) string {
	return fmt.Sprintf("http://%s/node/containerlogs/%s/%s", web, id, user)
}
