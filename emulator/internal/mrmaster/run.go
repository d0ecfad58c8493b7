package mrmaster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/mrjob"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/mrlaunch"
	"github.com/bobbin/bobbin/localrunner"
)

// run is one master's life.
type run struct {
	*staged
	master   *Master
	launched *env.Launched
	record   *mrjob.Job
	logs     *taskLogs
	kill     context.CancelCauseFunc
	ended    chan struct{}

	mu       sync.Mutex
	attempts map[mapreduce.TaskAttemptID]context.CancelCauseFunc // that are running
}

func newRun(m *Master, launched *env.Launched, s *staged) *run {
	now, application := m.env.Clock.Now(), launched.Attempt.Report()
	record := &mrjob.Job{
		Status: mapreduce.Status{
			ID: s.id, Name: s.conf.Reader().String("mapreduce.job.name", "<missing job name>"), User: launched.User,
			Queue: application.Queue, State: mapreduce.JobRunning, Maps: len(s.splits), Reduces: s.reduces,
			JobFile: s.dir.Join(mapreduce.ConfFile).String(), StartTime: now,
		},
		Submitted: application.Submitted, Priority: application.Priority, Uber: s.uber, ACLs: mrjob.ReadACLs(s.conf),
		Masters: []mrjob.Place{{
			Container: launched.ID, Started: now,
			Node: m.env.NodeAddress(env.NodeRPC, launched.Node), NodeWeb: m.env.NodeAddress(env.NodeWeb, launched.Node),
		}},
	}
	return &run{
		staged: s, master: m, launched: launched, record: record, logs: &taskLogs{out: launched.Stderr},
		ended: make(chan struct{}), attempts: map[mapreduce.TaskAttemptID]context.CancelCauseFunc{},
	}
}

// live returns the container's exit code. As in Hadoop, that is 0 for a job that failed in good order.
func (r *run) live(container context.Context) int {
	ctx, kill := context.WithCancelCause(container)
	defer kill(nil)
	r.kill = kill
	defer close(r.ended)
	defer r.master.withdraw(r)
	if earlier := r.master.publish(container, r); earlier != nil {
		<-earlier.ended // it is removing its unfinished output, from the folder that this run will write to
	}

	maximum, err := r.launched.Attempt.Register(r.master.env.Address(env.MasterRPC), "", Note)
	if err != nil {
		return crash(r.launched, err)
	}
	result := r.runJob(ctx, maximum)
	if container.Err() != nil {
		return 1 // the staged files stay, for the next attempt
	}
	if reason, ok := errors.AsType[killed](context.Cause(ctx)); ok && result.Status.State != mapreduce.JobSucceeded {
		result.Status.State, result.Status.Diagnostics = mapreduce.JobKilled, string(reason)
	}
	r.saveConf(container)
	r.cleanStaging(container)
	r.finish(container, result)
	return 0
}

func (r *run) runJob(ctx context.Context, maximum yarn.Resource) mapreduce.Result {
	if missing, ok := errors.AsType[noStaging](r.initErr); ok {
		return endedAs(mapreduce.JobFailed, missing.Error())
	}
	if r.initErr != nil {
		return endedAs(mapreduce.JobFailed, fmt.Sprintf("Job init failed : %s: %s", yarnRuntime, exception.From(r.initErr).Java()))
	}
	if reason := r.tooLarge(maximum); reason != "" {
		return endedAs(mapreduce.JobKilled, reason)
	}
	tempDir, err := r.tasksDir()
	if err != nil {
		return endedAs(mapreduce.JobFailed, err.Error())
	}
	result, err := localrunner.Run(ctx, r.conf, r.splits, localrunner.Options{
		FS: r.files, JobID: r.id, TempDir: tempDir, Cluster: true,
		TaskEnv:      func(kind mapreduce.TaskType) []string { return r.tasks[kindOf(kind)].environment },
		StartAttempt: r.startAttempt, OnTask: r.noteAttempt, OnProgress: r.noteProgress,
	})
	if err != nil && result.Status.Diagnostics == "" {
		result.Status.State, result.Status.Diagnostics = mapreduce.JobFailed, err.Error()
	}
	return result
}

func endedAs(state mapreduce.JobState, diagnostics string) mapreduce.Result {
	return mapreduce.Result{Status: mapreduce.Status{State: state, Diagnostics: diagnostics}}
}

func kindOf(kind mapreduce.TaskType) mrlaunch.Task {
	return mrlaunch.Task(strings.ToLower(string(kind)))
}

// tooLarge gives RMContainerAllocator's reason to kill a job whose tasks no container can hold.
func (r *run) tooLarge(maximum yarn.Resource) string {
	for _, kind := range r.kinds() {
		wanted := yarn.Resource{MemoryMB: kind.MemoryMB(r.conf), VCores: int32(kind.Cores(r.conf))}
		if r.uber || wanted.MemoryMB <= maximum.MemoryMB && wanted.VCores <= maximum.VCores {
			continue
		}
		subject := "The required MAP capability"
		if kind == mrlaunch.Reduce {
			subject = "REDUCE capability required"
		}
		return fmt.Sprintf("%s is more than the supported max container capability in the cluster. Killing the Job. %sResourceRequest: %s maxContainerCapability:%s\nJob received Kill while in RUNNING state.",
			subject, kind, wanted, maximum)
	}
	return ""
}

func (r *run) noteProgress(status mapreduce.Status) {
	r.record.Lock()
	r.record.MapProgress, r.record.ReduceProgress = status.MapProgress, status.ReduceProgress
	r.record.Unlock()
	done := status.MapProgress
	if r.reduces > 0 {
		done = (done + status.ReduceProgress) / 2
	}
	r.launched.Attempt.Progress(float32(0.05 + 0.9*done)) // set-up and clean-up weigh 5% each
}

func (r *run) saveConf(ctx context.Context) {
	path, err := r.master.history.SaveConf(ctx, r.files, r.conf, r.id, r.jobXML)
	if err != nil {
		fmt.Fprintf(r.launched.Stderr, "Failed to write the job configuration file: %v\n", err)
		return
	}
	r.record.Lock()
	defer r.record.Unlock()
	r.record.JobFile = path.String()
}

// cleanStaging is MRAppMaster.cleanupStagingDir, which goes by the key and not by where it read the job.
func (r *run) cleanStaging(ctx context.Context) {
	dir, err := fs.ParsePath(r.conf.Get("mapreduce.job.dir"))
	if err != nil || !r.conf.IsSet("mapreduce.job.dir") || r.conf.Reader().Bool("mapreduce.task.files.preserve.failedtasks", false) {
		return
	}
	if pattern, ok := r.conf.Raw("mapreduce.task.files.preserve.filepattern"); ok {
		if keep, _ := regexp.MatchString(pattern, dir.Name()); keep {
			return
		}
	}
	if err := r.files.Delete(ctx, dir, true); err != nil {
		fmt.Fprintf(r.launched.Stderr, "Failed to cleanup staging dir %s: %v\n", dir, err)
	}
}

// finish holds the record's lock throughout, so that a client which sees the job end finds it ended everywhere.
func (r *run) finish(ctx context.Context, result mapreduce.Result) {
	job := r.record
	job.Lock()
	defer job.Unlock()
	job.State, job.Diagnostics, job.Totals = result.Status.State, result.Status.Diagnostics, result.Counters
	job.MapProgress, job.ReduceProgress = result.Status.MapProgress, result.Status.ReduceProgress
	job.FinishTime, job.TrackingURL = r.master.env.Clock.Now(), r.master.history.URL(r.id)
	r.master.history.Add(ctx, job)
	if err := r.launched.Attempt.Finish(yarn.FinalStatus(job.State), job.Diagnostics, job.TrackingURL); err != nil {
		fmt.Fprintf(r.launched.Stderr, "Exception while unregistering: %v\n", err)
	}
}
