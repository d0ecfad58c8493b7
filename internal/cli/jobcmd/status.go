package jobcmd

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/submitter"
)

const statusLayout = `
Job: %s
Job File: %s
Job Tracking URL : %s
Number of maps: %d
Number of reduces: %d
map() completion: %s
reduce() completion: %s
Job state: %s
reason for failure: %s
%s
`

func status(i *invocation, job *submitter.Handle, _ []string) error {
	s, err := job.Status(i.ctx)
	if err != nil {
		return err
	}
	maps, mapsErr := job.Tasks(i.ctx, mapreduce.MapTask)
	reduces, reducesErr := job.Tasks(i.ctx, mapreduce.ReduceTask)
	counters, countersErr := job.Counters(i.ctx)
	if err := cmp.Or(mapsErr, reducesErr, countersErr); err != nil {
		fmt.Fprintf(i.cmd.ErrOrStderr(), "Tasks and counters not available: %v\n", err)
	}
	s.Maps, s.Reduces = len(maps), len(reduces)
	reason := ""
	if s.State == mapreduce.JobFailed || s.State == mapreduce.JobKilled {
		reason = strings.Join(strings.Fields(s.Diagnostics), " ")
	}
	return i.print(mapreduce.Result{Status: s, Counters: counters}, statusLayout, s.ID, s.JobFile, s.TrackingURL, s.Maps, s.Reduces,
		javaFloat(s.MapProgress), javaFloat(s.ReduceProgress), s.State, command.Printable(reason), counters)
}

func javaFloat(f float64) string {
	text := strconv.FormatFloat(f, 'f', -1, 32)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}

func counter(i *invocation, job *submitter.Handle, args []string) error {
	counters, err := job.Counters(i.ctx)
	if err != nil {
		return refusef("Counters not available for job %s: %w", job.ID(), err)
	}
	value := counters.Value(args[0], args[1])
	return i.print(value, "%d\n", value)
}

func events(i *invocation, job *submitter.Handle, args []string) error {
	from, fromErr := strconv.Atoi(args[0])
	count, countErr := strconv.Atoi(args[1])
	if fromErr != nil || countErr != nil {
		return refusef("-events takes two whole numbers, not %s and %s", args[0], args[1])
	}
	found, err := job.Events(i.ctx, from, count)
	if err != nil {
		return err
	}
	var lines strings.Builder
	for _, event := range found {
		fmt.Fprintf(&lines, "%s %s %s/tasklog?plaintext=true&attemptid=%[2]s\n", event.Outcome, event.Attempt, event.NodeURL)
	}
	return i.print(append([]submitter.Event{}, found...), "Task completion events for %s\nNumber of events (from %d) are: %d\n%s",
		job.ID(), from, len(found), &lines)
}

func listAttempts(i *invocation, job *submitter.Handle, args []string) error {
	kind := mapreduce.TaskType(strings.ToUpper(args[0]))
	if kind != mapreduce.MapTask && kind != mapreduce.ReduceTask {
		return refusef("Invalid task-type: %s", args[0])
	}
	// Hadoop takes the last three too, and has no attempts to print for them.
	wanted, known := map[string]string{"running": "RUNNING", "completed": "SUCCEEDED", "pending": "", "failed": "", "killed": ""}[strings.ToLower(args[1])]
	if !known {
		return refusef("Invalid task-state: %s", args[1])
	}
	tasks, err := job.Tasks(i.ctx, kind)
	if err != nil {
		return err
	}
	attempts := []string{}
	for _, task := range tasks {
		for _, attempt := range task.Attempts {
			if task.State == wanted {
				attempts = append(attempts, attempt.String())
			}
		}
	}
	return i.printLines(attempts)
}

func (i *invocation) printLines(lines []string) error {
	return i.print(lines, "%s", strings.Join(append(lines, ""), "\n"))
}

func config(i *invocation, job *submitter.Handle, args []string) error {
	s, err := job.Status(i.ctx)
	if err != nil {
		return err
	}
	path, err := fs.ParsePath(s.JobFile)
	if err != nil {
		return refusef("Config file for job %s could not be found.", job.ID())
	}
	files, err := fs.New(i.site)
	if err != nil {
		return err
	}
	defer files.Close()
	data, err := files.ReadFile(i.ctx, path)
	if err != nil {
		return err
	}
	return os.WriteFile(args[0], data, 0o600) // it may hold secrets
}
