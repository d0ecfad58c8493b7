package resourcemanager

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// maxRefused is how many refused submissions are kept. The others last as long as their applications.
const maxRefused = 1000

// records are the submissions as they arrived, one for each id.
type records struct {
	byID    map[yarn.ApplicationID]record
	arrived int64
	refused []yarn.ApplicationID // oldest first
}

type record struct {
	env.Submission
	arrival int64
}

func (r *records) add(submission env.Submission) {
	if r.byID == nil {
		r.byID = map[yarn.ApplicationID]record{}
	}
	r.arrived++
	r.byID[submission.ID] = record{submission, r.arrived}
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
func (rm *ResourceManager) Submit(request scheduler.Request) error {
	return rm.Try(func(s *scheduler.Scheduler) error {
		if known, ok := rm.records.byID[request.ID]; ok && known.Refusal == "" {
			return nil
		}
		submission := env.Submission{Submission: request.Submission, User: request.User, Received: rm.env.Clock.Now()}
		err := s.Submit(request)
		if err != nil {
			submission.Refusal = err.Error()
		}
		rm.records.add(submission)
		rm.env.Log.Info("application submitted", "id", request.ID, "user", request.User, "queue", request.Queue, "error", err)
		return err
	})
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
	launch := &s.Master
	launch.Commands, launch.Tokens = slices.Clone(launch.Commands), slices.Clone(launch.Tokens)
	launch.Environment, launch.Resources, launch.ACLs = maps.Clone(launch.Environment), maps.Clone(launch.Resources), maps.Clone(launch.ACLs)
	launch.ServiceData = maps.Clone(launch.ServiceData)
	for service, data := range launch.ServiceData {
		launch.ServiceData[service] = slices.Clone(data)
	}
	return s
}
