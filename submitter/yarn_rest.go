package submitter

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
	"github.com/bobbin/bobbin/internal/web"
)

// restServer answers the questions about one job through the REST API of its master or of the history server, which
// have the same resources.
type restServer struct {
	run     *yarnRun
	service *web.Service
	job     string // the path of the job's resource
}

// masterOverREST goes through the ResourceManager's proxy.
func (y *yarnRun) masterOverREST() (server, error) {
	bases, err := yarn.WebURLs(y.settings)
	path := "/proxy/" + y.application.String() + "/ws/v1/mapreduce/jobs/" + y.id.String()
	return &restServer{y, y.web.Service("the ResourceManager's proxy", bases...), path}, err
}

func (y *yarnRun) historyOverREST(rpcAddress string) (server, error) {
	daemon := web.HistoryServer()
	base, err := daemon.URL(y.settings, "", rpcAddress)
	service := y.web.Service("the history server ("+daemon.Key(y.settings)+")", base)
	return &restServer{y, service, "/ws/v1/history/mapreduce/jobs/" + y.id.String()}, err
}

func (r *restServer) Close() error { return nil }

func (r *restServer) Call(ctx context.Context, method string, request, response proto.Message) error {
	switch method {
	case "getJobReport":
		return r.report(ctx, response.(*mrpb.JobResponse))
	case "getCounters":
		return r.counters(ctx, response.(*mrpb.CountersResponse))
	case "getTaskReports":
		return r.tasks(ctx, request.(*mrpb.TasksRequest).GetType(), response.(*mrpb.TasksResponse))
	}
	return exception.UnsupportedOperation.Errorf("bobbin makes the call %s only over RPC, and %s is http", method, web.TransportKey)
}

func (r *restServer) get(ctx context.Context, resource string, reply any) error {
	return r.service.JSON(ctx, web.Request{Path: r.job + resource}, reply)
}

func (r *restServer) report(ctx context.Context, response *mrpb.JobResponse) error {
	var reply struct {
		Job struct {
			Name, User, State, Diagnostics string
			StartTime, FinishTime          int64
			MapProgress, ReduceProgress    float32 // in percent; the history server has none
		}
	}
	if err := r.get(ctx, "", &reply); web.NotFound.Matches(err) {
		return nil // with no report, as over RPC
	} else if err != nil {
		return err
	}
	job := &reply.Job
	if job.State == "SUCCEEDED" {
		job.MapProgress, job.ReduceProgress = 100, 100
	}
	response.Report = &mrpb.JobReport{
		State: new(mrpb.JobState(mrpb.JobState_value["JOB_"+job.State])), Name: &job.Name, User: &job.User, Diagnostics: &job.Diagnostics,
		StartTime: &job.StartTime, FinishTime: &job.FinishTime, MapProgress: new(job.MapProgress / 100), ReduceProgress: new(job.ReduceProgress / 100),
	}
	return nil
}

func (r *restServer) counters(ctx context.Context, response *mrpb.CountersResponse) error {
	var reply struct {
		JobCounters struct {
			CounterGroup web.List[struct {
				CounterGroupName string
				Counter          web.List[struct {
					Name              string
					TotalCounterValue int64
				}]
			}]
		}
	}
	err := r.get(ctx, "/counters", &reply)
	response.Counters = &mrpb.Counters{}
	for _, listed := range reply.JobCounters.CounterGroup {
		group := &mrpb.CounterGroup{}
		for _, c := range listed.Counter {
			group.Counters = append(group.Counters, &mrpb.CounterEntry{Key: &c.Name, Value: &mrpb.Counter{Value: &c.TotalCounterValue}})
		}
		response.Counters.Groups = append(response.Counters.Groups, &mrpb.GroupEntry{Key: &listed.CounterGroupName, Value: group})
	}
	return err
}

func (r *restServer) tasks(ctx context.Context, kind mrpb.TaskType, response *mrpb.TasksResponse) error {
	var reply struct {
		Tasks struct {
			Task web.List[struct {
				ID                       mapreduce.TaskID
				State, SuccessfulAttempt string
				Progress                 float32
			}]
		}
	}
	err := r.get(ctx, "/tasks", &reply)
	for _, task := range reply.Tasks.Task {
		report := &mrpb.TaskReport{
			Id:    r.run.wireAttempt(mapreduce.TaskAttemptID{Task: task.ID}).Attempt.Task,
			State: new(mrpb.TaskState(mrpb.TaskState_value["TASK_"+task.State])), Progress: new(task.Progress / 100),
		}
		if attempt, err := mapreduce.ParseTaskAttemptID(task.SuccessfulAttempt); err == nil {
			report.SuccessfulAttempt = r.run.wireAttempt(attempt).Attempt
		}
		if report.Id.GetType() == kind {
			response.Reports = append(response.Reports, report)
		}
	}
	return err
}

// lastFailure looks through a task's attempts, since REST has no events.
func (r *restServer) lastFailure(ctx context.Context, task mapreduce.TaskID) (attempt failedAttempt, found bool) {
	var reply struct {
		TaskAttempts struct{ TaskAttempt web.List[failedAttempt] }
	}
	if r.get(ctx, "/tasks/"+task.String()+"/attempts", &reply) != nil {
		return attempt, false
	}
	failed := slices.DeleteFunc(reply.TaskAttempts.TaskAttempt, func(a failedAttempt) bool { return a.State != "FAILED" })
	if len(failed) == 0 {
		return attempt, false
	}
	return slices.MaxFunc(failed, func(a, b failedAttempt) int { return cmp.Compare(a.ID.Number, b.ID.Number) }), true
}
