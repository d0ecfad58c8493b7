package submitter

import (
	"context"
	"math/rand/v2"
	"strconv"
	"sync"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/localrunner"
)

// prepareLocally stages nothing, since the engine can read the user's files where they are.
func (s *submission) prepareLocally(ctx context.Context) error {
	if err := localrunner.Check(s.job); err != nil {
		return err
	}
	s.id = mapreduce.JobID{Cluster: "local" + strconv.Itoa(int(rand.Int32())), Number: 1}
	s.set("mapreduce.job.maps", "1") // as LocalClientProtocolProvider does, whatever the job says
	shipment, err := s.findShipment(ctx)
	if err != nil {
		return err
	}
	if err := s.split(ctx); err != nil {
		return err
	}
	s.recordSplits()
	shipment.record(s)
	return nil
}

func (s *submission) startLocally() *Handle {
	ctx, cancel := context.WithCancel(s.open)
	run := &localRun{cancel: cancel, done: make(chan struct{})}
	run.result.Status = mapreduce.Status{ID: s.id, Name: s.job.Get("mapreduce.job.name"), User: s.user, State: mapreduce.JobPrep}
	options := localrunner.Options{FS: s.files, JobID: s.id, Stderr: s.log, OnProgress: run.progressed, OnTask: run.taskChanged}
	if s.program != nil {
		options.InProcess = s.program.RunTask
	}
	s.localJobs.Go(func() {
		defer cancel()
		result, _ := localrunner.Run(ctx, s.job, s.splits, options) // the result tells a failure too
		run.finish(result)
	})
	return &Handle{client: s.Client, id: s.id, settings: s.job, run: run}
}

// localRun is a job that the engine runs in this process.
type localRun struct {
	cancel context.CancelFunc
	done   chan struct{}

	mu       sync.Mutex
	result   mapreduce.Result
	attempts []mapreduce.TaskEvent // those that have ended
}

func (l *localRun) progressed(status mapreduce.Status) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !status.State.Done() { // the end is told together with the counters
		l.result.Status = status
	}
}

func (l *localRun) taskChanged(event mapreduce.TaskEvent) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if event.State == mapreduce.TaskSucceeded {
		l.result.Counters.Merge(event.Counters)
	}
	if event.Counters = nil; event.State != mapreduce.TaskRunning {
		l.attempts = append(l.attempts, event)
	}
}

func (l *localRun) finish(result mapreduce.Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.result = result
	close(l.done)
}

func (l *localRun) status(context.Context) (mapreduce.Status, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.result.Status, nil
}

func (l *localRun) counters(context.Context) (mapreduce.Counters, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.result.Counters.Clone(), nil
}

func (l *localRun) events(_ context.Context, from, limit int) (events []Event, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	attempts := l.attempts[min(from, len(l.attempts)):]
	for _, attempt := range attempts[:min(limit, len(attempts))] {
		event := Event{Attempt: attempt.Attempt, Outcome: string(attempt.State)}
		if attempt.State == mapreduce.TaskFailed && attempt.Last {
			event.Outcome = "TIPFAILED"
		}
		events = append(events, event)
	}
	return events, nil
}

func (l *localRun) kill(ctx context.Context) error {
	l.cancel()
	select {
	case <-l.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (l *localRun) ended() <-chan struct{} { return l.done }
func (l *localRun) hold() func()           { return func() {} }
