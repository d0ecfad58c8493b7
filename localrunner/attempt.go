package localrunner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/folder"
	"github.com/bobbin/bobbin/localrunner/internal/pipe"
	"github.com/bobbin/bobbin/localrunner/internal/sorter"
)

// attempt is one try at a task.
type attempt struct {
	*execution
	id     mapreduce.TaskAttemptID
	sorter *sorter.Sorter
	ctx    context.Context

	settings []pipe.Setting // of this attempt alone
	task     *pipe.Task     // made for the first command
	report   report
	sorted   *sorter.Output // by a map
	hasPart  bool
	progress int64 // what the tracker has been told
}

// run does the work, and tells the tracker how it went.
func (a *attempt) run(ctx context.Context, last bool, work func(*attempt) error) error {
	event := mapreduce.TaskEvent{Attempt: a.id, State: mapreduce.TaskRunning, StartTime: time.Now()}
	a.tracker.record(event)
	err := a.supervise(ctx, work)
	event.FinishTime, event.Message, event.Counters = time.Now(), a.report.status, a.report.totals()
	switch {
	case err == nil:
		event.State, event.Last = mapreduce.TaskSucceeded, true
		a.accept()
		a.setProgress(1)
	case ctx.Err() != nil:
		event.State, event.Last = mapreduce.TaskKilled, true
	case errors.Is(err, ErrKilled):
		event.State, event.Diagnostics = mapreduce.TaskKilled, err.Error()
		a.setProgress(0)
	default:
		event.State, event.Last, event.Diagnostics = mapreduce.TaskFailed, last, "Error: "+describe(err)
		a.setProgress(0)
	}
	a.tracker.record(event)
	return err
}

// supervise gives the work its context, its log and its time limit, and clears up after it.
func (a *attempt) supervise(ctx context.Context, work func(*attempt) error) error {
	a.report.log, a.report.logMu, a.report.maxCounters = a.Stderr, &a.stderrMu, a.maxCounters
	if a.StartAttempt != nil {
		attemptCtx, log, err := a.StartAttempt(ctx, a.id)
		if log != nil {
			defer log.Close()
			a.report.log, a.report.logMu = log, new(sync.Mutex)
		}
		if err != nil {
			return err
		}
		ctx = attemptCtx
	}
	a.ctx, a.report.fail = context.WithCancelCause(ctx)
	defer a.report.fail(nil)
	if a.Cluster && a.timeout > 0 {
		a.report.watch(a.timeout, fmt.Errorf("AttemptID:%s Timed out after %d secs", a.id, a.timeout/time.Second))
		defer a.report.watchdog.Stop()
	}
	err := work(a)
	if a.Cluster && a.task != nil {
		_ = folder.Discard(a.task.Dir) // or else with the job's folder
	}
	if cause := context.Cause(a.ctx); cause != nil && !errors.Is(err, cause) {
		return cause
	}
	return err
}

// accept makes the attempt's output count.
func (a *attempt) accept() {
	if a.sorted != nil {
		a.mapOutputs[a.id.Task.Number] = a.sorted
	}
	if a.folder != nil {
		a.folder.Accept(a.id, a.hasPart)
	}
}

// describe starts the message of a Java exception with its class, as Hadoop's diagnostics do.
func describe(err error) string {
	if thrown, ok := errors.AsType[*exception.Error](err); ok {
		return string(thrown.Class) + ": " + err.Error()
	}
	return err.Error()
}

// meter returns a function that is told of bytes as they are read, of which there should be total.
func (a *attempt) meter(total int64, read *int64) func(int) {
	return func(n int) {
		*read += int64(n)
		a.report.Alive()
		a.setProgress(min(float64(*read)/float64(total+1), 1))
	}
}

func (a *attempt) setProgress(fraction float64) {
	now := int64(fraction * wholeTask)
	a.tracker.advance(a.id.Task.Type, now-a.progress)
	a.progress = now
}

func (a *attempt) set(key, value string) {
	a.settings = append(a.settings, pipe.Setting{Key: key, Value: value})
}

// commandTask is what the attempt's commands run in.
func (a *attempt) commandTask() (pipe.Task, error) {
	if a.task != nil {
		return *a.task, nil
	}
	dir, temp, inherited := a.sharedDir, os.TempDir(), a.TaskEnv(a.id.Task.Type)
	if a.Cluster {
		var err error
		if dir, err = a.cache.Private(a.id.String()); err != nil {
			return pipe.Task{}, err
		}
		temp = filepath.Join(dir, "tmp")
	}
	a.set("mapreduce.job.id", a.JobID.String())
	a.set("mapreduce.task.id", a.id.Task.String())
	a.set("mapreduce.task.attempt.id", a.id.String())
	a.set("mapreduce.task.ismap", strconv.FormatBool(a.id.Task.Type == mapreduce.MapTask))
	a.set("mapreduce.task.partition", strconv.Itoa(a.id.Task.Number))
	a.set("mapreduce.job.maps", strconv.Itoa(len(a.splits)))
	if a.folder != nil {
		a.set("mapreduce.task.output.dir", a.folder.AttemptDir(a.id).String())
	}
	a.task = &pipe.Task{
		Env:  append(a.environment().For(inherited, a.settings), "TMPDIR="+temp, "PWD="+dir),
		Path: searchPath(inherited), Dir: dir,
		InProcess: a.InProcess, Buffers: &a.buffers, Reporter: &a.report,
	}
	return *a.task, nil
}

// searchPath is the PATH that a task inherits. As in Hadoop, one that is set with -cmdenv does not find the command.
func searchPath(env []string) string {
	path := "/usr/bin:/bin"
	for _, variable := range env {
		if name, value, _ := strings.Cut(variable, "="); name == "PATH" || name == "Path" && runtime.GOOS == "windows" {
			path = value
		}
	}
	return path
}
