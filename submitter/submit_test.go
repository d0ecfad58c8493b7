package submitter_test

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter"
)

// withNoNode keeps every application waiting, so that a test can look at what was staged.
func withNoNode(t *testing.T) *fixture {
	f := onEmulator(t, nil)
	f.cluster.Inject(emulator.Fault{Condition: emulator.NodeUnhealthy})
	return f
}

func TestRun(t *testing.T) {
	onBothFrameworks(t, func(f *fixture) {
		var log strings.Builder
		client, job := f.client(submitter.WithLog(&log)), f.job()
		result, err := client.Run(f.Context(), job)
		require.NoError(f, err)
		assert.Equal(f, mapreduce.JobSucceeded, result.Status.State)
		assert.EqualValues(f, 2, result.Counters.MapInputRecords())
		assert.Equal(f, "0\twarp weft\n10\twarp\n", f.read("out/part-00000"))
		assert.Contains(f, log.String(), " map 100% reduce 100%\nJob "+result.Status.ID.String()+" completed successfully\nCounters: ")

		_, err = client.Run(f.Context(), job)
		assert.ErrorIs(f, err, submitter.ErrSubmitted)
	})
}

func TestARefusedJobCanBeMendedAndSubmitted(t *testing.T) {
	onBothFrameworks(t, func(f *fixture) {
		client, job := f.client(), f.job()
		job.Output = f.path("in")
		_, err := client.Run(f.Context(), job)
		require.ErrorIs(f, err, os.ErrExist)
		job.Output = f.path("out")
		_, err = client.Run(f.Context(), job)
		assert.NoError(f, err)
	})
}

func TestStagedFiles(t *testing.T) {
	f := withNoNode(t)
	f.write("shared", "everyone reads this")
	job := f.job()
	job.Code = mapreduce.Java{Jar: localFile(t, "app.jar", "jar")}
	job.Files = []string{localFile(t, "a,b c", "1"), localFile(t, "a,b c", "22") + "#other", f.path("shared")}
	job.LibJars, job.Archives = []string{localFile(t, "lib.jar", "lib")}, []string{localFile(t, "d.tgz", "tgz") + "#d"}
	handle, err := f.client().Submit(t.Context(), job)
	require.NoError(t, err)

	dir := stagingArea + "/" + handle.ID().String()
	for path, want := range map[string]fs.Status{
		stagingArea: {Permission: 0o700}, dir: {Permission: 0o700}, dir + "/files": {Permission: 0o700},
		dir + "/job.jar": {Permission: 0o644, Replication: 10}, dir + "/job.split": {Permission: 0o644, Replication: 10},
		dir + "/job.xml": {Permission: 0o644, Replication: 1}, dir + "/job.splitmetainfo": {Permission: 0o644, Replication: 1},
		"/tmp/hadoop-yarn/staging/ada": {Permission: 0o755},
	} {
		status, err := f.files.Stat(t.Context(), fs.Path{Path: path})
		require.NoError(t, err)
		assert.Equal(t, want, fs.Status{Permission: status.Permission, Replication: status.Replication}, path)
	}
	sent := f.cluster.Submissions()[0]
	assert.Equal(t, "app.jar", sent.Name)
	described := map[string]string{}
	for name, r := range sent.Master.Resources {
		status, err := f.files.Stat(t.Context(), fs.Path{Path: r.URL.Path})
		require.NoError(t, err)
		assert.Equal(t, status.ModTime.UnixMilli(), r.Timestamp, name)
		described[name] = strings.Join([]string{strings.TrimPrefix(r.URL.Path, dir), string(r.Type), string(r.Visibility)}, " ")
	}
	assert.Equal(t, map[string]string{
		"job.xml": "/job.xml FILE APPLICATION", "job.jar": "/job.jar PATTERN APPLICATION",
		"jobSubmitDir/job.split": "/job.split FILE APPLICATION", "jobSubmitDir/job.splitmetainfo": "/job.splitmetainfo FILE APPLICATION",
		"a,b c": "/files/a,b c FILE PRIVATE", "other": "/files1/a,b c FILE PRIVATE", "shared": "/work/shared FILE PUBLIC",
		"libjars/*": "/libjars FILE PRIVATE", "d": "/archives/d.tgz ARCHIVE PRIVATE",
	}, described)

	staged := conf.New()
	require.NoError(t, staged.AddXML("job.xml", []byte(f.read(dir+"/job.xml"))))
	assert.Equal(t, "1,2,19,0", staged.Get("mapreduce.job.cache.files.filesizes"))
	assert.Equal(t, "ada", staged.Get("mapreduce.job.user.name"))
	assert.NotEmpty(t, staged.Get("mapreduce.job.submithostaddress"))

	require.NoError(t, handle.Kill(t.Context()))
	assert.Empty(t, f.names(stagingArea), "a master that never started cannot clean up")
	_, err = handle.Wait(t.Context())
	assert.ErrorContains(t, err, "failed with state KILLED")
}

func TestStagingAreaOfAnotherModeOrOwner(t *testing.T) {
	f := onEmulator(t, nil)
	area := fs.Path{Path: stagingArea}
	require.NoError(t, f.files.Mkdirs(t.Context(), area, 0o755))
	_, err := f.client().Submit(t.Context(), f.job())
	require.ErrorContains(t, err, "The ownership on the staging directory "+f.path(stagingArea)+" is not as expected")

	require.NoError(t, f.files.SetOwner(t.Context(), area, "ada", ""))
	_, err = f.client().Run(t.Context(), f.job())
	require.NoError(t, err)
	status, err := f.files.Stat(t.Context(), area)
	require.NoError(t, err)
	assert.EqualValues(t, 0o700, status.Permission)
}

func TestRefusedSubmissionsLeaveNothing(t *testing.T) {
	f := onEmulator(t, nil)
	client := f.client()
	setting := func(key, value string) func(*mapreduce.Job) {
		return func(job *mapreduce.Job) {
			job.Settings[key], job.Files = value, []string{localFile(t, "a", ""), localFile(t, "b", "")}
		}
	}
	for want, spoil := range map[string]func(*mapreduce.Job){
		"Output directory not set":                func(job *mapreduce.Job) { job.Output = "" },
		"Input path does not exist":               func(job *mapreduce.Job) { job.Input = []string{"absent"} },
		"absent.txt does not exist":               func(job *mapreduce.Job) { job.Files = []string{"absent.txt"} },
		"the job's jar":                           func(job *mapreduce.Job) { job.Code = mapreduce.Java{Jar: "absent.jar"} },
		"would both be called x":                  func(job *mapreduce.Job) { job.Files = []string{localFile(t, "x", "1"), localFile(t, "x", "2")} },
		"unknown queue: nightly":                  setting("mapreduce.job.queuename", "nightly"),
		"greater than maximum allowed allocation": setting("yarn.app.mapreduce.am.resource.mb", "999999"),
		"exceeded limit 1":                        setting("mapreduce.job.max.map", "1"),
		"number of submitted resources (Max: 1)":  setting("mapreduce.job.cache.limit.max-resources", "1"),
		"a priority is a number or one of":        setting("mapreduce.job.priority", "urgent"),
		"cannot submit with this setting":         setting("yarn.app.mapreduce.am.resource.yarn.io/gpu", "1"),
		"a job cannot change this":                setting("mapreduce.framework.name", "local"),
		"no configuration file can hold":          setting("separator", "\x01"),
	} {
		job := f.job()
		spoil(job)
		_, err := client.Submit(t.Context(), job)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, f.names(stagingArea), want)
	}
	assert.Equal(t, []string{"in"}, f.names("/work"))
}

func TestALostReplyDoesNotSubmitTwice(t *testing.T) {
	f := onEmulator(t, nil)
	f.cluster.Inject(emulator.Fault{Op: "submitApplication", DropReply: true, Times: 1})
	result, err := f.client().Run(t.Context(), f.job())
	require.NoError(t, err)
	assert.EqualValues(t, 2, result.Counters.MapInputRecords())
	assert.Len(t, f.cluster.Submissions(), 1)
}

// tap calls sent with all that the client has written to a connection, and breaks that with the error it returns.
type tap struct {
	net.Conn
	sent func(data string) error
}

func (t tap) Write(data []byte) (int, error) {
	n, err := t.Conn.Write(data)
	return n, errors.Join(err, t.sent(string(data)))
}

func tapped(sent func(data string) error) submitter.Option {
	return submitter.WithDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return tap{conn, sent}, err
	})
}

func TestAnInterruptedSubmissionLeavesNothing(t *testing.T) {
	for _, call := range []string{"getNewApplication", "getListing", "mkdirs", "create", "addBlock", "complete", "submitApplication"} {
		t.Run(call, func(t *testing.T) {
			f := withNoNode(t)
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			_, err := f.client(tapped(func(data string) error {
				if strings.Contains(data, call) {
					interrupt()
				}
				return nil
			})).Submit(ctx, f.job())
			require.ErrorIs(t, err, context.Canceled)
			assert.Empty(t, f.names(stagingArea))
			for _, sent := range f.cluster.Submissions() {
				handle, err := f.client().Job(submitter.JobID(sent.ID))
				require.NoError(t, err)
				status, err := handle.Status(t.Context())
				require.NoError(t, err)
				assert.Equal(t, mapreduce.JobKilled, status.State)
			}
		})
	}
}

func TestFilesStayWhileTheOutcomeIsUnknown(t *testing.T) {
	f := withNoNode(t)
	var cutOff atomic.Bool
	_, err := f.client(submitter.WithDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		if cutOff.Load() && address == f.site.Get("yarn.resourcemanager.address") {
			return nil, errors.New("the network is gone")
		}
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		return tap{conn, func(data string) error {
			if strings.Contains(data, "submitApplication") {
				cutOff.Store(true)
				conn.Close()
			}
			return nil
		}}, err
	})).Submit(t.Context(), f.job())
	require.ErrorIs(t, err, yarn.ErrOutcomeUnknown)
	assert.Len(t, f.names(stagingArea), 1)
}

func TestAnInterruptedSubmissionThatCannotBeKilledIsUnknown(t *testing.T) {
	f := withNoNode(t)
	f.cluster.Inject(emulator.Fault{Op: "forceKillApplication", Error: "java.io.IOException"})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	job, client := f.job(), f.client(tapped(func(data string) error {
		if strings.Contains(data, "submitApplication") {
			interrupt()
		}
		return nil
	}))
	_, err := client.Submit(ctx, job)
	require.ErrorIs(t, err, yarn.ErrOutcomeUnknown)
	assert.Len(t, f.names(stagingArea), 1)
	_, err = client.Submit(t.Context(), job)
	assert.ErrorIs(t, err, submitter.ErrSubmitted)
}

func TestDryRunChangesNothing(t *testing.T) {
	f := onEmulator(t, nil)
	job := f.job()
	job.LibJars = []string{localFile(t, "lib.jar", "lib")}
	client := f.client()
	plan, err := client.DryRun(t.Context(), job)
	require.NoError(t, err)
	var names []string
	for _, file := range plan.Staged {
		names = append(names, file.Path.Name())
	}
	assert.Equal(t, []string{"job_0_0000", "job.split", "job.splitmetainfo", "job.xml", "libjars", "lib.jar"}, names)
	assert.Len(t, plan.Splits, 3)
	assert.Empty(t, f.names("/tmp/hadoop-yarn/staging/ada"))
	assert.Empty(t, f.cluster.Submissions())

	_, err = client.Submit(t.Context(), job)
	require.NoError(t, err)
	assert.Equal(t, plan.Submission.Master.Commands, f.cluster.Submissions()[0].Master.Commands)
	assert.Equal(t, plan.Submission.Master.Environment, f.cluster.Submissions()[0].Master.Environment)
}
