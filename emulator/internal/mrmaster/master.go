// Package mrmaster is the built-in MapReduce master. It stands in for MRAppMaster, once a launch has passed the
// node's checks, for the jobs that localrunner can run. It works from the staged files alone and fails where the real
// master and its tasks would.
package mrmaster

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/history"
	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/launch"
)

// Note is in the report of each application that the built-in master runs.
const Note = "Run by bobbin's built-in master, not by MRAppMaster."

// Master runs any number of jobs at once, and answers for all of them on one port.
type Master struct {
	env     *env.Env
	history *history.Server

	mu      sync.Mutex
	running map[mapreduce.JobID]*run
}

// New makes a master that hands its finished jobs to the history server.
func New(e *env.Env, finished *history.Server) *Master {
	return &Master{env: e, history: finished, running: map[mapreduce.JobID]*run{}}
}

// Take implements env.Runner.
func (m *Master) Take(ctx context.Context, launched *env.Launched) (env.Run, string) {
	if launched.MainClass != launch.MapReduceMaster {
		return nil, ""
	}
	staged, err := readStaged(ctx, m.env, launched)
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		return nil, "The built-in master leaves this job to MRAppMaster: " + err.Error()
	case err != nil:
		return func(context.Context) int { return crash(launched, err) }, ""
	}
	return func(ctx context.Context) int {
		defer staged.files.Close()
		return newRun(m, launched, staged).live(ctx)
	}, ""
}

// crash is a master that exits before it registers.
func crash(launched *env.Launched, err error) int {
	fmt.Fprintf(launched.Stderr, "Error starting MRAppMaster: %v\n", err)
	return 1
}

// publish lets clients find a job until withdraw. It returns the run of an earlier attempt that has yet to end.
func (m *Master) publish(container context.Context, r *run) (earlier *run) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if container.Err() == nil { // else a later attempt may have taken over already
		earlier, m.running[r.id] = m.running[r.id], r
	}
	return earlier
}

func (m *Master) withdraw(r *run) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.running[r.id] == r {
		delete(m.running, r.id)
	}
}

func (m *Master) runOf(id mapreduce.JobID) *run {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.running[id]
}

// find also knows finished jobs, since clients that are connected go on asking a master after its end.
func (m *Master) find(ctx context.Context, id mapreduce.JobID) (*mrjob.Job, error) {
	if r := m.runOf(id); r != nil {
		return r.record, nil
	}
	return m.history.Find(ctx, id)
}
