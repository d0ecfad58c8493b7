// Package mrjob is the record of a MapReduce job, running or ended, and the client protocol that reads it. The
// built-in master and the history server share both.
package mrjob

import (
	"cmp"
	"strconv"
	"sync"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// MaxTasks bounds a job, since clients can ask for a report on every task.
const MaxTasks = 1_000_000

// Job is guarded by its lock for as long as a master writes to it.
type Job struct {
	sync.RWMutex
	mapreduce.Status
	Submitted   time.Time
	Priority    int32
	Uber        bool
	HistoryFile string
	ACLs        ACLs
	Masters     []Place
	// Totals are the counters of a job that has ended.
	Totals mapreduce.Counters

	tasks       map[mapreduce.TaskID][]*Attempt
	completions []*Attempt
}

// Place is a container, and when it started.
type Place struct {
	Container     yarn.ContainerID
	Node, NodeWeb env.Address
	Started       time.Time
}

// Attempt is one try at a task.
type Attempt struct {
	mapreduce.TaskEvent
	Place
	Shuffled, Sorted time.Time // zero where they are not known
}

// ID is the job of an application.
func ID(id yarn.ApplicationID) mapreduce.JobID {
	return mapreduce.JobID{Cluster: strconv.FormatInt(id.ClusterTimestamp, 10), Number: int(id.Number)}
}

// Record notes that an attempt has started or ended.
func (j *Job) Record(update Attempt) {
	id := update.Attempt
	attempt := j.Attempt(id)
	if attempt == nil {
		if j.tasks == nil {
			j.tasks = map[mapreduce.TaskID][]*Attempt{}
		}
		attempt = &Attempt{TaskEvent: mapreduce.TaskEvent{State: mapreduce.TaskRunning}}
		j.tasks[id.Task] = append(j.tasks[id.Task], attempt)
	}
	if attempt.State == mapreduce.TaskRunning && update.State != mapreduce.TaskRunning {
		j.completions = append(j.completions, attempt)
	}
	*attempt = update
}

// Attempt returns nil for an attempt that never started.
func (j *Job) Attempt(id mapreduce.TaskAttemptID) *Attempt {
	for _, attempt := range j.tasks[id.Task] {
		if attempt.Attempt == id {
			return attempt
		}
	}
	return nil
}

// Counters are the job's totals, or so far the sums of the tasks that have succeeded.
func (j *Job) Counters() mapreduce.Counters {
	if j.State.Done() {
		return j.Totals
	}
	counters := j.CountersOf(mapreduce.MapTask)
	counters.Merge(j.CountersOf(mapreduce.ReduceTask))
	return counters
}

// CountersOf sums the counters of the maps, or of the reduces, that have succeeded.
func (j *Job) CountersOf(kind mapreduce.TaskType) (counters mapreduce.Counters) {
	for _, task := range j.Tasks(kind) {
		counters.Merge(task.Counters())
	}
	return counters
}

// Task is a view of one task's attempts, oldest first.
type Task struct {
	ID       mapreduce.TaskID
	Attempts []*Attempt
	jobEnded bool
}

func (j *Job) count(kind mapreduce.TaskType) int {
	if kind == mapreduce.MapTask {
		return j.Maps
	}
	return j.Reduces
}

// Task reports false for an id that the job has no task of.
func (j *Job) Task(id mapreduce.TaskID) (Task, bool) {
	return Task{ID: id, Attempts: j.tasks[id], jobEnded: j.State.Done()}, id.Job == j.ID && id.Number >= 0 && id.Number < j.count(id.Type)
}

// Tasks lists the maps or the reduces in order.
func (j *Job) Tasks(kind mapreduce.TaskType) []Task {
	tasks := make([]Task, j.count(kind))
	for i := range tasks {
		tasks[i], _ = j.Task(mapreduce.TaskID{Job: j.ID, Type: kind, Number: i})
	}
	return tasks
}

// Successful returns the attempt whose output counts, or nil.
func (t Task) Successful() *Attempt {
	for _, attempt := range t.Attempts {
		if attempt.State == mapreduce.TaskSucceeded {
			return attempt
		}
	}
	return nil
}

// State is one of an attempt's states, or SCHEDULED before the first attempt.
func (t Task) State() mapreduce.TaskState {
	switch last := len(t.Attempts) - 1; {
	case t.Successful() != nil:
		return mapreduce.TaskSucceeded
	case last >= 0 && t.Attempts[last].Last:
		return t.Attempts[last].State
	case t.jobEnded:
		return mapreduce.TaskKilled
	case last >= 0:
		return mapreduce.TaskRunning
	}
	return "SCHEDULED"
}

// Times are zero for what is yet to happen.
func (t Task) Times() (start, finish time.Time) {
	if len(t.Attempts) == 0 {
		return start, finish
	}
	if t.State() != mapreduce.TaskRunning {
		finish = cmp.Or(t.Successful(), t.Attempts[len(t.Attempts)-1]).FinishTime
	}
	return t.Attempts[0].StartTime, finish
}

// Counters are those of the successful attempt.
func (t Task) Counters() mapreduce.Counters {
	if attempt := t.Successful(); attempt != nil {
		return attempt.Counters
	}
	return nil
}

// Progress is 1 for a task or an attempt that has ended, however it did, and else 0.
func Progress(state mapreduce.TaskState) float32 {
	if state == mapreduce.TaskRunning || state == "SCHEDULED" {
		return 0
	}
	return 1
}
