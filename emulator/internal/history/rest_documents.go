package history

import (
	"cmp"
	"fmt"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/epoch"
)

func summarize(job *mrjob.Job) rest.Object {
	return rest.Fields(
		"submitTime", epoch.Millis(job.Submitted), "startTime", epoch.Millis(job.StartTime), "finishTime", epoch.Millis(job.FinishTime),
		"id", job.ID, "name", job.Name, "queue", job.Queue, "user", job.User, "state", string(job.State),
		"mapsTotal", job.Maps, "mapsCompleted", tallyOf(job, mapreduce.MapTask).completed,
		"reducesTotal", job.Reduces, "reducesCompleted", tallyOf(job, mapreduce.ReduceTask).completed,
	)
}

// tally sums up the maps or the reduces. The times are those of successful attempts, in milliseconds.
type tally struct {
	completed           int // tasks that succeeded or failed
	attempts            map[mapreduce.TaskState]int64
	shuffle, merge, own int64
}

func tallyOf(job *mrjob.Job, kind mapreduce.TaskType) tally {
	t := tally{attempts: map[mapreduce.TaskState]int64{}}
	for _, task := range job.Tasks(kind) {
		if task.State() != mapreduce.TaskKilled {
			t.completed++
		}
		for _, attempt := range task.Attempts {
			t.attempts[attempt.State]++
		}
		if attempt := task.Successful(); attempt != nil {
			shuffled, sorted := phasesOf(attempt)
			t.shuffle += elapsed(attempt.StartTime, shuffled)
			t.merge += elapsed(shuffled, sorted)
			t.own += elapsed(sorted, attempt.FinishTime)
		}
	}
	return t
}

func (t tally) mean(total int64) int64 { return total / max(1, t.attempts[mapreduce.TaskSucceeded]) }

// phasesOf gives no time to phases that an attempt did not have, or did not measure.
func phasesOf(attempt *mrjob.Attempt) (shuffled, sorted time.Time) {
	shuffled = cmp.Or(attempt.Shuffled, attempt.StartTime)
	return shuffled, cmp.Or(attempt.Sorted, shuffled)
}

func elapsed(start, finish time.Time) int64 {
	if start.IsZero() || finish.IsZero() {
		return 0
	}
	return finish.UnixMilli() - start.UnixMilli()
}

func describeJob(it subject) rest.Object {
	maps, reduces := tallyOf(it.job, mapreduce.MapTask), tallyOf(it.job, mapreduce.ReduceTask)
	return summarize(it.job).With(
		"uberized", it.job.Uber, "diagnostics", it.job.Diagnostics,
		"avgMapTime", maps.mean(maps.own), "avgReduceTime", reduces.mean(reduces.own),
		"avgShuffleTime", reduces.mean(reduces.shuffle), "avgMergeTime", reduces.mean(reduces.merge),
		"failedReduceAttempts", reduces.attempts[mapreduce.TaskFailed], "killedReduceAttempts", reduces.attempts[mapreduce.TaskKilled],
		"successfulReduceAttempts", reduces.attempts[mapreduce.TaskSucceeded],
		"failedMapAttempts", maps.attempts[mapreduce.TaskFailed], "killedMapAttempts", maps.attempts[mapreduce.TaskKilled],
		"successfulMapAttempts", maps.attempts[mapreduce.TaskSucceeded],
	)
}

func (s *Server) describeMasters(it subject) rest.Object {
	return rest.Fields("jobAttempt", rest.List(it.job.Masters, func(master mrjob.Place) rest.Object {
		return rest.Fields(
			"nodeHttpAddress", master.NodeWeb, "nodeId", master.Node, "id", master.Container.Attempt.Number,
			"startTime", epoch.Millis(master.Started), "containerId", master.Container,
			"logsLink", fmt.Sprintf("http://%s/node/containerlogs/%s/%s", master.NodeWeb, master.Container, it.job.User),
		)
	}))
}

func describeTasks(it subject) rest.Object {
	var tasks []rest.Object
	for _, kind := range it.kinds {
		tasks = append(tasks, rest.List(it.job.Tasks(kind), describeTask)...)
	}
	return rest.Fields("task", tasks)
}

func describeSpan(start, finish time.Time, state mapreduce.TaskState) rest.Object {
	return rest.Fields("startTime", epoch.Millis(start), "finishTime", epoch.Millis(finish), "elapsedTime", elapsed(start, finish), "progress", 100*mrjob.Progress(state))
}

func describeTask(task mrjob.Task) rest.Object {
	start, finish := task.Times()
	successful := ""
	if attempt := task.Successful(); attempt != nil {
		successful = attempt.Attempt.String()
	}
	return describeSpan(start, finish, task.State()).With("id", task.ID, "state", string(task.State()), "type", string(task.ID.Type), "successfulAttempt", successful)
}

func describeAttempts(it subject) rest.Object {
	return rest.Fields("taskAttempt", rest.List(it.task.Attempts, describeAttempt))
}

func describeAttempt(attempt *mrjob.Attempt) rest.Object {
	kind := attempt.Attempt.Task.Type
	fields := describeSpan(attempt.StartTime, attempt.FinishTime, attempt.State).With(
		"id", attempt.Attempt, "rack", "/default-rack", "state", string(attempt.State), "status", attempt.Message,
		"nodeHttpAddress", attempt.NodeWeb, "diagnostics", attempt.Diagnostics, "type", string(kind), "assignedContainerId", attempt.Container,
	)
	if kind == mapreduce.MapTask {
		return fields
	}
	shuffled, sorted := phasesOf(attempt)
	return fields.With(
		"shuffleFinishTime", epoch.Millis(shuffled), "mergeFinishTime", epoch.Millis(sorted), "elapsedShuffleTime", elapsed(attempt.StartTime, shuffled),
		"elapsedMergeTime", elapsed(shuffled, sorted), "elapsedReduceTime", elapsed(sorted, attempt.FinishTime),
	)
}

func describeCounters(counters mapreduce.Counters, values func(group string, counter mapreduce.Counter) []any) []rest.Object {
	return rest.List(counters, func(group mapreduce.CounterGroup) rest.Object {
		return rest.Fields("counterGroupName", group.Name, "counter", rest.List(group.Counters, func(counter mapreduce.Counter) rest.Object {
			return rest.Fields("name", counter.Name).With(values(group.Name, counter)...)
		}))
	})
}

func plainValue(_ string, counter mapreduce.Counter) []any { return []any{"value", counter.Value} }

func describeJobCounters(it subject) rest.Object {
	maps, reduces := it.job.CountersOf(mapreduce.MapTask), it.job.CountersOf(mapreduce.ReduceTask)
	return rest.Fields("id", it.job.ID, "counterGroup", describeCounters(it.job.Counters(), func(group string, counter mapreduce.Counter) []any {
		return []any{"totalCounterValue", counter.Value, "mapCounterValue", maps.Value(group, counter.Name), "reduceCounterValue", reduces.Value(group, counter.Name)}
	}))
}

func describeTaskCounters(it subject) rest.Object {
	return rest.Fields("id", it.task.ID, "taskCounterGroup", describeCounters(it.task.Counters(), plainValue))
}

func describeAttemptCounters(it subject) rest.Object {
	return rest.Fields("id", it.attempt.Attempt, "taskAttemptCounterGroup", describeCounters(it.attempt.Counters, plainValue))
}
