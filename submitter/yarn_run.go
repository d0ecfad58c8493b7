package submitter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/epoch"
	"github.com/bobbin/bobbin/internal/proto/mrpb"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

func (y *yarnRun) status(ctx context.Context) (mapreduce.Status, error) {
	var response mrpb.JobResponse
	report, err := y.call(ctx, "getJobReport", &mrpb.JobRequest{Job: y.wireID()}, &response)
	switch {
	case err == nil && response.Report != nil:
		return y.statusFrom(response.Report), nil
	case ctx.Err() != nil:
		return mapreduce.Status{}, ctx.Err()
	case report != nil:
		return StatusOf(*report), nil
	case err == nil:
		return mapreduce.Status{}, fmt.Errorf("%w %s", ErrUnknownJob, y.id)
	default:
		return mapreduce.Status{}, err
	}
}

// StatusOf is a job's status as far as the ResourceManager knows it.
func StatusOf(report yarn.ApplicationReport) mapreduce.Status {
	status := mapreduce.Status{
		ID: JobID(report.ID), Name: report.Name, User: report.User, Queue: report.Queue, State: mapreduce.JobPrep,
		Diagnostics: report.Diagnostics, TrackingURL: report.TrackingURL, StartTime: report.Started, FinishTime: report.Finished,
	}
	switch {
	case report.State == yarn.StateRunning:
		status.State = mapreduce.JobRunning
	case !report.State.Ended():
	case report.State == yarn.StateFinished && report.FinalStatus == yarn.FinalSucceeded:
		status.State, status.MapProgress, status.ReduceProgress = mapreduce.JobSucceeded, 1, 1
	case report.FinalStatus == yarn.FinalKilled:
		status.State = mapreduce.JobKilled
	default:
		status.State = mapreduce.JobFailed
	}
	return status
}

func (y *yarnRun) statusFrom(report *mrpb.JobReport) mapreduce.Status {
	state := map[mrpb.JobState]mapreduce.JobState{
		mrpb.JobState_JOB_RUNNING: mapreduce.JobRunning, mrpb.JobState_JOB_SUCCEEDED: mapreduce.JobSucceeded,
		mrpb.JobState_JOB_FAILED: mapreduce.JobFailed, mrpb.JobState_JOB_ERROR: mapreduce.JobFailed, mrpb.JobState_JOB_KILLED: mapreduce.JobKilled,
	}[report.GetState()]
	status := mapreduce.Status{
		ID: y.id, Name: report.GetName(), User: report.GetUser(), State: cmp.Or(state, mapreduce.JobPrep),
		MapProgress: float64(report.GetMapProgress()), ReduceProgress: float64(report.GetReduceProgress()),
		Diagnostics: report.GetDiagnostics(), JobFile: report.GetJobFile(),
		StartTime: epoch.Time(report.GetStartTime()), FinishTime: epoch.Time(report.GetFinishTime()),
	}
	y.mu.Lock()
	defer y.mu.Unlock()
	status.Queue, status.TrackingURL = y.lastReport.Queue, cmp.Or(report.GetTrackingUrl(), y.lastReport.TrackingURL)
	status.Maps, status.Reduces = y.maps, y.reduces
	return status
}

func (y *yarnRun) counters(ctx context.Context) (mapreduce.Counters, error) {
	var response mrpb.CountersResponse
	if _, err := y.call(ctx, "getCounters", &mrpb.JobRequest{Job: y.wireID()}, &response); err != nil {
		return nil, unlessNoMaster(err)
	}
	var unsorted, counters mapreduce.Counters
	for _, entry := range response.GetCounters().GetGroups() {
		group := mapreduce.CounterGroup{Name: entry.GetKey(), DisplayName: entry.GetValue().GetDisplayName()}
		for _, c := range entry.GetValue().GetCounters() {
			group.Counters = append(group.Counters,
				mapreduce.Counter{Name: c.GetKey(), DisplayName: c.GetValue().GetDisplayName(), Value: c.GetValue().GetValue()})
		}
		unsorted = append(unsorted, group)
	}
	counters.Merge(unsorted)
	return counters, nil
}

func unlessNoMaster(err error) error {
	if errors.Is(err, errNoMaster) {
		return nil
	}
	return err
}

func (y *yarnRun) events(ctx context.Context, from, limit int) (events []Event, err error) {
	const most = math.MaxInt32 / 2 // the server adds the two
	var response mrpb.EventsResponse
	request := &mrpb.EventsRequest{Job: y.wireID(), From: new(int32(min(from, most))), Limit: new(int32(min(limit, most)))}
	_, err = y.call(ctx, "getTaskAttemptCompletionEvents", request, &response)
	for _, event := range response.Events {
		events = append(events, Event{
			Attempt: y.attemptFrom(event.Attempt), NodeURL: event.GetShuffleUrl(),
			Outcome: strings.TrimPrefix(event.GetOutcome().String(), "COMPLETION_"),
		})
	}
	return events, unlessNoMaster(err)
}

// kill asks the master first, so that it can clean up and write the job's history. A silent one costs no more than the
// hard-kill timeout.
func (y *yarnRun) kill(ctx context.Context) error {
	defer y.hold()()
	switch report, err := y.report(ctx); {
	case err != nil:
		return err
	case report == nil:
		_, err = y.status(ctx) // the job ended long ago, or there never was one
		return err
	case report.State.Ended(), report.State == yarn.StateRunning && y.killThroughMaster(ctx):
		return nil
	}
	if err := y.rm.Kill(ctx, y.application, ""); err != nil {
		return err
	}
	return y.removeStaged(ctx)
}

func (y *yarnRun) killThroughMaster(ctx context.Context) (ended bool) {
	ctx, cancel := context.WithTimeout(ctx, y.settings.Reader().Duration(masterKeys+"hard-kill-timeout-ms", 10*time.Second))
	defer cancel()
	if status, _ := y.status(ctx); status.State != mapreduce.JobRunning {
		return status.State.Done()
	}
	_, err := y.call(ctx, "killJob", &mrpb.JobRequest{Job: y.wireID()}, &yarnpb.Empty{})
	for gap := shortestGap; err == nil; gap = min(2*gap, 200*time.Millisecond) {
		if status, _ := y.status(ctx); status.State.Done() {
			return true
		}
		err = sleep(ctx, gap, nil)
	}
	return false
}

// removeStaged cleans up after a master that could not, because it never started or was killed. It acts only on the
// user's own jobs, and only once the ResourceManager has given up on them.
func (y *yarnRun) removeStaged(ctx context.Context) error {
	report, err := y.rm.Report(ctx, y.application)
	if err != nil || report.User != y.user || report.State != yarn.StateFailed && report.State != yarn.StateKilled {
		return err
	}
	area, err := mapreduce.StagingDir(y.settings, y.user)
	if err != nil || y.settings.Reader().Bool("mapreduce.task.files.preserve.failedtasks", false) {
		return err
	}
	return staging.New(y.files, area.Join(y.id.String()), false).Remove(ctx)
}

func (y *yarnRun) wireID() *mrpb.JobID {
	application := &yarnpb.ApplicationID{Number: &y.application.Number, ClusterTimestamp: &y.application.ClusterTimestamp}
	return &mrpb.JobID{Application: application, Number: &y.application.Number}
}
