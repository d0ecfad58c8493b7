package mrmaster_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/emulator/internal/mrmaster"
	"github.com/bobbin/bobbin/hadoop/applogs"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/posixtest"
	"github.com/bobbin/bobbin/submitter"
)

func TestMain(m *testing.M) { os.Exit(posixtest.WithTools(m).Run()) }

type fixture struct {
	*testing.T
	cluster *emulator.Cluster
	files   *fs.Client
	client  *submitter.Client
	job     *mapreduce.Job
}

func start(t *testing.T, config emulator.Config, code mapreduce.Streaming) *fixture {
	t.Parallel()
	config.HadoopHome = t.TempDir() // no Hadoop, whatever this machine has
	f := &fixture{T: t, cluster: emulator.StartT(t, config)}
	var err error
	f.files, err = fs.New(f.cluster.Conf())
	require.NoError(t, err)
	t.Cleanup(func() { f.files.Close() })
	f.client = f.connect()
	require.NoError(t, f.files.WriteFile(t.Context(), fs.Path{Path: "/in"}, []byte("a\n"), fs.CreateOptions{}))
	f.job = &mapreduce.Job{Input: []string{"/in"}, Output: "/out", Code: code, Settings: map[string]string{"mapreduce.job.maps": "1"}}
	return f
}

func (f *fixture) connect(options ...submitter.Option) *submitter.Client {
	client, err := submitter.New(f.cluster.Conf(), options...)
	require.NoError(f, err)
	f.Cleanup(func() { client.Close() })
	return client
}

func (f *fixture) report() yarn.ApplicationReport {
	rm, err := yarn.NewClient(f.cluster.Conf())
	require.NoError(f, err)
	defer rm.Close()
	report, err := rm.Await(f.Context(), f.cluster.Submissions()[0].ID, func(yarn.ApplicationReport) bool { return false })
	require.NoError(f, err)
	return report
}

func (f *fixture) glob(pattern string) []fs.Status {
	found, _ := f.files.Glob(f.Context(), fs.Path{Path: pattern})
	return found
}

// gate makes a mapper that, in each attempt, waits until the test has seen it start and tells it what to run.
func gate(t *testing.T) (code mapreduce.Streaming, pass func(script string)) {
	pipe := posixtest.NewPipe(t)
	return mapreduce.Streaming{Mapper: "sh -c 'eval \"$(cat <$0)\"' " + pipe.Name}, pipe.Send
}

// hang returns once the attempt at the gate runs a command that never ends.
func hang(t *testing.T, pass func(script string)) {
	started := posixtest.NewPipe(t)
	pass("echo >" + started.Name + "; exec sleep 600")
	started.Await()
}

func TestTasksGetTheirContainersEnvironmentAndLogs(t *testing.T) {
	show := "sh -c 'cat >/dev/null; echo $SIDE; echo note of $SIDE >&2'"
	f := start(t, emulator.Config{}, mapreduce.Streaming{Mapper: show, Reducer: "sh -c 'cat; echo $SIDE ${CONTAINER_ID%%_*}'"})
	f.job.Settings["mapreduce.map.env"], f.job.Settings["mapreduce.reduce.env.SIDE"] = "SIDE=map", "reduce"
	result, err := f.client.Run(t.Context(), f.job)
	require.NoError(t, err)
	assert.Contains(t, result.Status.JobFile, f.glob("/tmp/hadoop-yarn/staging/history/done_intermediate/*/*")[0].Path.Path)

	output, err := f.files.ReadFile(t.Context(), fs.Path{Path: "/out/part-00000"})
	require.NoError(t, err)
	assert.Equal(t, "map\t\nreduce container\t\n", string(output))
	assert.Empty(t, f.glob("/tmp/hadoop-yarn/staging/*/.staging/*"))
	report := f.report()
	assert.Contains(t, report.Diagnostics, mrmaster.Note)

	var logs strings.Builder
	query := applogs.Query{Application: report.ID, Want: func(log applogs.Log) bool { return log.Name == "stderr" }}
	require.NoError(t, applogs.Read(t.Context(), f.cluster.Conf(), query, func(_ applogs.Log, content io.Reader) error {
		_, err := io.Copy(&logs, content)
		return err
	}))
	assert.Regexp(t, `^==> attempt_\d+_0001_m_000000_0 <==\nnote of map\n$`, logs.String())
}

func TestTasksStartBelowALongTemporaryFolder(t *testing.T) {
	f := start(t, emulator.Config{TempDir: t.TempDir()}, mapreduce.Streaming{Mapper: "cat"})
	_, err := f.client.Run(t.Context(), f.job)
	assert.NoError(t, err)
}

func TestClientsEndAttemptsAndJobs(t *testing.T) {
	code, pass := gate(t)
	f := start(t, emulator.Config{Settings: map[string]string{"mapreduce.cluster.acls.enabled": "true"}}, code)
	f.job.Settings["mapreduce.map.maxattempts"] = "2"
	handle, err := f.client.Submit(t.Context(), f.job)
	require.NoError(t, err)
	attempt := mapreduce.TaskAttemptID{Task: mapreduce.TaskID{Job: handle.ID(), Type: mapreduce.MapTask}}

	hang(t, pass)
	require.NoError(t, handle.KillAttempt(t.Context(), attempt))
	hang(t, pass)
	attempt.Number++
	require.NoError(t, handle.FailAttempt(t.Context(), attempt))
	hang(t, pass)
	strangers, err := f.connect(submitter.WithUser("ann")).Job(handle.ID())
	require.NoError(t, err)
	assert.ErrorContains(t, strangers.FailAttempt(t.Context(), attempt), "User ann cannot perform operation MODIFY_JOB")
	require.NoError(t, handle.Kill(t.Context()))

	events, err := handle.Events(t.Context(), 0, 10)
	require.NoError(t, err)
	require.Len(t, events, 3)
	assert.Equal(t, []string{"KILLED", "FAILED", "KILLED"}, []string{events[0].Outcome, events[1].Outcome, events[2].Outcome})
	assert.Equal(t, yarn.FinalKilled, f.report().FinalStatus)
	assert.Empty(t, f.glob("/{out,tmp/hadoop-yarn/staging/*/.staging/*}"))
}

func TestSecondMasterFinishesTheJobOfALostNode(t *testing.T) {
	code, pass := gate(t)
	f := start(t, emulator.Config{Nodes: 2}, code)
	handle, err := f.client.Submit(t.Context(), f.job)
	require.NoError(t, err)
	hang(t, pass)

	slowCleanUp := f.cluster.Inject(emulator.Fault{Op: "delete", Delay: time.Hour})
	secondStarts := f.cluster.Inject(emulator.Fault{Op: "mkdirs", Delay: time.Nanosecond})
	f.cluster.Inject(emulator.Fault{Condition: emulator.NodeLost})
	assert.Never(t, func() bool { return secondStarts.Fired() > 0 }, 100*time.Millisecond, time.Millisecond, "before the first has cleaned up")
	slowCleanUp.Remove()
	pass("cat")
	_, err = handle.Wait(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 2, f.report().Attempt.Number)
	assert.Len(t, f.glob("/out/*"), 2)
}

func TestLocalInputNeedsASharedDisk(t *testing.T) {
	for name, shared := range map[string]bool{"remote": false, "shared": true} {
		t.Run(name, func(t *testing.T) {
			f := start(t, emulator.Config{SharedDisk: shared}, mapreduce.Streaming{Mapper: "cat"})
			input := filepath.Join(t.TempDir(), "in")
			require.NoError(t, os.WriteFile(input, []byte("a\n"), 0o644))
			f.job.Input = []string{fs.LocalPath(input).String()}
			if _, err := f.client.Run(t.Context(), f.job); shared {
				assert.NoError(t, err)
			} else {
				assert.Regexp(t, "FileNotFoundException: .*File "+f.job.Input[0]+" does not exist", err)
			}
		})
	}
}

func TestWhatTheEngineCannotDoIsLeftToTheRealMaster(t *testing.T) {
	f := start(t, emulator.Config{}, mapreduce.Streaming{Mapper: "cat"})
	f.job.Reducers, f.job.Settings["mapred.partitioner.class"] = 2, "com.example.Own"
	_, err := f.client.Run(t.Context(), f.job)
	require.Error(t, err)
	assert.Regexp(t, "leaves this job to MRAppMaster.*com.example.Own", f.report().Diagnostics)
}

func TestTheRealMasterGetsNoLocalPathWithoutASharedDisk(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "in"), []byte("a\n"), 0o644))
	in, out := fs.LocalPath(dir).Join("in").String(), fs.LocalPath(dir).Join("out").String()
	for name, test := range map[string]struct {
		shared              bool
		input, output, want string
	}{
		"input":  {false, in, "/out", "File " + in + " does not exist"},
		"output": {false, "/in", out, "Mkdirs failed to create " + out},
		"shared": {true, in, "/out", "leaves this job to MRAppMaster"},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, emulator.Config{SharedDisk: test.shared}, mapreduce.Streaming{Mapper: "cat"})
			f.job.Input, f.job.Output = []string{test.input}, test.output
			f.job.Reducers, f.job.Settings["mapred.partitioner.class"] = 2, "com.example.Own"
			_, err := f.client.Run(t.Context(), f.job)
			assert.ErrorContains(t, err, test.want)
		})
	}
}
