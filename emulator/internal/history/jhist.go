package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// parseHistory reads a .jhist file: a line that names the encoding, a line with an Avro schema, then events.
func parseHistory(data []byte) (*mrjob.Job, error) {
	events, err := openEvents(data)
	if err != nil {
		return nil, err
	}
	job := &mrjob.Job{}
	for {
		var event any
		if err := events.Decode(&event); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		apply(job, asRecord(event).text("type"), asRecord(asRecord(event).field("event")))
	}
	switch {
	case !job.State.Done():
		return nil, errors.New("it ends before the job does")
	case min(job.Maps, job.Reduces) < 0 || job.Maps > mrjob.MaxTasks-job.Reduces:
		return nil, fmt.Errorf("it has more than %d tasks", mrjob.MaxTasks)
	}
	return job, nil
}

func openEvents(data []byte) (interface{ Decode(any) error }, error) {
	version, data, _ := bytes.Cut(data, []byte("\n"))
	schema, data, _ := bytes.Cut(data, []byte("\n"))
	switch string(version) {
	case "Avro-Binary":
		return newAvroDecoder(schema, data)
	case "Avro-Json":
		events := json.NewDecoder(bytes.NewReader(data))
		events.UseNumber()
		return events, nil
	}
	return nil, fmt.Errorf("Incompatible event log version: %.40q", version)
}

func apply(job *mrjob.Job, kind string, event record) {
	switch kind {
	case "JOB_SUBMITTED":
		job.ID, _ = mapreduce.ParseJobID(event.text("jobid"))
		job.Name, job.User, job.Queue, job.Submitted = event.text("jobName"), event.text("userName"), event.text("jobQueueName"), event.time("submitTime")
	case "JOB_QUEUE_CHANGED":
		job.Queue = event.text("jobQueueName")
	case "JOB_INITED":
		job.StartTime, job.Maps, job.Reduces = event.time("launchTime"), int(event.number("totalMaps")), int(event.number("totalReduces"))
		job.Uber = event.field("uberized") == true
	case "AM_STARTED":
		job.Masters = append(job.Masters, event.place(event.text("nodeManagerHost"), "nodeManagerPort", "nodeManagerHttpPort"))
	case "JOB_FINISHED":
		job.State, job.FinishTime, job.Totals = mapreduce.JobSucceeded, event.time("finishTime"), event.counters("totalCounters")
		job.MapProgress, job.ReduceProgress = 1, 1
	case "JOB_FAILED", "JOB_ERROR":
		endBadly(job, mapreduce.JobFailed, event)
	case "JOB_KILLED":
		endBadly(job, mapreduce.JobKilled, event)
	case "TASK_FAILED":
		if id, err := mapreduce.ParseTaskAttemptID(event.text("failedDueToAttempt")); err == nil && job.Attempt(id) != nil {
			job.Attempt(id).Last = true
		}
	default:
		if _, stage, ok := strings.Cut(kind, "_ATTEMPT_"); ok {
			applyToAttempt(job, stage, event)
		}
	}
}

func endBadly(job *mrjob.Job, state mapreduce.JobState, event record) {
	job.State, job.FinishTime, job.Diagnostics = state, event.time("finishTime"), event.text("diagnostics")
	share := func(finished string, total int) float64 {
		if total == 0 {
			return 1
		}
		return float64(event.number(finished)) / float64(total)
	}
	job.MapProgress, job.ReduceProgress = share("finishedMaps", job.Maps), share("finishedReduces", job.Reduces)
}

func applyToAttempt(job *mrjob.Job, stage string, event record) {
	id, err := mapreduce.ParseTaskAttemptID(event.text("attemptId"))
	if err != nil {
		return
	}
	var attempt mrjob.Attempt
	if earlier := job.Attempt(id); earlier != nil {
		attempt = *earlier
	} else if stage != "STARTED" {
		return // it was killed before it had a container
	}
	attempt.Attempt = id
	if stage == "STARTED" {
		attempt.State, attempt.StartTime = mapreduce.TaskRunning, event.time("startTime")
		attempt.Place = event.place(event.text("trackerName"), "", "httpPort")
		job.Record(attempt)
		return
	}
	attempt.State = mapreduce.TaskState(strings.Replace(stage, "FINISHED", "SUCCEEDED", 1))
	attempt.FinishTime, attempt.Shuffled, attempt.Sorted = event.time("finishTime"), event.time("shuffleFinishTime"), event.time("sortFinishTime")
	attempt.Message, attempt.Diagnostics, attempt.Counters = event.text("state"), event.text("error"), event.counters("counters")
	attempt.Node = env.Address{Host: event.text("hostname"), Port: int(event.number("port"))}
	job.Record(attempt)
}

// record is a decoded Avro record. A field that is missing, or has another type, reads as zero.
type record map[string]any

func asRecord(value any) record {
	fields, _ := value.(map[string]any)
	return fields
}

// field unwraps a union, which is a map from the type's name to the value.
func (r record) field(name string) any {
	if union := asRecord(r[name]); len(union) == 1 {
		for _, value := range union {
			return value
		}
	}
	return r[name]
}

func (r record) text(name string) string {
	text, _ := r.field(name).(string)
	return text
}

func (r record) number(name string) int64 {
	number, _ := r.field(name).(int64)
	if text, ok := r.field(name).(json.Number); ok {
		number, _ = text.Int64()
	}
	return number
}

func (r record) time(name string) time.Time {
	if r.number(name) <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(r.number(name))
}

func (r record) records(name string) (records []record) {
	items, _ := r.field(name).([]any)
	for _, item := range items {
		records = append(records, asRecord(item))
	}
	return records
}

func (r record) place(host, port, webPort string) mrjob.Place {
	container, _ := yarn.ParseContainerID(r.text("containerId"))
	return mrjob.Place{
		Container: container, Started: r.time("startTime"),
		Node: env.Address{Host: host, Port: int(r.number(port))}, NodeWeb: env.Address{Host: host, Port: int(r.number(webPort))},
	}
}

func (r record) counters(name string) (counters mapreduce.Counters) {
	for _, g := range asRecord(r.field(name)).records("groups") {
		group := mapreduce.CounterGroup{Name: g.text("name"), DisplayName: g.text("displayName")}
		for _, c := range g.records("counts") {
			group.Counters = append(group.Counters, mapreduce.Counter{Name: c.text("name"), DisplayName: c.text("displayName"), Value: c.number("value")})
		}
		counters.Merge(mapreduce.Counters{group})
	}
	return counters
}
