package submitter

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// Task is one map or reduce of a job on YARN.
type Task struct {
	ID mapreduce.TaskID `json:"id"`
	// State is NEW, SCHEDULED, RUNNING, SUCCEEDED, FAILED or KILLED.
	State    string  `json:"state"`
	Progress float64 `json:"progress"`
	// Attempts are those that are running, or the one that succeeded.
	Attempts []mapreduce.TaskAttemptID `json:"attempts"`
}

func (h *Handle) onYARN() (*yarnRun, error) {
	y, ok := h.run.(*yarnRun)
	if !ok {
		return nil, fmt.Errorf("%s runs locally, and this takes a job on YARN: %w", h.id, errors.ErrUnsupported)
	}
	return y, nil
}

// Tasks lists the maps or the reduces of a job on YARN.
func (h *Handle) Tasks(ctx context.Context, kind mapreduce.TaskType) (tasks []Task, err error) {
	y, err := h.onYARN()
	if err != nil {
		return nil, err
	}
	var response mrpb.TasksResponse
	_, err = y.call(ctx, "getTaskReports", &mrpb.TasksRequest{Job: y.wireID(), Type: wireTaskType(kind)}, &response)
	for _, report := range response.Reports {
		task := Task{ID: y.taskFrom(report.Id), State: strings.TrimPrefix(report.GetState().String(), "TASK_"), Progress: float64(report.GetProgress())}
		attempts := report.RunningAttempts
		if report.SuccessfulAttempt != nil {
			attempts = []*mrpb.AttemptID{report.SuccessfulAttempt}
		}
		for _, attempt := range attempts {
			task.Attempts = append(task.Attempts, y.attemptFrom(attempt))
		}
		tasks = append(tasks, task)
	}
	return tasks, unlessNoMaster(err)
}

// KillAttempt stops a task attempt of a job on YARN. Its task is tried again, and the attempt is not held against it.
func (h *Handle) KillAttempt(ctx context.Context, attempt mapreduce.TaskAttemptID) error {
	return h.endAttempt(ctx, "killTaskAttempt", attempt)
}

// FailAttempt is KillAttempt, except that the attempt counts as one of its task's failures.
func (h *Handle) FailAttempt(ctx context.Context, attempt mapreduce.TaskAttemptID) error {
	return h.endAttempt(ctx, "failTaskAttempt", attempt)
}

func (h *Handle) endAttempt(ctx context.Context, method string, attempt mapreduce.TaskAttemptID) error {
	y, err := h.onYARN()
	if err != nil {
		return err
	}
	if attempt.Task.Job != h.id {
		return fmt.Errorf("%s is not of %s", attempt, h.id)
	}
	_, err = y.call(ctx, method, y.wireAttempt(attempt), &yarnpb.Empty{})
	return err
}

// SetPriority changes the priority of a job on YARN.
func (h *Handle) SetPriority(ctx context.Context, priority int32) error {
	y, err := h.onYARN()
	if err == nil {
		_, err = y.rm.SetPriority(ctx, y.application, priority)
	}
	return err
}

func wireTaskType(kind mapreduce.TaskType) *mrpb.TaskType {
	if kind == mapreduce.ReduceTask {
		return new(mrpb.TaskType_TYPE_REDUCE)
	}
	return new(mrpb.TaskType_TYPE_MAP)
}

func (y *yarnRun) wireAttempt(id mapreduce.TaskAttemptID) *mrpb.AttemptRequest {
	task := &mrpb.TaskID{Job: y.wireID(), Type: wireTaskType(id.Task.Type), Number: new(int32(id.Task.Number))}
	return &mrpb.AttemptRequest{Attempt: &mrpb.AttemptID{Task: task, Number: new(int32(id.Number))}}
}

func (y *yarnRun) taskFrom(id *mrpb.TaskID) mapreduce.TaskID {
	task := mapreduce.TaskID{Job: y.id, Type: mapreduce.MapTask, Number: int(id.GetNumber())}
	if id.GetType() == mrpb.TaskType_TYPE_REDUCE {
		task.Type = mapreduce.ReduceTask
	}
	return task
}

func (y *yarnRun) attemptFrom(id *mrpb.AttemptID) mapreduce.TaskAttemptID {
	return mapreduce.TaskAttemptID{Task: y.taskFrom(id.GetTask()), Number: int(id.GetNumber())}
}
