package mapreduce

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// JobID names a job, as in job_1700000000000_0001.
type JobID struct {
	Cluster string // the ResourceManager's start time in milliseconds, or "local" and a number
	Number  int
}

// TaskType tells maps from reduces.
type TaskType string

// The kinds of task.
const (
	MapTask    TaskType = "MAP"
	ReduceTask TaskType = "REDUCE"
)

// TaskID names a task, as in task_1700000000000_0001_m_000000.
type TaskID struct {
	Job    JobID
	Type   TaskType
	Number int
}

// TaskAttemptID names one try at a task, as in attempt_1700000000000_0001_m_000000_0.
type TaskAttemptID struct {
	Task   TaskID
	Number int
}

// String gives the form job_1700000000000_0001.
func (id JobID) String() string { return "job_" + id.suffix() }

// String gives the form task_1700000000000_0001_m_000000.
func (id TaskID) String() string { return "task_" + id.suffix() }

// String gives the form attempt_1700000000000_0001_m_000000_0.
func (id TaskAttemptID) String() string {
	return fmt.Sprintf("attempt_%s_%d", id.Task.suffix(), id.Number)
}

func (id JobID) suffix() string { return fmt.Sprintf("%s_%04d", id.Cluster, id.Number) }

func (id TaskID) suffix() string {
	letter := "m"
	if id.Type == ReduceTask {
		letter = "r"
	}
	return fmt.Sprintf("%s_%s_%06d", id.Job.suffix(), letter, id.Number)
}

// ParseJobID reads the form that JobID.String gives.
func ParseJobID(text string) (JobID, error) {
	id, err := parseID(text, "job", 3)
	if err != nil {
		return JobID{}, exception.IllegalArgument.Errorf("JobId string : %s is not properly formed", text)
	}
	return id.Task.Job, nil
}

// ParseTaskID reads the form that TaskID.String gives.
func ParseTaskID(text string) (TaskID, error) {
	id, err := parseID(text, "task", 5)
	if err != nil {
		return TaskID{}, exception.IllegalArgument.Errorf("TaskId string : %s is not properly formed", text)
	}
	return id.Task, nil
}

// ParseTaskAttemptID reads the form that TaskAttemptID.String gives.
func ParseTaskAttemptID(text string) (TaskAttemptID, error) {
	id, err := parseID(text, "attempt", 6)
	if err != nil {
		return TaskAttemptID{}, exception.IllegalArgument.Errorf("TaskAttemptId string : %s is not properly formed", text)
	}
	return id, nil
}

// parseID reads the first length parts of an attempt id.
func parseID(text, prefix string, length int) (TaskAttemptID, error) {
	parts := strings.SplitN(text, "_", length+1)
	if len(parts) != length || parts[0] != prefix {
		return TaskAttemptID{}, strconv.ErrSyntax
	}
	parts = append(parts, []string{"m", "0", "0"}[length-3:]...)
	kind, known := map[string]TaskType{"m": MapTask, "r": ReduceTask}[parts[3]]
	if !known {
		return TaskAttemptID{}, strconv.ErrSyntax
	}
	job, jobErr := strconv.ParseUint(parts[2], 10, 31)
	task, taskErr := strconv.ParseUint(parts[4], 10, 31)
	attempt, attemptErr := strconv.ParseUint(parts[5], 10, 31)
	id := TaskAttemptID{Task: TaskID{Job: JobID{Cluster: parts[1], Number: int(job)}, Type: kind, Number: int(task)}, Number: int(attempt)}
	return id, errors.Join(jobErr, taskErr, attemptErr)
}

// MarshalText gives the id's usual form.
func (id JobID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// MarshalText gives the id's usual form.
func (id TaskID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// MarshalText gives the id's usual form.
func (id TaskAttemptID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText is ParseJobID.
func (id *JobID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseJobID(string(text))
	return err
}

// UnmarshalText is ParseTaskID.
func (id *TaskID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseTaskID(string(text))
	return err
}

// UnmarshalText is ParseTaskAttemptID.
func (id *TaskAttemptID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseTaskAttemptID(string(text))
	return err
}
