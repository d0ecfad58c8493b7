package mrmaster

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

// startAttempt is the launch of a task's container.
func (r *run) startAttempt(ctx context.Context, id mapreduce.TaskAttemptID) (context.Context, io.WriteCloser, error) {
	// Maps ask for the service even in a job without reduces.
	if !r.uber && !slices.Contains(r.master.env.Conf.Reader().Strings("yarn.nodemanager.aux-services"), shuffleService) {
		return nil, nil, fmt.Errorf("Container launch failed for %s : org.apache.hadoop.yarn.exceptions.InvalidAuxServiceException: The auxService:%s does not exist", id, shuffleService)
	}
	if failure := r.tasks[kindOf(id.Task.Type)].failure; failure != nil {
		return nil, nil, failure
	}
	ctx, cancel := context.WithCancelCause(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.attempts[id] = cancel
	return ctx, attemptLog{r.logs, id}, nil
}

// endAttempt reports whether the attempt was running.
func (r *run) endAttempt(id mapreduce.TaskAttemptID, cause error) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	cancel, running := r.attempts[id]
	if running {
		cancel(cause)
		delete(r.attempts, id)
	}
	return running
}

func (r *run) noteAttempt(event mapreduce.TaskEvent) {
	if event.State != mapreduce.TaskRunning {
		r.endAttempt(event.Attempt, nil)
	}
	if event.State == mapreduce.TaskFailed {
		fmt.Fprintf(attemptLog{r.logs, event.Attempt}, "%s\n", event.Diagnostics)
	}
	// The engine goes by the machine's clock, which a test may have left behind.
	ahead := time.Until(r.master.env.Clock.Now()).Round(time.Second)
	if event.StartTime = event.StartTime.Add(ahead); !event.FinishTime.IsZero() {
		event.FinishTime = event.FinishTime.Add(ahead)
	}
	r.record.Lock()
	defer r.record.Unlock()
	r.record.Record(mrjob.Attempt{TaskEvent: event, Place: r.record.Masters[0]})
}

// taskLogs joins all tasks' standard error in the master's, as in an uber job, with a heading wherever the task changes.
type taskLogs struct {
	mu      sync.Mutex
	out     io.Writer
	last    mapreduce.TaskAttemptID
	midLine bool
}

type attemptLog struct {
	logs *taskLogs
	id   mapreduce.TaskAttemptID
}

func (a attemptLog) Write(text []byte) (int, error) {
	logs := a.logs
	logs.mu.Lock()
	defer logs.mu.Unlock()
	if len(text) == 0 {
		return 0, nil
	}
	if logs.last != a.id {
		if logs.midLine {
			fmt.Fprintln(logs.out)
		}
		fmt.Fprintf(logs.out, "==> %s <==\n", a.id)
	}
	logs.last, logs.midLine = a.id, text[len(text)-1] != '\n'
	return logs.out.Write(text)
}

func (attemptLog) Close() error { return nil }
