// Package recorder keeps each submission as it arrived, with the files that it had staged and the calls that led to it,
// so that it can be inspected after the application has cleaned up.
package recorder

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/klauspost/compress/snappy"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
	"github.com/bobbin/bobbin/emulator/internal/scheduler"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/launch"
)

// The oldest records go when there are more than these.
const (
	maxRecords = 1000
	maxBytes   = 64 << 20 // of jobs' files, compressed, and launch scripts
)

// Recorder is safe for concurrent use.
type Recorder struct {
	env  *env.Env
	hdfs *hdfs.HDFS
	rm   *resourcemanager.ResourceManager

	mu      sync.Mutex
	recent  ring
	records map[yarn.ApplicationID]*record
	order   []*record // oldest first
	bytes   int
}

type record struct {
	id yarn.ApplicationID
	staging
	launch *inspect.Launch
	steps  []inspect.Step
	bytes  int
}

// New makes a recorder that the ResourceManager tells of submissions. Calls reach it through Intercept and Wrap.
func New(e *env.Env, files *hdfs.HDFS, rm *resourcemanager.ResourceManager) *Recorder {
	r := &Recorder{env: e, hdfs: files, rm: rm, records: map[yarn.ApplicationID]*record{}}
	rm.Observe(r)
	return r
}

// Reset forgets everything.
func (r *Recorder) Reset() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.recent, r.order, r.bytes = ring{}, nil, 0
	clear(r.records)
}

// Submitted implements resourcemanager.Observer.
func (r *Recorder) Submitted(submission env.Submission) {
	staged := r.readStaging(submission)
	r.mu.Lock()
	defer r.mu.Unlock()
	rec := r.records[submission.ID]
	if rec == nil {
		rec = &record{id: submission.ID, steps: r.recent.leadingTo(submission.ID)}
		r.records[rec.id], r.order = rec, append(r.order, rec)
	}
	rec.staging = staged
	r.weigh(rec)
}

// Launching implements resourcemanager.Observer.
func (r *Recorder) Launching(id yarn.ContainerID, verdict *launch.Verdict) {
	launched := &inspect.Launch{Container: id, Script: verdict.Script.String(), Command: slices.Clone(verdict.Command), Environment: maps.Clone(verdict.Environment)}
	if java := verdict.Java; java != nil {
		launched.ClassPath, launched.Jars = java.ClassPath.Entries, java.ClassPath.Sources()
		launched.MainClass, launched.MainSource = java.MainClass, java.MainSource
	}
	if verdict.Failure != nil {
		launched.Failure = verdict.Failure.Message
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if rec := r.records[id.Attempt.Application]; rec != nil {
		rec.launch = launched
		rec.steps = addStep(rec.steps, inspect.Step{Time: r.env.Clock.Now(), Service: "YARN", Name: "master localized", Detail: id.String()})
		r.weigh(rec)
	}
}

// weigh counts a record's bytes again, and drops the oldest others that no longer fit.
func (r *Recorder) weigh(rec *record) {
	r.bytes -= rec.bytes
	rec.bytes = 0
	for _, data := range rec.files {
		rec.bytes += len(data)
	}
	if l := rec.launch; l != nil {
		rec.bytes += 2 * len(l.Script) // its expansion is about as long
		for _, jar := range l.Jars {
			rec.bytes += len(jar)
		}
	}
	for r.bytes += rec.bytes; len(r.order) > maxRecords || r.bytes > maxBytes && len(r.order) > 1; r.order = slices.Delete(r.order, 0, 1) {
		r.bytes -= r.order[0].bytes
		delete(r.records, r.order[0].id)
	}
}

// Report tells all that is known under an id, even of a submission that stopped before the ResourceManager had it.
func (r *Recorder) Report(id yarn.ApplicationID) (inspect.Report, error) {
	report, rec := inspect.Report{ID: id}, r.copyOf(id)
	report.Timeline, report.Staged, report.Launch, report.Missing = rec.steps, rec.statuses, rec.launch, rec.missing
	if submission, arrived := r.rm.Submission(id); arrived {
		report.Submission, report.Refusal = &submission.Submission, submission.Refusal
	}
	var attempts []yarn.AttemptReport
	r.rm.Do(func(s *scheduler.Scheduler) {
		if app, err := s.Report(r.env.User, id); err == nil {
			report.Application = &app
		}
		details, _ := s.Attempts(r.env.User, id)
		for _, detail := range details {
			attempts = append(attempts, detail.AttemptReport)
		}
	})
	switch recorded := rec.id == id; {
	case report.Submission == nil && (recorded || len(report.Timeline) == 0):
		return report, exception.ApplicationNotFound.Errorf("the emulator knows nothing of %s: it was never submitted here, or has been forgotten", id)
	case report.Submission == nil:
		report.Missing = []string{"the submission: it has not reached the ResourceManager"}
	case !recorded:
		report.Missing = []string{fmt.Sprintf("the files, the launch and the calls: only those of the latest %d submissions are kept, up to %d MB", maxRecords, maxBytes>>20)}
	}
	files := map[string][]byte{}
	for name, packed := range rec.files {
		files[name], _ = snappy.Decode(nil, packed) // we packed it
	}
	report.AddJob(files)
	report.AddAttempts(attempts)
	report.Mask(r.env.Conf)
	return report, nil
}

func (r *Recorder) copyOf(id yarn.ApplicationID) record {
	r.mu.Lock()
	defer r.mu.Unlock()
	rec := r.records[id]
	if rec == nil {
		return record{steps: r.recent.leadingTo(id)}
	}
	copied := *rec
	copied.steps, copied.statuses, copied.missing = slices.Clone(rec.steps), slices.Clone(rec.statuses), slices.Clone(rec.missing)
	return copied
}
