package submitter

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// ErrUnknownJob is the error for an id that neither the ResourceManager nor the history server knows.
var ErrUnknownJob = errors.New("Could not find job")

// Handle is a job that has been submitted. Its methods are safe for concurrent use.
type Handle struct {
	client   *Client
	id       mapreduce.JobID
	settings *conf.Conf
	run      run
}

// run is a job in one of the two frameworks.
type run interface {
	status(ctx context.Context) (mapreduce.Status, error)
	counters(ctx context.Context) (mapreduce.Counters, error)
	events(ctx context.Context, from, limit int) ([]Event, error)
	kill(ctx context.Context) error

	// ended is closed when the job ends. It is nil if only asking tells.
	ended() <-chan struct{}
	// hold keeps connections open between calls, until release is called.
	hold() (release func())
}

// Event tells that a task attempt has ended.
type Event struct {
	Attempt mapreduce.TaskAttemptID `json:"attempt"`
	// Outcome is SUCCEEDED, FAILED, KILLED, OBSOLETE, or TIPFAILED if the attempt failed and its task with it.
	Outcome string `json:"outcome"`
	// NodeURL is where the node serves the attempt's output.
	NodeURL string `json:"nodeUrl,omitempty"`
}

func (e Event) failed() bool { return e.Outcome == "FAILED" || e.Outcome == "TIPFAILED" }

// Job returns a handle for any job on YARN, whoever submitted it. It does not check that the job exists.
func (c *Client) Job(id mapreduce.JobID) (*Handle, error) {
	timestamp, err := strconv.ParseInt(id.Cluster, 10, 64)
	if err != nil || c.rm == nil {
		return nil, fmt.Errorf("%w %s: only a job on YARN can be looked up, and only with %s=yarn", ErrUnknownJob, id, frameworkKey)
	}
	run := &yarnRun{Client: c, settings: c.site, id: id, application: yarn.ApplicationID{ClusterTimestamp: timestamp, Number: int32(id.Number)}}
	return &Handle{client: c, id: id, settings: c.site, run: run}, nil
}

// JobID is the id of the job that runs as an application.
func JobID(application yarn.ApplicationID) mapreduce.JobID {
	return mapreduce.JobID{Cluster: strconv.FormatInt(application.ClusterTimestamp, 10), Number: int(application.Number)}
}

// ID is the job's id.
func (h *Handle) ID() mapreduce.JobID { return h.id }

// Status asks how the job is doing: its master while it runs, and the history server afterwards. Where neither answers,
// it gives what the ResourceManager knows.
func (h *Handle) Status(ctx context.Context) (mapreduce.Status, error) { return h.run.status(ctx) }

// Counters asks for the job's counters. A job whose master has not started, or never did, has none.
func (h *Handle) Counters(ctx context.Context) (mapreduce.Counters, error) {
	return h.run.counters(ctx)
}

// Events lists up to limit of the task attempts that have ended, after skipping the first from.
func (h *Handle) Events(ctx context.Context, from, limit int) ([]Event, error) {
	if from < 0 || limit < 0 {
		return nil, fmt.Errorf("cannot list %d events from number %d", limit, from)
	}
	return h.run.events(ctx, from, limit)
}

// Kill stops the job and returns once it has ended. A job that has ended before stays as it is.
func (h *Handle) Kill(ctx context.Context) error { return h.run.kill(ctx) }
