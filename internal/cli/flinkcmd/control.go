package flinkcmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/submitter/flink"
)

const onCluster = " -t yarn-application -Dyarn.application.id=application_1700000000000_0001"

func withCluster(options ...option) func() []option {
	return func() []option { return append(options, clusterOptions()...) }
}

func formatOption() option {
	return option{long: "type", value: "FORMAT", help: "the savepoint's format: canonical or native"}
}

func listAction() action {
	return action{
		use: "list [OPTIONS]", short: "List a cluster's jobs", example: "list" + onCluster, run: (*invocation).list,
		options: withCluster(
			option{short: "r", long: "running", help: "only running jobs"},
			option{short: "s", long: "scheduled", help: "only jobs that have not started"},
			option{short: "a", long: "all", help: "also jobs that have ended"},
		),
	}
}

func (i *invocation) list() error {
	if _, err := i.words(0, 0); err != nil {
		return err
	}
	cluster, err := i.cluster()
	if err != nil {
		return err
	}
	i.sayf("Waiting for response...")
	jobs, err := cluster.Jobs(i.cmd.Context())
	if err != nil {
		return err
	}
	var running, scheduled, ended []flink.JobStatus
	for _, job := range jobs {
		switch {
		case job.Ended():
			ended = append(ended, job)
		case job.State == "CREATED" || job.State == "INITIALIZING":
			scheduled = append(scheduled, job)
		default:
			running = append(running, job)
		}
	}
	shown, all := []flink.JobStatus{}, i.given.has("all")
	both := all || i.given.has("running") == i.given.has("scheduled")
	if both || i.given.has("running") {
		shown = append(shown, i.section("------------------ Running/Restarting Jobs -------------------", "No running jobs.", running)...)
	}
	if both || i.given.has("scheduled") {
		shown = append(shown, i.section("----------------------- Scheduled Jobs -----------------------", "No scheduled jobs.", scheduled)...)
	}
	if all && len(ended) > 0 {
		shown = append(shown, i.section("---------------------- Terminated Jobs -----------------------", "", ended)...)
	}
	return i.report(shown)
}

func (i *invocation) section(heading, none string, jobs []flink.JobStatus) []flink.JobStatus {
	if len(jobs) == 0 {
		i.sayf("%s", none)
		return nil
	}
	slices.SortStableFunc(jobs, func(a, b flink.JobStatus) int { return strings.Compare(a.State, b.State) })
	i.sayf("%s", heading)
	for _, job := range jobs {
		i.sayf("%s : %s : %s (%s)", job.Started.Format("02.01.2006 15:04:05"), job.ID, command.Printable(job.Name), job.State)
	}
	i.sayf("%s", strings.Repeat("-", len(heading)))
	return jobs
}

// target is a job to act on, and the savepoint that was made of it.
type target struct {
	cluster   *flink.Cluster
	options   flink.SavepointOptions
	JobID     flink.JobID `json:"jobId"`
	Savepoint string      `json:"savepoint,omitempty"`
}

// target reads "JOB_ID [FOLDER]", or with dirOption "[-OPTION [FOLDER]] JOB_ID".
func (i *invocation) target(dirOption string) (t target, err error) {
	most, dir := 2, ""
	if dirOption != "" {
		if most, dir = 1, i.given.value(dirOption); len(i.given.words) == 0 && dir != "" {
			i.given.words, dir = []string{dir}, "" // the option had no folder, and took the id for one
		}
	}
	words, err := i.words(1, most)
	if err != nil {
		return t, err
	}
	if dirOption == "" {
		dir = words[1]
	}
	t.options = flink.SavepointOptions{Dir: dir, Format: strings.ToLower(i.given.value("type")), Drain: i.given.has("drain")}
	if !slices.Contains([]string{"", "canonical", "native"}, t.options.Format) {
		return t, fmt.Errorf("--type is %q, but must be canonical or native", t.options.Format)
	}
	if t.JobID, err = flink.ParseJobID(words[0]); err != nil {
		return t, err
	}
	t.cluster, err = i.cluster()
	return t, err
}

func cancelAction() action {
	return action{
		use: "cancel [OPTIONS] JOB_ID", short: "Cancel a job", example: "cancel" + onCluster + " JOB_ID", run: (*invocation).cancel,
		options: withCluster(option{short: "s", long: "withSavepoint", value: "[FOLDER]", help: "make a savepoint first"}, formatOption()),
	}
}

func (i *invocation) cancel() error {
	t, err := i.target("withSavepoint")
	if err != nil {
		return err
	}
	i.sayf("Cancelling job %s.", t.JobID)
	saved := ""
	if t.options.Cancel = i.given.has("withSavepoint"); t.options.Cancel {
		t.Savepoint, err = t.cluster.Savepoint(i.cmd.Context(), t.JobID, t.options)
		saved = " Savepoint stored in " + t.Savepoint + "."
	} else {
		err = t.cluster.Cancel(i.cmd.Context(), t.JobID)
	}
	if err != nil {
		return fmt.Errorf("Could not cancel job %s: %w", t.JobID, err)
	}
	i.sayf("Cancelled job %s.%s", t.JobID, saved)
	return i.report(t)
}

func stopAction() action {
	return action{
		use: "stop [OPTIONS] JOB_ID", short: "Stop a job with a savepoint", run: (*invocation).stop,
		example: "stop" + onCluster + " -p hdfs:///savepoints JOB_ID",
		options: withCluster(
			option{short: "p", long: "savepointPath", value: "[FOLDER]", help: "where the savepoint goes"},
			option{short: "d", long: "drain", help: "fire all event-time timers first"}, formatOption(),
		),
	}
}

func (i *invocation) stop() error {
	t, err := i.target("savepointPath")
	if err != nil {
		return err
	}
	i.sayf("Suspending job %q with a savepoint.", t.JobID)
	if t.Savepoint, err = t.cluster.Stop(i.cmd.Context(), t.JobID, t.options); err != nil {
		return fmt.Errorf("Could not stop with a savepoint job %s: %w", t.JobID, err)
	}
	i.sayf("Savepoint completed. Path: %s", t.Savepoint)
	return i.report(t)
}

func savepointAction() action {
	return action{
		use: "savepoint [OPTIONS] JOB_ID [FOLDER]", short: "Make a savepoint of a running job, or delete one",
		example: "savepoint" + onCluster + " JOB_ID hdfs:///savepoints", run: (*invocation).savepoint,
		options: withCluster(option{short: "d", long: "dispose", value: "PATH", help: "delete this savepoint"}, formatOption()),
	}
}

func (i *invocation) savepoint() error {
	if path := i.given.value("dispose"); path != "" {
		return i.dispose(path)
	}
	t, err := i.target("")
	if err != nil {
		return err
	}
	i.sayf("Triggering savepoint for job %s.\nWaiting for response...", t.JobID)
	if t.Savepoint, err = t.cluster.Savepoint(i.cmd.Context(), t.JobID, t.options); err != nil {
		return fmt.Errorf("Triggering a savepoint for the job %s failed: %w", t.JobID, err)
	}
	i.sayf("Savepoint completed. Path: %s\nYou can resume your program from this savepoint with the run command.", t.Savepoint)
	return i.report(t)
}

func (i *invocation) dispose(path string) error {
	cluster, err := i.cluster()
	if err != nil {
		return err
	}
	if err := cluster.DisposeSavepoint(i.cmd.Context(), path); err != nil {
		return fmt.Errorf("Failed to dispose the savepoint %s: %w", path, err)
	}
	i.sayf("Savepoint '%s' disposed.", path)
	return i.report(map[string]string{"disposed": path})
}
