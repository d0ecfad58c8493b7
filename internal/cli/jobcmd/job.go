// Package jobcmd is `bobbin job`, which takes the place of `mapred job`.
package jobcmd

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/internal/cli/submitting"
	"github.com/bobbin/bobbin/submitter"
)

// refused is the status of `mapred job`, which exits with -1, for bad usage and for what it could not do.
const refused = 255

// action is one of the command's forms.
type action struct {
	name, usage, help string
	run               func(i *invocation, args []string) error
}

func actions() []action {
	return []action{
		{"-submit", "JOB_FILE", "submit the job that an XML file describes", (*invocation).submit},
		{"-status", "JOB_ID", "print a job's state and counters", onJob(status)},
		{"-counter", "JOB_ID GROUP NAME", "print one counter", onJob(counter)},
		{"-kill", "JOB_ID", "stop a job", onJob(kill)},
		{"-set-priority", "JOB_ID PRIORITY", "a number, or VERY_HIGH to VERY_LOW", onJob(setPriority)},
		{"-events", "JOB_ID FROM COUNT", "list the attempts that have ended", onJob(events)},
		{"-config", "JOB_ID FILE", "download a job's configuration", onJob(config)},
		{"-list", "[all]", "list the running jobs, or all", (*invocation).list},
		{"-list-attempt-ids", "JOB_ID TYPE STATE", "MAP or REDUCE; running or completed", onJob(listAttempts)},
		{"-kill-task", "ATTEMPT_ID", "stop an attempt, which does not count as a failure", (*invocation).killAttempt},
		{"-fail-task", "ATTEMPT_ID", "fail an attempt", (*invocation).failAttempt},
		{"-list-active-trackers", "", "list the running nodes", (*invocation).listTrackers},
	}
}

// Command returns `bobbin job`.
func Command() *cobra.Command {
	var flags submitting.Flags
	help := "Submit, list, look at and kill MapReduce jobs, as mapred job does. Generic options come first.\n"
	for _, a := range actions() {
		help += fmt.Sprintf("\n  %-38s %s", a.name+" "+a.usage, a.help)
	}
	cmd := command.HadoopStyle(&cobra.Command{
		Use:     "job [GENERIC OPTIONS] -ACTION [ARGUMENTS]",
		Short:   "Submit, list, look at and kill MapReduce jobs",
		Long:    help,
		Example: "  bobbin job -list all\n  bobbin job -status job_1700000000000_0001",
	}, func(cmd *cobra.Command, args []string) error {
		return (&invocation{cmd: cmd, ctx: cmd.Context(), flags: &flags}).run(args)
	})
	flags.Register(cmd)
	return cmd
}

// invocation is one run of the command.
type invocation struct {
	cmd     *cobra.Command
	ctx     context.Context
	flags   *submitting.Flags
	generic command.Generic
	site    *conf.Conf
}

func (i *invocation) run(args []string) (err error) {
	if i.generic, args, err = command.ParseGeneric(args); err != nil {
		return err
	}
	if len(args) > 0 && args[0] == "-help" {
		return i.cmd.Help()
	}
	chosen, err := choose(args)
	if err != nil {
		return err
	}
	for _, name := range []string{"on", "dry-run", "mimic-client"} {
		if chosen.name != "-submit" && i.cmd.Flags().Changed(name) {
			return refusef("--%s goes only with -submit", name)
		}
	}
	if i.site, err = i.generic.Load(); err != nil {
		return err
	}
	return chosen.run(i, args[1:])
}

func choose(args []string) (action, error) {
	if len(args) == 0 {
		return action{}, refusef("no action given; try `bobbin job --help`")
	}
	all := actions()
	found := slices.IndexFunc(all, func(a action) bool { return a.name == args[0] })
	switch {
	case args[0] == "-logs":
		return action{}, refusef("-logs is not supported; use `bobbin yarn logs -applicationId ID`")
	case args[0] == "-history" || args[0] == "-list-blacklisted-trackers":
		return action{}, refusef("%s is not supported", args[0])
	case found < 0:
		return action{}, refusef("unknown action %s; try `bobbin job --help`", args[0])
	}
	a := all[found]
	if most := len(strings.Fields(a.usage)); len(args)-1 > most || len(args)-1 < most-strings.Count(a.usage, "[") {
		return action{}, refusef("Usage: job [%s]", strings.TrimSpace(a.name+" "+a.usage))
	}
	return a, nil
}

func refusef(format string, args ...any) error {
	return &command.Exit{Status: refused, Err: fmt.Errorf(format, args...)}
}

// print writes value for --json, and else the text.
func (i *invocation) print(value any, format string, args ...any) error {
	if i.flags.JSON {
		return command.PrintJSON(i.cmd.OutOrStdout(), value)
	}
	_, err := fmt.Fprintf(i.cmd.OutOrStdout(), format, args...)
	return err
}

// onJob makes an action whose first argument is a job's id.
func onJob(run func(i *invocation, job *submitter.Handle, args []string) error) func(*invocation, []string) error {
	return func(i *invocation, args []string) error {
		id, err := mapreduce.ParseJobID(args[0])
		if err != nil {
			return err
		}
		return i.withJob(id, func(job *submitter.Handle) error { return run(i, job, args[1:]) })
	}
}

func (i *invocation) withJob(id mapreduce.JobID, run func(*submitter.Handle) error) error {
	client, err := submitter.New(i.site)
	if err != nil {
		return err
	}
	defer client.Close()
	job, err := client.Job(id)
	if err == nil {
		_, err = job.Status(i.ctx)
	}
	if errors.Is(err, submitter.ErrUnknownJob) {
		return &command.Exit{Status: refused, Err: err}
	} else if err != nil {
		return err
	}
	return run(job)
}

func (i *invocation) submit(args []string) (err error) {
	if err := i.site.AddFile(args[0]); err != nil {
		return err
	}
	job, err := submitting.NewJob(i.generic)
	if err != nil {
		return err
	}
	session, err := i.flags.Start(i.cmd, i.site, true)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	handle, err := session.Submit(i.ctx, job)
	if handle == nil {
		return err
	}
	if !i.flags.JSON {
		fmt.Fprintln(i.cmd.OutOrStdout(), "Created job", handle.ID())
	}
	return session.Detach(i.ctx, handle)
}
