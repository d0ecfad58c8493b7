package mrjob

import (
	"context"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/acl"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// Access is a right on a job.
type Access string

// The rights on a job.
const (
	View   Access = "VIEW_JOB"
	Modify Access = "MODIFY_JOB"
)

const aclsKey = "mapreduce.cluster.acls.enabled"

// ACLs are all that a record keeps of its job's configuration, which is many times the size of the rest.
type ACLs struct {
	enabled bool
	lists   map[Access]string
}

// ReadACLs takes them from a job's configuration.
func ReadACLs(job *conf.Conf) ACLs {
	list := func(key string) string { return strings.Clone(job.Get("mapreduce.job.acl-" + key)) }
	return ACLs{job.Reader().Bool(aclsKey, false), map[Access]string{View: list("view-job"), Modify: list("modify-job")}}
}

// Service is the client protocol over some jobs.
type Service struct {
	Env *env.Env
	// Find returns nil for a job that it does not know.
	Find func(context.Context, mapreduce.JobID) (*Job, error)
}

// Open finds a job and checks the user's right on it, as JobACLsManager does.
func (s Service) Open(ctx context.Context, id mapreduce.JobID, user string, access Access) (*Job, error) {
	job, err := s.Find(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case job == nil:
		return nil, exception.IO.Errorf("Unknown Job %s", id)
	case !s.May(job, user, access):
		return nil, exception.AccessControl.Errorf("User %s cannot perform operation %s on %s", user, access, id)
	}
	return job, nil
}

// May reports whether a user has a right on a job.
func (s Service) May(job *Job, user string, access Access) bool {
	if !s.Env.Conf.Reader().Bool(aclsKey, false) && !job.ACLs.enabled {
		return true
	}
	allows := func(list string) bool { return acl.Parse(list).Allows(user, s.Env.Groups) }
	return user == job.User || allows(job.ACLs.lists[access]) || allows(s.Env.Conf.Get("mapreduce.cluster.administrators"))
}

// view makes a method that reads the job which a request names.
func view[Req, Resp any](s Service, jobOf func(*Req) *mrpb.JobID, read func(*Job, *Req) (*Resp, error)) func(context.Context, *ipc.Call, *Req) (*Resp, error) {
	return func(ctx context.Context, call *ipc.Call, request *Req) (*Resp, error) {
		job, err := s.Open(ctx, JobIDFrom(jobOf(request)), call.User, View)
		if err != nil {
			return nil, err
		}
		job.RLock()
		defer job.RUnlock()
		return read(job, request)
	}
}

// Methods are those that only read.
func (s Service) Methods() map[string]ipc.Method {
	ofTask := func(r *mrpb.TaskRequest) *mrpb.JobID { return r.GetTask().GetJob() }
	ofAttempt := func(r *mrpb.AttemptRequest) *mrpb.JobID { return r.GetAttempt().GetTask().GetJob() }
	return map[string]ipc.Method{
		"getJobReport":                   ipc.Handle(s.GetJobReport),
		"getCounters":                    ipc.Handle(view(s, (*mrpb.JobRequest).GetJob, getCounters)),
		"getTaskReports":                 ipc.Handle(view(s, (*mrpb.TasksRequest).GetJob, getTaskReports)),
		"getTaskAttemptCompletionEvents": ipc.Handle(view(s, (*mrpb.EventsRequest).GetJob, getCompletions)),
		"getTaskReport":                  ipc.Handle(view(s, ofTask, getTaskReport)),
		"getTaskAttemptReport":           ipc.Handle(view(s, ofAttempt, getAttemptReport)),
		"getDiagnostics":                 ipc.Handle(view(s, ofAttempt, getDiagnostics)),
	}
}

// Refuse makes a method that always throws.
func Refuse(message string) ipc.Method {
	return ipc.Handle(func(context.Context, *ipc.Call, *yarnpb.Empty) (*yarnpb.Empty, error) {
		return nil, exception.IO.Errorf("%s", message)
	})
}

// GetJobReport is the method of that name.
func (s Service) GetJobReport(ctx context.Context, call *ipc.Call, request *mrpb.JobRequest) (*mrpb.JobResponse, error) {
	return view(s, (*mrpb.JobRequest).GetJob, func(job *Job, _ *mrpb.JobRequest) (*mrpb.JobResponse, error) {
		return &mrpb.JobResponse{Report: jobReport(job)}, nil
	})(ctx, call, request)
}

func getCounters(job *Job, _ *mrpb.JobRequest) (*mrpb.CountersResponse, error) {
	return &mrpb.CountersResponse{Counters: wireCounters(job.Counters())}, nil
}

func getTaskReports(job *Job, request *mrpb.TasksRequest) (*mrpb.TasksResponse, error) {
	response := &mrpb.TasksResponse{}
	for _, task := range job.Tasks(yarnpb.Word[mapreduce.TaskType](request.GetType().Enum())) {
		response.Reports = append(response.Reports, taskReport(task))
	}
	return response, nil
}

func getCompletions(job *Job, request *mrpb.EventsRequest) (*mrpb.EventsResponse, error) {
	response := &mrpb.EventsResponse{}
	for i := max(0, int(request.GetFrom())); i < len(job.completions) && len(response.Events) < int(request.GetLimit()); i++ {
		response.Events = append(response.Events, completion(i, job.completions[i]))
	}
	return response, nil
}

func getTaskReport(job *Job, request *mrpb.TaskRequest) (*mrpb.TaskResponse, error) {
	task, ok := job.Task(taskIDFrom(request.GetTask()))
	if !ok {
		return nil, exception.IO.Errorf("Unknown Task %s", task.ID)
	}
	return &mrpb.TaskResponse{Report: taskReport(task)}, nil
}

func getAttemptReport(job *Job, request *mrpb.AttemptRequest) (*mrpb.AttemptResponse, error) {
	id := AttemptIDFrom(request.GetAttempt())
	attempt := job.Attempt(id)
	if attempt == nil {
		return nil, exception.IO.Errorf("Unknown TaskAttempt %s", id)
	}
	return &mrpb.AttemptResponse{Report: attemptReport(attempt)}, nil
}

func getDiagnostics(job *Job, request *mrpb.AttemptRequest) (*mrpb.DiagnosticsResponse, error) {
	found, err := getAttemptReport(job, request)
	if diagnostics := found.GetReport().GetDiagnostics(); diagnostics != "" {
		return &mrpb.DiagnosticsResponse{Diagnostics: []string{diagnostics}}, nil
	}
	return nil, err
}
