package resourcemanager

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/launch"
)

// maxRefused is how many refused submissions are kept. The others last as long as their applications.
const maxRefused = 1000

// firstReportWithin is how soon after submitting a client that polls has surely asked.
const firstReportWithin = 5 * time.Second

// Observer is told of submissions, with no lock held.
type Observer interface {
	// Submitted comes before the application can have touched its files.
	Submitted(env.Submission)
	// Launching tells what a node made of a master's launch context.
	Launching(yarn.ContainerID, *launch.Verdict)
}

// Observe sets the observer, which there must be before the first submission.
func (rm *ResourceManager) Observe(observer Observer) { rm.observer = observer }

// records are the submissions as they arrived, one for each id.
type records struct {
	byID    map[yarn.ApplicationID]record
	arrived int64
	refused []yarn.ApplicationID // oldest first
}

type record struct {
	env.Submission
	arrival int64
	// accepted is the report at the moment of submission, until its client has had its first looks.
	accepted *yarn.ApplicationReport
	looks    int
}

func (r *records) add(submission env.Submission, accepted *yarn.ApplicationReport) {
	if r.byID == nil {
		r.byID = map[yarn.ApplicationID]record{}
	}
	r.arrived++
	r.byID[submission.ID] = record{Submission: submission, arrival: r.arrived, accepted: accepted}
	r.refused = slices.DeleteFunc(r.refused, func(id yarn.ApplicationID) bool { return id == submission.ID })
	if submission.Refusal != "" {
		r.refused = append(r.refused, submission.ID)
	}
	if len(r.refused) > maxRefused {
		r.forget(r.refused[0])
		r.refused = r.refused[1:]
	}
}

func (r *records) forget(id yarn.ApplicationID) { delete(r.byID, id) }

// Submit records a submission and hands it to the scheduler. One that is sent again is recorded once.
func (rm *ResourceManager) Submit(request scheduler.Request) error { return rm.admit(request, false) }

func (rm *ResourceManager) admit(request scheduler.Request, overRPC bool) error {
	submission := env.Submission{Submission: request.Submission, User: request.User, Received: rm.env.Clock.Now()}
	if known, ok := rm.Submission(request.ID); !ok || known.Refusal != "" {
		rm.observer.Submitted(submission)
	}
	return rm.Try(func(s *scheduler.Scheduler) error {
		if known, ok := rm.records.byID[request.ID]; ok && known.Refusal == "" {
			return nil
		}
		err := s.Submit(request)
		if err != nil {
			submission.Refusal = err.Error()
		}
		var accepted *yarn.ApplicationReport
		if report, _ := s.Report(request.User, request.ID); overRPC && report.State == yarn.StateAccepted {
			accepted = &report
		}
		rm.records.add(submission, accepted)
		rm.env.Log.Info("application submitted", "id", request.ID, "user", request.User, "queue", request.Queue, "error", err)
		return err
	})
}

// firstReport lets a client see an application ACCEPTED before it sees it FAILED. A launch fails here within
// milliseconds, and the stock clients would take that for a refused submission, which on a real cluster they never do.
// YarnClientImpl looks once, and MapReduce's YARNRunner once more.
func (r *records) firstReport(current yarn.ApplicationReport, user string, now time.Time) yarn.ApplicationReport {
	known := r.byID[current.ID]
	accepted := known.accepted
	if accepted == nil || user != known.User {
		return current
	}
	if known.looks++; known.looks > 1 || current.Type != "MAPREDUCE" {
		known.accepted = nil
	}
	r.byID[current.ID] = known
	if current.State == yarn.StateFailed && now.Sub(known.Received) < firstReportWithin {
		return *accepted
	}
	return current
}

// Submissions returns copies of what clients sent, oldest first.
func (rm *ResourceManager) Submissions() []env.Submission {
	rm.mu.Lock()
	kept := slices.SortedFunc(maps.Values(rm.records.byID), func(a, b record) int { return cmp.Compare(a.arrival, b.arrival) })
	rm.mu.Unlock()
	submissions := make([]env.Submission, len(kept))
	for i, r := range kept {
		submissions[i] = copyOf(r.Submission)
	}
	return submissions
}

// Refused returns copies of the submissions that were answered with an error.
func (rm *ResourceManager) Refused() (refused []env.Submission) {
	rm.mu.Lock()
	defer rm.mu.Unlock()
	for _, id := range rm.records.refused {
		refused = append(refused, copyOf(rm.records.byID[id].Submission))
	}
	return refused
}

// Submission returns a copy of what a client sent under one id.
func (rm *ResourceManager) Submission(id yarn.ApplicationID) (env.Submission, bool) {
	rm.mu.Lock()
	defer rm.mu.Unlock()
	r, ok := rm.records.byID[id]
	return copyOf(r.Submission), ok
}

func copyOf(s env.Submission) env.Submission {
	s.Tags = slices.Clone(s.Tags)
	if s.LogAggregation != nil {
		s.LogAggregation = new(*s.LogAggregation)
	}
	master := &s.Master
	master.Commands, master.Tokens = slices.Clone(master.Commands), slices.Clone(master.Tokens)
	master.Environment, master.Resources, master.ACLs = maps.Clone(master.Environment), maps.Clone(master.Resources), maps.Clone(master.ACLs)
	master.ServiceData = maps.Clone(master.ServiceData)
	for service, data := range master.ServiceData {
		master.ServiceData[service] = slices.Clone(data)
	}
	return s
}
