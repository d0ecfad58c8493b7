package flink

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/poll"
)

// reconnectTimeout is rest.retry.max-attempts times rest.retry.delay, as Flink has them by default.
const reconnectTimeout = time.Minute

// JobID is a Flink job's 32 hexadecimal digits.
type JobID string

// ParseJobID checks the form of an id.
func ParseJobID(text string) (JobID, error) {
	if decoded, err := hex.DecodeString(text); err != nil || len(decoded) != 16 {
		return "", fmt.Errorf("Cannot parse JobID from %q: it must be 32 hexadecimal digits", text)
	}
	return JobID(strings.ToLower(text)), nil
}

func (id JobID) path(rest string) string { return "/jobs/" + url.PathEscape(string(id)) + rest }

// JobStatus is a job as its cluster lists it.
type JobStatus struct {
	ID      JobID     `json:"id"`
	Name    string    `json:"name"`
	State   string    `json:"state"` // such as CREATED, RUNNING, RESTARTING, FINISHED, FAILED or CANCELED
	Started time.Time `json:"started"`
}

// Ended reports whether the job will never run again.
func (s JobStatus) Ended() bool {
	return slices.Contains([]string{"FINISHED", "FAILED", "CANCELED"}, s.State)
}

// Jobs lists the cluster's jobs, the oldest first.
func (c *Cluster) Jobs(ctx context.Context) ([]JobStatus, error) {
	var reply struct {
		Jobs []struct {
			JID         JobID
			Name, State string
			Started     int64 `json:"start-time"`
		}
	}
	err := c.call(ctx, http.MethodGet, "/jobs/overview", nil, &reply)
	jobs := []JobStatus{}
	for _, job := range reply.Jobs {
		jobs = append(jobs, JobStatus{job.JID, job.Name, job.State, time.UnixMilli(job.Started)})
	}
	slices.SortFunc(jobs, func(a, b JobStatus) int { return a.Started.Compare(b.Started) })
	return jobs, err
}

// progress is how the REST API reports on something that takes a while.
type progress struct {
	Status struct{ ID string }
}

func (p progress) completed() bool { return p.Status.ID == "COMPLETED" }

// follow asks until the reply is complete. Like RestClusterClient it outlasts a lost connection, but only to a
// JobManager that has answered, at the given time or since, and that YARN has not seen end.
func (c *Cluster) follow(ctx context.Context, path string, reply interface{ completed() bool }, answered time.Time) error {
	return poll.Until(ctx, firstPoll, longestPoll, func() (bool, error) {
		err := c.call(ctx, http.MethodGet, path, nil, reply)
		if err == nil {
			answered = time.Now()
		} else if _, lost := errors.AsType[*url.Error](err); lost && time.Since(answered) < reconnectTimeout && c.mayBeRunning(ctx) {
			return false, nil
		}
		return reply.completed(), err
	})
}

func (c *Cluster) mayBeRunning(ctx context.Context) bool {
	if c.ID == (yarn.ApplicationID{}) {
		return true
	}
	report, err := c.client.rm.Report(ctx, c.ID)
	return err == nil && report.State == yarn.StateRunning || errors.Is(err, ipc.ErrUnreachable)
}

type failureCause struct {
	StackTrace string `json:"stack-trace"`
}

// WaitJob returns when a job of a session has ended, with an error unless it succeeded.
func (c *Cluster) WaitJob(ctx context.Context, id JobID) error {
	var reply struct {
		progress
		Result struct {
			Status string       `json:"application-status"`
			Cause  failureCause `json:"failure-cause"`
		} `json:"job-execution-result"`
	}
	switch err := c.follow(ctx, id.path("/execution-result"), &reply, time.Time{}); {
	case err != nil:
		return errors.Join(err, c.whyGone(ctx))
	case reply.Result.Status == "SUCCEEDED":
		return nil
	}
	return errors.New(strings.TrimSpace(fmt.Sprintf("job %s ended %s\n%s", id, reply.Result.Status, causes(reply.Result.Cause.StackTrace))))
}

// Cancel tells a job to end, without a savepoint.
func (c *Cluster) Cancel(ctx context.Context, id JobID) error {
	return c.call(ctx, http.MethodPatch, id.path("?mode=cancel"), nil, nil)
}

// SavepointOptions say where and how a savepoint is written. The zero value takes the cluster's settings.
type SavepointOptions struct {
	Dir    string // such as hdfs:///savepoints
	Format string // canonical or native; from Flink 1.15
	Cancel bool   // for Savepoint: then cancel the job
	Drain  bool   // for Stop: first fire all event-time timers
}

// Savepoint saves a job's state, and returns the path to restore from.
func (c *Cluster) Savepoint(ctx context.Context, id JobID, options SavepointOptions) (string, error) {
	return c.operation(ctx, id.path("/savepoints"), id.path("/savepoints/"), struct {
		Dir    string `json:"target-directory,omitempty"`
		Format string `json:"formatType,omitempty"`
		Cancel bool   `json:"cancel-job"`
	}{options.Dir, strings.ToUpper(options.Format), options.Cancel})
}

// Stop ends a job with a savepoint, and returns the path to restore from.
func (c *Cluster) Stop(ctx context.Context, id JobID, options SavepointOptions) (string, error) {
	return c.operation(ctx, id.path("/stop"), id.path("/savepoints/"), struct {
		Dir    string `json:"targetDirectory,omitempty"`
		Format string `json:"formatType,omitempty"`
		Drain  bool   `json:"drain"`
	}{options.Dir, strings.ToUpper(options.Format), options.Drain})
}

// DisposeSavepoint deletes a savepoint.
func (c *Cluster) DisposeSavepoint(ctx context.Context, path string) error {
	_, err := c.operation(ctx, "/savepoint-disposal", "/savepoint-disposal/", map[string]string{"savepoint-path": path})
	return err
}

// operation starts something and fetches its result. A cluster does not shut down while a result is unfetched.
func (c *Cluster) operation(ctx context.Context, start, results string, request any) (location string, err error) {
	var started struct {
		ID string `json:"request-id"`
	}
	if err := c.call(ctx, http.MethodPost, start, request, &started); err != nil {
		return "", err
	}
	var reply struct {
		progress
		Operation struct {
			Location string
			Cause    *failureCause `json:"failure-cause"`
		}
	}
	err = c.follow(ctx, results+url.PathEscape(started.ID), &reply, time.Now())
	if cause := reply.Operation.Cause; cause != nil {
		return "", errors.New(causes(cause.StackTrace))
	}
	return reply.Operation.Location, err
}
