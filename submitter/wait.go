package submitter

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/patience"
)

const (
	shortestGap   = time.Millisecond
	eventsPerCall = 1000

	// startPatience is how long a job may wait for its master before the log says why.
	startPatience = 30 * time.Second
	// queuePatience is that wait when the doctor knows the cause.
	queuePatience = 3 * time.Second
)

// JobError is a job that failed or was killed.
type JobError struct {
	Status mapreduce.Status
	// Task says why the attempt that made the job fail did so, with the end of its standard error. It is empty if the
	// job's diagnostics say it, or no task was the cause.
	Task string
}

// Error gives Hadoop's words, followed by the task's failure.
func (e *JobError) Error() string {
	message := fmt.Sprintf("Job %s failed with state %s due to: %s", e.Status.ID, e.Status.State, strings.TrimSpace(e.Status.Diagnostics))
	return strings.TrimSpace(message + "\n" + e.Task)
}

// Wait returns when the job has ended. If it did not succeed, the error is a *JobError, and the result is filled too.
// The counters are nil if neither the job's master nor a history server gave them. If ctx ends first, the job goes on.
func (h *Handle) Wait(ctx context.Context) (mapreduce.Result, error) {
	defer h.run.hold()()
	h.client.logf("Running job: %s", h.id)
	m := monitor{Handle: h}
	status, err := m.follow(ctx)
	result := mapreduce.Result{Status: status}
	if err != nil {
		return result, err
	}
	var countersErr error
	result.Counters, countersErr = h.run.counters(ctx)
	if status.State == mapreduce.JobSucceeded {
		h.client.logf("Job %s completed successfully", h.id)
	} else {
		err = doctor.Explain(m.failure(ctx, status), h.settings)
	}
	if countersErr != nil {
		h.client.logf("Counters not available: %v", countersErr)
	} else if result.Counters != nil {
		h.client.logf("%s", result.Counters)
	}
	return result, err
}

// monitor follows a job for one call of Wait.
type monitor struct {
	*Handle
	progress   string
	waitCause  string
	examined   time.Duration // how long the job had waited when the doctor last looked for the cause
	eventsSeen int
	failed     []mapreduce.TaskAttemptID
}

func (m *monitor) follow(ctx context.Context) (last mapreduce.Status, err error) {
	r := m.settings.Reader()
	longestGap := r.Duration("mapreduce.client.completion.pollinterval", 5*time.Second)
	if m.client.log != nil || m.client.onProgress != nil {
		longestGap = min(longestGap, r.Duration("mapreduce.client.progressmonitor.pollinterval", time.Second))
	}
	if err := r.Err(); err != nil {
		m.client.logf("Polling at the default pace: %v", err) // the job runs already
	}
	last.ID = m.id
	watch := patience.NewWatch(m.client.site, m.client.site.Reader())
	for start := time.Now(); ; {
		status, err := m.run.status(ctx)
		switch {
		case err == nil:
			last = status
			watch.Answered()
			if m.report(ctx, status, time.Since(start)); status.State.Done() {
				return status, nil
			}
		case !watch.Outlasts(err):
			return last, err
		}
		// The gap grows with the job's age, so polling adds the same small share to a short job as to a long one.
		gap := time.Since(start) / 32
		if status.State == mapreduce.JobPrep {
			gap *= 8 // a queue of jobs that asked as often would leave their cluster no time to run them
		}
		gap = max(shortestGap, min(gap, longestGap))
		if err := sleep(ctx, gap, m.run.ended()); err != nil {
			return last, err
		}
	}
}

func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) error {
	select {
	case <-time.After(d):
	case <-wake:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (m *monitor) report(ctx context.Context, status mapreduce.Status, waited time.Duration) {
	if status.State == mapreduce.JobPrep {
		if m.client.log != nil && waited > m.examined+queuePatience {
			m.examined = waited
			m.reportWait(status, waited)
		}
		return
	}
	if m.client.log != nil && status.State != mapreduce.JobSucceeded {
		m.readEvents(ctx)
	}
	progress := fmt.Sprintf(" map %.0f%% reduce %.0f%%", 100*status.MapProgress, 100*status.ReduceProgress)
	switch {
	case progress == m.progress:
	case m.client.onProgress != nil:
		m.client.onProgress(status)
	default:
		m.client.logf("%s", progress)
	}
	m.progress = progress
}

// reportWait says why the job has not started, where Hadoop's client falls silent.
func (m *monitor) reportWait(status mapreduce.Status, waited time.Duration) {
	if findings := doctor.Text("the ResourceManager", status.Diagnostics); findings.HasError() && findings[0].Cause != m.waitCause {
		m.waitCause = findings[0].Cause
		m.client.logFindings(findings)
	} else if m.waitCause == "" && waited > startPatience {
		m.waitCause = "unknown"
		m.client.logf("Job %s has not started yet: %s", m.id, strings.TrimSpace(status.Diagnostics))
	}
}

// readEvents notes the attempts that have failed since the last call. Those that it cannot get now, it gets next time.
func (m *monitor) readEvents(ctx context.Context) {
	for !m.client.overHTTP {
		events, _ := m.run.events(ctx, m.eventsSeen, eventsPerCall)
		m.eventsSeen += len(events)
		for _, event := range events {
			if !event.failed() {
				continue
			}
			m.client.logf("Task Id : %s, Status : FAILED", event.Attempt)
			m.failed = append(m.failed, event.Attempt)
		}
		if len(events) < eventsPerCall {
			return
		}
	}
}

func (m *monitor) failure(ctx context.Context, status mapreduce.Status) error {
	m.readEvents(ctx)
	failure := &JobError{Status: status}
	if y, onYARN := m.run.(*yarnRun); onYARN {
		failure.Task = y.blame(ctx, status.Diagnostics, m.failed)
		if err := y.removeStaged(ctx); err != nil {
			m.client.logf("Cleaning up the staging area failed: %v", err)
		}
	}
	return failure
}
