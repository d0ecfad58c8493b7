package history

import (
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/epoch"
	"github.com/bobbin/bobbin/internal/exception"
)

// Routes adds the REST API (HsWebServices), and the address under which finished jobs are tracked.
func (s *Server) Routes(router *mux.Router) {
	const (
		base    = "/ws/v1/history"
		job     = base + "/mapreduce/jobs/{job}"
		task    = job + "/tasks/{task}"
		attempt = task + "/attempts/{attempt}"
	)
	for path, handler := range map[string]rest.Handler{
		base:                     s.info,
		base + "/info":           s.info,
		base + "/mapreduce/jobs": s.listJobs,
		job:                      s.about("job", describeJob),
		job + "/jobattempts":     s.about("jobAttempts", s.describeMasters),
		job + "/counters":        s.about("jobCounters", describeJobCounters),
		job + "/conf":            s.getConf,
		job + "/tasks":           s.about("tasks", describeTasks),
		task:                     s.about("task", func(it subject) rest.Object { return describeTask(it.task) }),
		task + "/counters":       s.about("jobTaskCounters", describeTaskCounters),
		task + "/attempts":       s.about("taskAttempts", describeAttempts),
		attempt:                  s.about("taskAttempt", func(it subject) rest.Object { return describeAttempt(it.attempt) }),
		attempt + "/counters":    s.about("jobTaskAttemptCounters", describeAttemptCounters),
	} {
		router.Handle(path, handler).Methods(http.MethodGet)
		router.Handle(path+"/", handler).Methods(http.MethodGet)
	}
	router.HandleFunc("/jobhistory/job/{job}{rest:.*}", s.track).Methods(http.MethodGet)
}

// track leads to the application's page: the history server has no pages of its own.
func (s *Server) track(w http.ResponseWriter, r *http.Request) {
	application := "application_" + url.PathEscape(strings.TrimPrefix(mux.Vars(r)["job"], "job_"))
	http.Redirect(w, r, "http://"+s.env.Address(env.ResourceManagerWeb).String()+"/cluster/app/"+application, http.StatusFound)
}

func (s *Server) info(*http.Request) (rest.Reply, error) {
	return rest.Document("historyInfo", rest.Fields(
		"startedOn", s.env.Started.UnixMilli(), "hadoopVersion", rest.HadoopVersion,
		"hadoopBuildVersion", rest.HadoopVersion+" emulated by bobbin", "hadoopVersionBuiltOn", "",
	)), nil
}

// subject is what a request's path and query name.
type subject struct {
	job     *mrjob.Job
	task    mrjob.Task
	attempt *mrjob.Attempt
	kinds   []mapreduce.TaskType
}

func (s *Server) about(root string, describe func(subject) rest.Object) rest.Handler {
	return func(r *http.Request) (rest.Reply, error) {
		job, err := s.jobOf(r)
		if err != nil {
			return rest.Reply{}, err
		}
		job.RLock()
		defer job.RUnlock()
		it, err := within(job, r)
		if err != nil {
			return rest.Reply{}, err
		}
		return rest.Document(root, describe(it)), nil
	}
}

func (s *Server) jobOf(r *http.Request) (*mrjob.Job, error) {
	name := mux.Vars(r)["job"]
	id, err := mapreduce.ParseJobID(name)
	if err != nil {
		return nil, rest.NotFound("%v", err)
	}
	job, err := s.Find(r.Context(), id)
	switch user := rest.User(r, s.env.Conf.Get("hadoop.http.staticuser.user")); {
	case err != nil:
		return nil, err
	case job == nil:
		return nil, rest.NotFound("job, %s, is not found", name)
	case !s.service.May(job, user, mrjob.View):
		return nil, rest.ForbiddenBecause(exception.AccessControl.Errorf("User %s cannot perform operation %s on %s", user, mrjob.View, id))
	}
	return job, nil
}

func within(job *mrjob.Job, r *http.Request) (subject, error) {
	it := subject{job: job}
	it.kinds = map[string][]mapreduce.TaskType{
		"": {mapreduce.MapTask, mapreduce.ReduceTask}, "m": {mapreduce.MapTask}, "r": {mapreduce.ReduceTask},
	}[r.URL.Query().Get("type")]
	if it.kinds == nil {
		return it, rest.BadRequest("tasktype must be either m or r")
	}
	if name, named := mux.Vars(r)["task"]; named {
		id, err := mapreduce.ParseTaskID(name)
		if err != nil {
			return it, rest.NotFound("%v", err)
		}
		if it.task, named = job.Task(id); !named {
			return it, rest.NotFound("task not found with id %s", name)
		}
	}
	if name, named := mux.Vars(r)["attempt"]; named {
		id, err := mapreduce.ParseTaskAttemptID(name)
		if err != nil {
			return it, rest.NotFound("%v", err)
		}
		if it.attempt = job.Attempt(id); it.attempt == nil || id.Task != it.task.ID {
			return it, rest.NotFound("Error getting info on task attempt id %s", name)
		}
	}
	return it, nil
}

func (s *Server) listJobs(r *http.Request) (rest.Reply, error) {
	wanted, limit, err := parseFilter(r.URL.Query())
	if err != nil {
		return rest.Reply{}, err
	}
	jobs, err := s.list(r.Context())
	if err != nil {
		return rest.Reply{}, err
	}
	jobs = slices.DeleteFunc(jobs, func(job *mrjob.Job) bool { return !wanted(job) })
	jobs = jobs[:min(int64(len(jobs)), limit)]
	return rest.Document("jobs", rest.Fields("job", rest.List(jobs, summarize))), nil
}

func parseFilter(query url.Values) (wanted func(*mrjob.Job) bool, limit int64, err error) {
	numbers := map[string]int64{"limit": math.MaxInt64, "startedTimeBegin": 0, "startedTimeEnd": math.MaxInt64, "finishedTimeBegin": 0, "finishedTimeEnd": math.MaxInt64}
	for name := range numbers {
		if text := query.Get(name); text != "" {
			if numbers[name], err = strconv.ParseInt(text, 10, 64); err != nil {
				return nil, 0, rest.BadRequest("Invalid number format: For input string: %q", text)
			}
		}
		if numbers[name] < 0 && name != "limit" {
			return nil, 0, rest.BadRequest("%s must be greater than 0", name)
		}
	}
	states := []string{"NEW", "INITED", "RUNNING", "SUCCEEDED", "FAILED", "KILLED", "ERROR"}
	switch state := query.Get("state"); {
	case numbers["limit"] <= 0:
		return nil, 0, rest.BadRequest("limit value must be greater than 0")
	case numbers["startedTimeBegin"] > numbers["startedTimeEnd"]:
		return nil, 0, rest.BadRequest("startedTimeEnd must be greater than startTimeBegin")
	case numbers["finishedTimeBegin"] > numbers["finishedTimeEnd"]:
		return nil, 0, rest.BadRequest("finishedTimeEnd must be greater than finishedTimeBegin")
	case query.Has("state") && !slices.Contains(states, state):
		return nil, 0, exception.IllegalArgument.Errorf("No enum constant org.apache.hadoop.mapreduce.v2.api.records.JobState.%s", state)
	}
	is := func(name, value string) bool { return query.Get(name) == "" || query.Get(name) == value }
	between := func(name string, millis int64) bool {
		return numbers[name+"Begin"] <= millis && millis <= numbers[name+"End"]
	}
	return func(job *mrjob.Job) bool {
		return is("user", job.User) && is("queue", job.Queue) && is("state", string(job.State)) &&
			between("startedTime", epoch.Millis(job.StartTime)) && between("finishedTime", epoch.Millis(job.FinishTime))
	}, numbers["limit"], nil
}
