// Package localrunner is bobbin's MapReduce engine. It runs a streaming job in this process, on all cores, and gives
// the bytes that Hadoop gives, or refuses the job by name. Most programs reach it through package submitter.
//
// A job is its configuration, with the keys of a job.xml. mapreduce.task.io.sort.mb is the memory budget of the whole job.
package localrunner

import (
	"context"
	"errors"
	"io"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

// Options say where and how a job runs. The zero value runs it as LocalJobRunner would.
type Options struct {
	// FS reads and writes the job's files. The default is a client for the job's configuration.
	FS *fs.Client
	// JobID is made up if it is zero.
	JobID mapreduce.JobID
	// TempDir is where the job's own temporary folder goes. The default is the system's.
	TempDir string
	// TaskEnv gives the variables that commands inherit. The default is this process's environment.
	TaskEnv func(mapreduce.TaskType) []string
	// Cluster runs tasks as YARN does: each attempt in a folder of its own, with retries, time-outs and job counters.
	Cluster bool
	// Stderr gets the lines that commands write to standard error, other than reports.
	Stderr io.Writer

	// OnProgress is told when the job's state or progress has changed.
	OnProgress func(mapreduce.Status)
	// OnTask is told when an attempt starts and ends. Calls of OnProgress and OnTask never overlap, and should be quick.
	OnTask func(mapreduce.TaskEvent)
	// StartAttempt is called before each attempt, which fails if it returns an error or when the context that it returns
	// ends. The attempt's standard error goes to the returned writer, unless that is nil, in place of Stderr.
	StartAttempt func(context.Context, mapreduce.TaskAttemptID) (context.Context, io.WriteCloser, error)
	// InProcess is called, on several goroutines, in place of starting each command. Of two entries of env with one name
	// the later holds. An error or a panic fails the attempt.
	InProcess func(ctx context.Context, command, env []string, dir string, stdin io.Reader, stdout, stderr io.Writer) error
}

// ErrKilled is the cause with which to end the context from StartAttempt so that the attempt counts as killed, not as
// failed, and the task is tried again whatever its limit.
var ErrKilled = errors.New("the task attempt was killed")

// Check says why the engine would not run a job. For a class that it does not have, the error is errors.ErrUnsupported.
func Check(job *conf.Conf) error {
	_, err := newPlan(job)
	return err
}

// Run runs a job with one map for each split, until it is done or ctx ends. The result says how it went, and the error is
// nil only if it succeeded. Otherwise no output, temporary file or process of the job is left.
func Run(ctx context.Context, job *conf.Conf, splits []mapreduce.Split, options Options) (mapreduce.Result, error) {
	e := newExecution(job, splits, options)
	err := e.run(ctx)
	return e.tracker.finish(err, ctx.Err() != nil), err
}
