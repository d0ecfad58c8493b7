package localrunner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/folder"
	"github.com/bobbin/bobbin/localrunner/internal/lines"
	"github.com/bobbin/bobbin/localrunner/internal/output"
	"github.com/bobbin/bobbin/localrunner/internal/pipe"
	"github.com/bobbin/bobbin/localrunner/internal/sorter"
	"github.com/bobbin/bobbin/localrunner/internal/workdir"
)

// cleanupTime bounds the removal of a job's output when its context has ended.
const cleanupTime = 20 * time.Second

// execution is one run of a job.
type execution struct {
	Options
	*plan
	job     *conf.Conf
	splits  []mapreduce.Split
	tracker *tracker

	tempDir     func() (string, error) // made on first use
	madeTempDir string
	environment func() *pipe.Environment
	buffers     lines.Pool
	cache       *workdir.Cache
	sharedDir   string         // of a local job's tasks
	folder      *output.Folder // nil if the job has no output
	sorters     []*sorter.Sorter
	mapOutputs  []*sorter.Output   // by map; nil for one that failed
	shuffled    [][]sorter.Segment // by reducer
	shuffledMap int64              // how many maps they come from
	stderrMu    sync.Mutex
}

func newExecution(job *conf.Conf, splits []mapreduce.Split, options Options) *execution {
	e := &execution{Options: options, job: job, splits: splits}
	if e.JobID == (mapreduce.JobID{}) {
		e.JobID = mapreduce.JobID{Cluster: "local" + strconv.Itoa(int(rand.Int32())), Number: 1}
	}
	if e.TaskEnv == nil {
		e.TaskEnv = func(mapreduce.TaskType) []string { return os.Environ() }
	}
	e.tracker = newTracker(job, len(splits), e.Options)
	e.environment = sync.OnceValue(func() *pipe.Environment { return pipe.NewEnvironment(job) })
	e.tempDir = sync.OnceValues(func() (_ string, err error) {
		if e.madeTempDir, err = os.MkdirTemp(e.TempDir, "bobbin-job-"); err != nil {
			return "", err
		}
		return filepath.Abs(e.madeTempDir)
	})
	return e
}

func (e *execution) run(ctx context.Context) (err error) {
	if e.plan, err = newPlan(e.job); err != nil {
		return err
	}
	if e.FS == nil {
		if e.FS, err = fs.New(e.job); err != nil {
			return err
		}
		defer e.FS.Close()
	}
	defer e.tracker.start(e.reduces)()
	if e.outputDir == nil {
		return e.runTasks(ctx)
	}
	// A cluster's master does not look again at what the client has checked.
	if e.folder, err = output.NewFolder(ctx, e.FS, *e.outputDir, e.Cluster); e.folder == nil {
		return err
	}
	if err == nil {
		err = e.runTasks(ctx)
	}
	if err == nil {
		err = e.folder.Commit(ctx, e.markSuccess)
	}
	if err != nil {
		cleanup, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTime)
		defer cancel()
		return errors.Join(err, e.folder.Abort(cleanup))
	}
	return nil
}

func (e *execution) runTasks(ctx context.Context) (err error) {
	defer func() { _ = folder.Discard(e.madeTempDir) }()
	if e.cache, err = workdir.Localize(ctx, e.FS, e.job, e.tempDir); err != nil {
		return err
	}
	if !e.Cluster {
		shared, openErr := e.cache.Shared()
		if openErr != nil {
			return openErr
		}
		e.sharedDir = shared.Dir
		defer func() { err = cmp.Or(err, shared.Close()) }()
	}
	e.makeSorters()
	for _, s := range e.sorters {
		defer s.Close()
	}
	e.mapOutputs = make([]*sorter.Output, len(e.splits))
	if err := e.runPhase(ctx, mapreduce.MapTask, len(e.splits), (*attempt).runMap); err != nil {
		return err
	}
	e.shuffle()
	if err := e.runPhase(ctx, mapreduce.ReduceTask, e.reduces, (*attempt).runReduce); err != nil {
		return err
	}
	return e.tracker.checkCounters(e.maxCounters)
}

// makeSorters shares half of the budget among the slots. The garbage collector lets a heap grow to twice what is in use.
func (e *execution) makeSorters() {
	const mostUseful = 256 << 20
	slots := max(1, min(e.phases[mapreduce.MapTask].slots, len(e.splits)), min(e.phases[mapreduce.ReduceTask].slots, e.reduces))
	config := e.sort
	config.Memory, config.Dir = int(min(e.budget/2/int64(slots), mostUseful)), e.tempDir
	for range slots {
		e.sorters = append(e.sorters, sorter.New(config))
	}
}

// shuffle deals the maps' segments out to the reducers.
func (e *execution) shuffle() {
	e.shuffled = make([][]sorter.Segment, e.reduces)
	for _, sorted := range e.mapOutputs {
		if sorted == nil {
			continue
		}
		e.shuffledMap++
		for _, segment := range sorted.Segments {
			e.shuffled[segment.Partition] = append(e.shuffled[segment.Partition], segment)
		}
	}
	e.mapOutputs = nil
}

// runPhase runs all maps or all reduces, as many at a time as there are slots.
func (e *execution) runPhase(ctx context.Context, kind mapreduce.TaskType, tasks int, work func(*attempt) error) error {
	limits := e.phases[kind]
	if !e.Cluster {
		limits.attempts, limits.failedPercent = 1, 0
	}
	var started, failed atomic.Int64
	slots, running := errgroup.WithContext(ctx)
	for _, s := range e.sorters[:min(len(e.sorters), limits.slots)] {
		slots.Go(func() error {
			for number := int(started.Add(1)) - 1; number < tasks && running.Err() == nil; number = int(started.Add(1)) - 1 {
				id := mapreduce.TaskID{Job: e.JobID, Type: kind, Number: number}
				err := e.runTask(running, id, limits.attempts, s, work)
				if err != nil && running.Err() == nil && 100*failed.Add(1) > int64(limits.failedPercent)*int64(tasks) {
					return err
				}
			}
			return nil
		})
	}
	if err := cmp.Or(slots.Wait(), context.Cause(ctx)); err != nil {
		return err
	}
	e.tracker.endPhase(kind)
	return nil
}

func (e *execution) runTask(ctx context.Context, id mapreduce.TaskID, attempts int, s *sorter.Sorter, work func(*attempt) error) error {
	for number, failures := 0, 0; ; number++ {
		a := &attempt{execution: e, id: mapreduce.TaskAttemptID{Task: id, Number: number}, sorter: s}
		last := failures+1 >= attempts
		switch err := a.run(ctx, last, work); {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return err
		case errors.Is(err, ErrKilled):
		case last:
			return &taskError{a.id, err}
		default:
			failures++
		}
	}
}

// taskError is the failure of a task's last attempt.
type taskError struct {
	attempt mapreduce.TaskAttemptID
	cause   error
}

func (e *taskError) Error() string {
	return fmt.Sprintf("task %s failed: %s", e.attempt, describe(e.cause))
}
func (e *taskError) Unwrap() error { return e.cause }
