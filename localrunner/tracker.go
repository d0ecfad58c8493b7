package localrunner

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/exception"
)

const (
	// wholeTask is the progress of one finished task.
	wholeTask = 1 << 20
	// progressInterval is how often progress within a phase is told.
	progressInterval = 100 * time.Millisecond
)

// tracker keeps a job's status and counters, and tells whoever listens.
type tracker struct {
	options                     Options
	mapProgress, reduceProgress atomic.Int64

	mu             sync.Mutex
	status         mapreduce.Status
	counters       mapreduce.Counters
	failed, killed map[mapreduce.TaskType]int // tasks, not attempts
}

func newTracker(job *conf.Conf, maps int, options Options) *tracker {
	return &tracker{
		options: options, failed: map[mapreduce.TaskType]int{}, killed: map[mapreduce.TaskType]int{},
		status: mapreduce.Status{
			ID: options.JobID, Name: job.Get("mapreduce.job.name"), User: job.Get("mapreduce.job.user.name"),
			Queue: job.Get("mapreduce.job.queuename"), State: mapreduce.JobPrep, Maps: maps, StartTime: time.Now(),
		},
	}
}

// update changes the status, and tells of it if it differs.
func (t *tracker) update(change func(*mapreduce.Status)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := t.status
	if change(&t.status); t.status != before && t.options.OnProgress != nil {
		t.options.OnProgress(t.status)
	}
}

// start tells of progress until stop is called.
func (t *tracker) start(reduces int) (stop func()) {
	t.update(func(s *mapreduce.Status) { s.State, s.Reduces = mapreduce.JobRunning, reduces })
	stopped := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				t.update(t.measure)
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		running.Wait()
	}
}

func (t *tracker) measure(s *mapreduce.Status) {
	s.MapProgress = max(s.MapProgress, float64(t.mapProgress.Load())/wholeTask/float64(max(s.Maps, 1)))
	s.ReduceProgress = max(s.ReduceProgress, float64(t.reduceProgress.Load())/wholeTask/float64(max(s.Reduces, 1)))
}

func (t *tracker) advance(kind mapreduce.TaskType, progress int64) {
	if kind == mapreduce.MapTask {
		t.mapProgress.Add(progress)
	} else {
		t.reduceProgress.Add(progress)
	}
}

func (t *tracker) endPhase(kind mapreduce.TaskType) {
	t.update(func(s *mapreduce.Status) {
		if kind == mapreduce.MapTask {
			s.MapProgress = 1
		} else if s.Reduces > 0 {
			s.ReduceProgress = 1
		}
	})
}

// record takes in the start or the end of an attempt. Only one that succeeds adds its counters.
func (t *tracker) record(event mapreduce.TaskEvent) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch kind := event.Attempt.Task.Type; {
	case event.State == mapreduce.TaskSucceeded:
		t.counters.Merge(event.Counters)
	case event.Last && event.State == mapreduce.TaskKilled:
		t.killed[kind]++
	case event.Last:
		t.failed[kind]++
	}
	if t.options.Cluster {
		t.countAttempt(event)
	}
	if t.options.OnTask != nil {
		t.options.OnTask(event)
	}
}

func (t *tracker) countAttempt(event mapreduce.TaskEvent) {
	count := func(prefix string, amount int64) {
		t.counters.Add(mapreduce.JobCounters, prefix+strings.ToUpper(sideName(event.Attempt.Task.Type))+"S", amount)
	}
	if event.State == mapreduce.TaskRunning {
		count("TOTAL_LAUNCHED_", 1)
		return
	}
	count("MILLIS_", event.FinishTime.Sub(event.StartTime).Milliseconds())
	if event.State != mapreduce.TaskSucceeded {
		count("NUM_"+string(event.State)+"_", 1)
	}
}

func tooManyCounters(limit int) error {
	return limitExceeded.Errorf("Too many counters: %d max=%d", limit+1, limit)
}

const limitExceeded exception.Class = "org.apache.hadoop.mapreduce.counters.LimitExceededException"

// checkCounters holds the job to Hadoop's limit, which leaves out the framework's three groups.
func (t *tracker) checkCounters(limit int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	total := 0
	for _, group := range t.counters {
		if name := group.Name; name != mapreduce.TaskCounters && name != mapreduce.JobCounters && name != mapreduce.FileSystemCounters {
			total += len(group.Counters)
		}
	}
	if total > limit {
		return tooManyCounters(limit)
	}
	return nil
}

func (t *tracker) finish(err error, cancelled bool) mapreduce.Result {
	t.update(func(s *mapreduce.Status) {
		t.measure(s)
		switch s.FinishTime = time.Now(); {
		case err == nil:
			s.State = mapreduce.JobSucceeded
		case cancelled:
			s.State, s.Diagnostics = mapreduce.JobKilled, err.Error()
		default:
			s.State, s.Diagnostics = mapreduce.JobFailed, t.diagnose(err)
		}
	})
	return mapreduce.Result{Status: t.status, Counters: t.counters}
}

// diagnose begins with MRAppMaster's words, which tools look for, and adds the cause, which it leaves out.
func (t *tracker) diagnose(err error) string {
	task, ok := errors.AsType[*taskError](err)
	if !ok {
		return describe(err)
	}
	if !t.options.Cluster {
		return err.Error()
	}
	return fmt.Sprintf("Task failed %s\nJob failed as tasks failed. failedMaps:%d failedReduces:%d killedMaps:%d killedReduces: %d\n%s",
		task.attempt.Task, t.failed[mapreduce.MapTask], t.failed[mapreduce.ReduceTask],
		t.killed[mapreduce.MapTask], t.killed[mapreduce.ReduceTask], err)
}
