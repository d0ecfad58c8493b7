package flinkcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bobbin/bobbin/internal/cli/submitting"
	"github.com/bobbin/bobbin/submitter/flink"
)

const cleanUpTimeout = 30 * time.Second

func runOptions() []option {
	return slices.Concat(programOptions(), []option{
		{short: "d", long: "detached", help: "do not wait for the job"},
		{short: "yd", long: "yarndetached"},
		{long: "wait", help: "follow the job in any mode, exit as it ended, and show why it failed"},
		{short: "s", long: "fromSavepoint", value: "PATH", help: "the savepoint to restore from"},
		{short: "n", long: "allowNonRestoredState", help: "skip saved state that the job has no place for"},
		{short: "cm", long: "claimMode", value: "MODE", help: "claim, no_claim or legacy"},
		{short: "rm", long: "restoreMode", value: "MODE"},
		{short: "C", long: "classpath", value: "URL", help: "add a URL that all nodes can read to the job's class path"},
		{short: "sae", long: "shutdownOnAttachedExit", help: "cancel the job if the command is interrupted while it waits"},
	}, clusterOptions(), sizingOptions("y", "yarn"), deployOptions())
}

func runAction() action {
	return action{
		use: "run [OPTIONS] JAR [ARGUMENTS]", short: "Run a job in application mode, in per-job mode or in a session",
		example: "run -t yarn-session -Dyarn.application.id=application_1700000000000_0001 job.jar",
		options: runOptions, takesProgram: true, run: (*invocation).run,
	}
}

func runApplicationAction() action {
	return action{
		use: "run-application [OPTIONS] JAR [ARGUMENTS]", short: "Run a job in application mode, with no Java on this machine",
		example: "run-application -t yarn-application --wait job.jar", options: runOptions, takesProgram: true,
		run: func(i *invocation) error {
			if target := i.config.Get(targetKey); target != "" && target != string(flink.Application) {
				return fmt.Errorf("run-application needs %s %s, not %s", targetKey, flink.Application, target)
			}
			i.config.Set(targetKey, string(flink.Application))
			return i.run()
		},
	}
}

func infoAction() action {
	return action{
		use: "info [OPTIONS] JAR [ARGUMENTS]", short: "Print a job's execution plan; needs Java",
		example: "info job.jar", options: programOptions, takesProgram: true,
		run: func(i *invocation) error {
			job, err := i.job()
			if err != nil {
				return err
			}
			var printed strings.Builder
			output := i.output()
			if i.given.has("json") {
				output.Stdout = &printed
			}
			if err := i.client.Info(i.cmd.Context(), job, output); err != nil {
				return err
			}
			_, plan, _ := strings.Cut(printed.String(), " Execution Plan ")
			plan, _, _ = strings.Cut(strings.TrimLeft(plan, "-"), "\n---")
			return i.report(json.RawMessage(plan))
		},
	}
}

// outcome is what a run prints as JSON. A status says no more than is known: DEPLOYED, SUBMITTED or SUCCEEDED.
type outcome struct {
	*flink.Cluster
	JobID  flink.JobID `json:"jobId,omitempty"`
	Status string      `json:"status"`
}

func (i *invocation) job() (job flink.Job, err error) {
	given := i.given
	job = flink.Job{
		Jar: given.value("jarfile"), Args: given.words, MainClass: given.value("class"), ClassPaths: given.values("classpath"),
		Savepoint: given.value("fromSavepoint"), AllowNonRestoredState: given.has("allowNonRestoredState"),
		ClaimMode: cmp.Or(given.value("claimMode"), given.value("restoreMode")),
		Detached:  given.has("detached") || given.has("yarndetached"), ShutdownOnAttachedExit: given.has("shutdownOnAttachedExit"),
	}
	if job.Jar == "" && len(job.Args) > 0 {
		job.Jar, job.Args = job.Args[0], job.Args[1:]
	}
	if text := given.value("parallelism"); text != "" && text != "-1" { // which is Flink's "default"
		if job.Parallelism, err = strconv.Atoi(text); err != nil || job.Parallelism < 1 {
			return job, fmt.Errorf("The parallelism must be a positive number: %s", text)
		}
	}
	return job, nil
}

// output keeps standard output for the JSON, if that was asked for.
func (i *invocation) output() flink.Output {
	if i.given.has("json") {
		return flink.Output{Stdout: i.cmd.ErrOrStderr(), Stderr: i.cmd.ErrOrStderr()}
	}
	return flink.Output{Stdout: i.cmd.OutOrStdout(), Stderr: i.cmd.ErrOrStderr()}
}

func (i *invocation) mode() (flink.Mode, error) {
	target, address := flink.Mode(i.config.Get(targetKey)), i.given.value("jobmanager")
	switch {
	case target == flink.Application || target == flink.PerJob || target == flink.Session:
		return target, nil
	case target != "" && (target != "remote" || address == ""):
		return "", fmt.Errorf("%s is %s, but bobbin runs only %s, %s and %s", targetKey, target, flink.Application, flink.PerJob, flink.Session)
	case address == yarnCluster && i.config.Get(applicationKey) == "":
		return flink.PerJob, nil
	}
	if remembered, err := rememberedSession(i.config); err == nil && remembered+address+i.config.Get(applicationKey) == "" {
		return "", fmt.Errorf("say how to run the job: -t %s, -t %s, or -t %s -D%s=APPLICATION_ID", flink.Application, flink.PerJob, flink.Session, applicationKey)
	}
	return flink.Session, nil
}

func (i *invocation) run() error {
	job, err := i.job()
	if err != nil {
		return err
	}
	mode, err := i.mode()
	switch {
	case err != nil:
		return err
	case mode == flink.Session:
		return i.runInSession(job)
	case i.given.has("dry-run"):
		return i.dryRun(mode, job)
	}
	i.announce(mode)
	if mode == flink.PerJob {
		return i.runPerJob(job)
	}
	cluster, err := i.client.RunApplication(i.cmd.Context(), job)
	if err != nil {
		return err
	}
	i.sayf("Deployed %s. JobManager Web Interface: %s", cluster.ID, cluster.URL)
	if !i.given.has("wait") {
		i.logf("The cluster runs, but its job may yet fail; --wait follows it to the end.")
		return i.report(outcome{Cluster: cluster, Status: "DEPLOYED"})
	}
	if err := i.follow(cluster); err != nil {
		return err
	}
	return i.report(outcome{Cluster: cluster, Status: "SUCCEEDED"})
}

// announce says where the job runs, and what chose that.
func (i *invocation) announce(mode flink.Mode) {
	submitting.AnnounceYARN(i.cmd.ErrOrStderr(), i.client.Conf(), targetKey+" is "+string(mode))
}

func (i *invocation) dryRun(mode flink.Mode, job flink.Job) error {
	i.announce(mode)
	submission, err := i.client.DryRun(i.cmd.Context(), mode, job)
	if err != nil {
		return err
	}
	return submitting.PrintSubmission(i.cmd.OutOrStdout(), i.client.Conf(), submission, i.given.has("json"))
}

func (i *invocation) follow(cluster *flink.Cluster) error {
	err := cluster.Wait(i.cmd.Context())
	switch {
	case err == nil:
		i.sayf("%s has finished: SUCCEEDED", cluster.ID)
	case i.cmd.Context().Err() != nil && i.given.has("shutdownOnAttachedExit"):
		return errors.Join(err, i.cleanUp(cluster.Shutdown))
	case i.cmd.Context().Err() != nil:
		return fmt.Errorf("interrupted; %s runs on", cluster.ID)
	}
	return err
}

// cleanUp runs after an interruption.
func (i *invocation) cleanUp(work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(i.cmd.Context()), cleanUpTimeout)
	defer cancel()
	return work(ctx)
}

func (i *invocation) runPerJob(job flink.Job) error {
	clusters, err := i.client.RunPerJob(i.cmd.Context(), job, i.output())
	if err != nil {
		return err
	}
	outcomes := []outcome{}
	for _, cluster := range clusters {
		result := outcome{Cluster: cluster, Status: "DEPLOYED"}
		if i.given.has("wait") {
			if err := i.follow(cluster); err != nil {
				return err
			}
			result.Status = "SUCCEEDED"
		}
		outcomes = append(outcomes, result)
	}
	return i.report(outcomes)
}

func (i *invocation) runInSession(job flink.Job) error {
	for _, name := range []string{"dry-run", "mimic-client"} {
		if i.given.has(name) {
			return fmt.Errorf("--%s is about a launch context, and a job in a session has none; give it to `flink session`", name)
		}
	}
	ctx := i.cmd.Context()
	cluster, err := i.cluster()
	if err != nil {
		return err
	}
	i.logf("Running in the session at %s", cluster.URL)
	id, err := cluster.Run(ctx, job)
	if err != nil {
		return err
	}
	i.sayf("Job has been submitted with JobID %s", id)
	if job.Detached && !i.given.has("wait") {
		return i.report(outcome{cluster, id, "SUBMITTED"})
	}
	if err := cluster.WaitJob(ctx, id); err != nil {
		if ctx.Err() != nil && job.ShutdownOnAttachedExit {
			return errors.Join(err, i.cleanUp(func(ctx context.Context) error { return cluster.Cancel(ctx, id) }))
		}
		return err
	}
	i.sayf("Program execution finished\nJob with JobID %s has finished.", id)
	return i.report(outcome{cluster, id, "SUCCEEDED"})
}
