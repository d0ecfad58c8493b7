package mapreduce

import "time"

// JobState is where a job is in its life, under the names that Hadoop's client prints.
type JobState string

// The states of a job.
const (
	JobPrep      JobState = "PREP"
	JobRunning   JobState = "RUNNING"
	JobSucceeded JobState = "SUCCEEDED"
	JobFailed    JobState = "FAILED"
	JobKilled    JobState = "KILLED"
)

// Done reports whether the state is final.
func (s JobState) Done() bool { return s == JobSucceeded || s == JobFailed || s == JobKilled }

// Status is a job at one moment.
type Status struct {
	ID             JobID     `json:"id"`
	Name           string    `json:"name"`
	User           string    `json:"user,omitempty"`
	Queue          string    `json:"queue,omitempty"`
	State          JobState  `json:"state"`
	MapProgress    float64   `json:"mapProgress"`    // from 0 to 1
	ReduceProgress float64   `json:"reduceProgress"` // from 0 to 1
	Maps           int       `json:"maps"`
	Reduces        int       `json:"reduces"`
	Diagnostics    string    `json:"diagnostics,omitempty"` // why the job failed
	JobFile        string    `json:"jobFile,omitempty"`
	TrackingURL    string    `json:"trackingUrl,omitempty"`
	StartTime      time.Time `json:"startTime,omitzero"`
	FinishTime     time.Time `json:"finishTime,omitzero"`
}

// Result is how a job ended.
type Result struct {
	Status   Status   `json:"status"`
	Counters Counters `json:"counters"`
}

// TaskState is where a task attempt is in its life.
type TaskState string

// The states of a task attempt.
const (
	TaskRunning   TaskState = "RUNNING"
	TaskSucceeded TaskState = "SUCCEEDED"
	TaskFailed    TaskState = "FAILED"
	TaskKilled    TaskState = "KILLED"
)

// TaskEvent tells that a task attempt has started or ended.
type TaskEvent struct {
	Attempt     TaskAttemptID `json:"attempt"`
	State       TaskState     `json:"state"`
	Last        bool          `json:"last,omitempty"`        // the attempt ended, and no other follows it
	Message     string        `json:"message,omitempty"`     // the last status that the task reported
	Diagnostics string        `json:"diagnostics,omitempty"` // why the attempt failed
	Counters    Counters      `json:"counters,omitempty"`
	StartTime   time.Time     `json:"startTime"`
	FinishTime  time.Time     `json:"finishTime,omitzero"`
}
