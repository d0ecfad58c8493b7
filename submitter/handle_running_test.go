package submitter_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/posixtest"
	"github.com/bobbin/bobbin/submitter"
)

// stuckJob has a mapper that never ends. A call of started returns once one runs.
func (f *fixture) stuckJob() (job *mapreduce.Job, started func()) {
	pipe := posixtest.NewPipe(f)
	job = f.job()
	job.Code, job.Settings["mapreduce.job.maps"] = mapreduce.Streaming{Mapper: "sh -c ': >" + pipe.Name + "; exec sleep 600'"}, "1"
	return job, pipe.Await
}

func TestKill(t *testing.T) {
	onBothFrameworks(t, func(f *fixture) {
		job, started := f.stuckJob()
		handle, err := f.client().Submit(f.Context(), job)
		require.NoError(f, err)
		started()
		status, err := handle.Status(f.Context())
		require.NoError(f, err)
		assert.Equal(f, mapreduce.JobRunning, status.State)

		require.NoError(f, handle.Kill(f.Context()))
		_, err = handle.Wait(f.Context())
		failure, ok := errors.AsType[*submitter.JobError](err)
		require.True(f, ok, err)
		assert.Equal(f, mapreduce.JobKilled, failure.Status.State)
		assert.Empty(f, f.names("out"))
		assert.NoError(f, handle.Kill(f.Context()))
	})
}

func TestAMasterThatHangsIsKilledByTheResourceManager(t *testing.T) {
	f := onEmulator(t, nil)
	job, started := f.stuckJob()
	handle, err := f.client(submitter.WithMasterTimeout(10*time.Millisecond)).Submit(t.Context(), job)
	require.NoError(t, err)
	started()
	for _, call := range []string{"getJobReport", "killJob"} {
		f.cluster.Inject(emulator.Fault{Op: call, Delay: time.Hour})
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	require.NoError(t, handle.Kill(ctx))
	status, err := handle.Status(ctx)
	require.NoError(t, err)
	assert.Equal(t, mapreduce.JobKilled, status.State)
}

func TestRunKillsALocalJobWhenItsContextEnds(t *testing.T) {
	f := locally(t)
	job, started := f.stuckJob()
	ctx, cancel := context.WithCancel(t.Context())
	go func() { started(); cancel() }()
	_, err := f.client().Run(ctx, job)
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []string{"in"}, f.names("."))
}

func TestAttemptsCanBeFailed(t *testing.T) {
	f := onEmulator(t, nil)
	job, started := f.stuckJob()
	job.Settings["mapreduce.map.maxattempts"] = "1"
	handle, err := f.client().Submit(t.Context(), job)
	require.NoError(t, err)
	started()
	tasks, err := handle.Tasks(t.Context(), mapreduce.MapTask)
	require.NoError(t, err)
	require.NoError(t, handle.FailAttempt(t.Context(), tasks[0].Attempts[0]))
	result, _ := handle.Wait(t.Context())
	assert.Equal(t, mapreduce.JobFailed, result.Status.State)
}

func TestAFailedTaskShowsTheEndOfItsStandardError(t *testing.T) {
	onBothFrameworks(t, func(f *fixture) {
		job := f.job()
		job.Code = mapreduce.Streaming{Mapper: "sh -c 'echo out of $0 >&2; exit 3' thread"}
		result, err := f.client().Run(f.Context(), job)
		assert.ErrorContains(f, err, "subprocess failed with code 3")
		assert.ErrorContains(f, err, "out of thread")
		assert.Equal(f, mapreduce.JobFailed, result.Status.State)
		assert.Empty(f, f.names("out"))
		assert.Empty(f, f.names(stagingArea))
	})
}

func TestKillDoesNotQueueBehindAWaitForASilentServer(t *testing.T) {
	f := onEmulator(t, nil)
	job, started := f.stuckJob()
	job.Settings["yarn.app.mapreduce.am.hard-kill-timeout-ms"] = "10"
	handle, err := f.client(submitter.WithMasterTimeout(time.Hour)).Submit(t.Context(), job)
	require.NoError(t, err)
	started()
	silence := f.cluster.Inject(emulator.Fault{Op: "getJobReport", Delay: time.Hour})
	waited := make(chan error, 1)
	go func() { _, err := handle.Wait(t.Context()); waited <- err }()
	require.Eventually(t, func() bool { return silence.Fired() > 0 }, time.Minute, time.Millisecond)

	require.NoError(t, handle.Kill(t.Context()))
	silence.Remove()
	assert.ErrorContains(t, <-waited, "failed with state KILLED")
}
