package jobcmd

import (
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
)

func kill(i *invocation, job *submitter.Handle, _ []string) error {
	before, err := job.Status(i.ctx)
	if err != nil {
		return err
	}
	if before.State == mapreduce.JobKilled {
		return refusef("The job %s has already been killed.", job.ID())
	}
	if err := job.Kill(i.ctx); err != nil {
		return err
	}
	after, err := job.Status(i.ctx)
	switch {
	case err != nil:
		return err
	case after.State == mapreduce.JobFailed:
		return refusef("Could not mark the job %s as killed, as it has already failed.", job.ID())
	case after.State == mapreduce.JobSucceeded:
		return refusef("Could not kill the job %s, as it has already succeeded.", job.ID())
	}
	return i.print(mapreduce.Result{Status: after}, "Killed job %s\n", job.ID())
}

func setPriority(i *invocation, job *submitter.Handle, args []string) error {
	priority, err := submitter.ParsePriority(args[0])
	if err != nil {
		return refusef("%s: %w", args[0], err)
	}
	if err := job.SetPriority(i.ctx, priority); err != nil {
		return err
	}
	return i.print(map[string]any{"id": job.ID()}, "Changed job priority.\n")
}

func (i *invocation) killAttempt(args []string) error { return i.endAttempt(args[0], false) }
func (i *invocation) failAttempt(args []string) error { return i.endAttempt(args[0], true) }

func (i *invocation) endAttempt(text string, fail bool) error {
	attempt, err := mapreduce.ParseTaskAttemptID(text)
	if err != nil {
		return err
	}
	return i.withJob(attempt.Task.Job, func(job *submitter.Handle) error {
		end, how := job.KillAttempt, ""
		if fail {
			end, how = job.FailAttempt, " by failing it"
		}
		if err := end(i.ctx, attempt); err != nil {
			return refusef("Could not kill task %s: %w", attempt, err)
		}
		return i.print(map[string]any{"attempt": attempt}, "Killed task %s%s\n", attempt, how)
	})
}
