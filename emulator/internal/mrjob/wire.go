package mrjob

import (
	"cmp"
	"strconv"

	"github.com/bobbin/bobbin/emulator/internal/yarnwire"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/epoch"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// JobIDFrom reads a job's id off the wire.
func JobIDFrom(id *mrpb.JobID) mapreduce.JobID {
	return mapreduce.JobID{Cluster: strconv.FormatInt(id.GetApplication().GetClusterTimestamp(), 10), Number: int(id.GetNumber())}
}

func taskIDFrom(id *mrpb.TaskID) mapreduce.TaskID {
	return mapreduce.TaskID{Job: JobIDFrom(id.GetJob()), Type: yarnpb.Word[mapreduce.TaskType](id.GetType().Enum()), Number: int(id.GetNumber())}
}

// AttemptIDFrom reads an attempt's id off the wire.
func AttemptIDFrom(id *mrpb.AttemptID) mapreduce.TaskAttemptID {
	return mapreduce.TaskAttemptID{Task: taskIDFrom(id.GetTask()), Number: int(id.GetNumber())}
}

func wireJobID(id mapreduce.JobID) *mrpb.JobID {
	cluster, _ := strconv.ParseInt(id.Cluster, 10, 64)
	number := int32(id.Number)
	return &mrpb.JobID{Application: &yarnpb.ApplicationID{ClusterTimestamp: &cluster, Number: &number}, Number: &number}
}

func wireTaskID(id mapreduce.TaskID) *mrpb.TaskID {
	return &mrpb.TaskID{Job: wireJobID(id.Job), Type: yarnpb.Value[mrpb.TaskType](id.Type), Number: new(int32(id.Number))}
}

func wireAttemptID(id mapreduce.TaskAttemptID) *mrpb.AttemptID {
	return &mrpb.AttemptID{Task: wireTaskID(id.Task), Number: new(int32(id.Number))}
}

func jobReport(job *Job) *mrpb.JobReport {
	report := &mrpb.JobReport{
		Id: wireJobID(job.ID), Name: new(job.Name), User: new(job.User), JobFile: new(job.JobFile), HistoryFile: new(job.HistoryFile),
		State:       cmp.Or(yarnpb.Value[mrpb.JobState](job.State), mrpb.JobState_JOB_INITED.Enum()),
		Diagnostics: new(job.Diagnostics), TrackingUrl: new(job.TrackingURL), Uber: new(job.Uber),
		Priority:   &yarnpb.Priority{Value: new(job.Priority)},
		SubmitTime: new(epoch.Millis(job.Submitted)), StartTime: new(epoch.Millis(job.StartTime)), FinishTime: new(epoch.Millis(job.FinishTime)),
		SetupProgress: new(float32(1)), MapProgress: new(float32(job.MapProgress)), ReduceProgress: new(float32(job.ReduceProgress)),
	}
	if job.State.Done() {
		report.CleanupProgress = new(float32(1))
	}
	for _, master := range job.Masters {
		container := yarnwire.ContainerID(master.Container)
		report.Masters = append(report.Masters, &mrpb.MasterInfo{
			Attempt: container.Attempt, Container: container, StartTime: new(epoch.Millis(master.Started)),
			NodeHost: new(master.Node.Host), NodePort: new(int32(master.Node.Port)), NodeWebPort: new(int32(master.NodeWeb.Port)),
		})
	}
	return report
}

func taskReport(task Task) *mrpb.TaskReport {
	start, finish := task.Times()
	report := &mrpb.TaskReport{
		Id: wireTaskID(task.ID), State: yarnpb.Value[mrpb.TaskState](task.State()), Progress: new(Progress(task.State())),
		StartTime: new(epoch.Millis(start)), FinishTime: new(epoch.Millis(finish)), Counters: wireCounters(task.Counters()),
	}
	if attempt := task.Successful(); attempt != nil {
		report.SuccessfulAttempt = wireAttemptID(attempt.Attempt)
	}
	for _, attempt := range task.Attempts {
		if attempt.State == mapreduce.TaskRunning {
			report.RunningAttempts = append(report.RunningAttempts, wireAttemptID(attempt.Attempt))
		}
		if attempt.Diagnostics != "" {
			report.Diagnostics = append(report.Diagnostics, "AttemptID:"+attempt.Attempt.String()+" Info:"+attempt.Diagnostics)
		}
	}
	return report
}

func attemptReport(attempt *Attempt) *mrpb.AttemptReport {
	phase := mrpb.Phase_PHASE_CLEANUP.Enum()
	if attempt.State == mapreduce.TaskRunning {
		phase = yarnpb.Value[mrpb.Phase](attempt.Attempt.Task.Type)
	}
	return &mrpb.AttemptReport{
		Id: wireAttemptID(attempt.Attempt), State: yarnpb.Value[mrpb.AttemptState](attempt.State), Phase: phase,
		Progress: new(Progress(attempt.State)), Message: new(attempt.Message), Diagnostics: new(attempt.Diagnostics),
		StartTime: new(epoch.Millis(attempt.StartTime)), FinishTime: new(epoch.Millis(attempt.FinishTime)),
		ShuffleFinishTime: new(epoch.Millis(attempt.Shuffled)), SortFinishTime: new(epoch.Millis(attempt.Sorted)),
		Counters: wireCounters(attempt.Counters), Container: yarnwire.ContainerID(attempt.Container),
		NodeHost: new(attempt.Node.Host), NodePort: new(int32(attempt.Node.Port)), NodeWebPort: new(int32(attempt.NodeWeb.Port)),
	}
}

// completion reports a task's last failure as FAILED too, as the history server does. A running MRAppMaster says
// TIPFAILED, and its client then does not print why.
func completion(number int, attempt *Attempt) *mrpb.CompletionEvent {
	return &mrpb.CompletionEvent{
		Number: new(int32(number)), Attempt: wireAttemptID(attempt.Attempt), Outcome: yarnpb.Value[mrpb.Completion](attempt.State),
		RunTime: new(int32(attempt.FinishTime.Sub(attempt.StartTime).Milliseconds())), ShuffleUrl: new("http://" + attempt.NodeWeb.String()),
	}
}

func wireCounters(counters mapreduce.Counters) *mrpb.Counters {
	wire := &mrpb.Counters{}
	for _, g := range counters {
		group := &mrpb.CounterGroup{Name: &g.Name, DisplayName: &g.DisplayName}
		for _, c := range g.Counters {
			group.Counters = append(group.Counters, &mrpb.CounterEntry{Key: &c.Name, Value: &mrpb.Counter{Name: &c.Name, DisplayName: &c.DisplayName, Value: &c.Value}})
		}
		wire.Groups = append(wire.Groups, &mrpb.GroupEntry{Key: &g.Name, Value: group})
	}
	return wire
}
