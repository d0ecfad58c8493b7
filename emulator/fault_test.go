package emulator_test

import (
	"fmt"
	"net/http"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/exception"
)

func filesOf(t *testing.T, c *emulator.Cluster) *fs.Client {
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	t.Cleanup(func() { files.Close() })
	return files
}

func put(t *testing.T, files *fs.Client, path string) error {
	return files.WriteFile(t.Context(), fs.Path{Path: path}, []byte("data\n"), fs.CreateOptions{Overwrite: true})
}

func mkdir(t *testing.T, files *fs.Client) error {
	return files.Mkdirs(t.Context(), fs.Path{Path: "/dir"}, 0o755)
}

func inject(t *testing.T, c *emulator.Cluster, spec string) *emulator.Injected {
	fault, err := emulator.ParseFault(spec)
	require.NoError(t, err)
	return c.Inject(fault)
}

func withFlinkStub(t *testing.T, settings map[string]string) *emulator.Cluster {
	return emulator.StartT(t, emulator.Config{Stubs: []emulator.Stub{{Name: "flink"}}, Settings: settings})
}

func TestFaultThrowsOnTheChosenCalls(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})
	files := filesOf(t, c)
	fault := inject(t, c, "op=mkdirs,error=AccessControlException,skip=1,times=2,message=no, not now")

	assert.NoError(t, mkdir(t, files))
	for range 2 {
		err := mkdir(t, files)
		assert.True(t, exception.AccessControl.Matches(err))
		assert.ErrorContains(t, err, "no, not now")
	}
	assert.NoError(t, mkdir(t, files))
	assert.Equal(t, 2, fault.Fired())
}

func TestChanceRepeatsWithItsSeed(t *testing.T) {
	pattern := func(seed int) (failed []bool) {
		c := emulator.StartT(t, emulator.Config{})
		files := filesOf(t, c)
		fault := inject(t, c, fmt.Sprint("op=mk*,error=IOException,chance=0.5,seed=", seed))
		for range 60 {
			failed = append(failed, mkdir(t, files) != nil)
		}
		assert.InDelta(t, 30, fault.Fired(), 15)
		return failed
	}
	assert.Equal(t, pattern(1), pattern(1))
	assert.NotEqual(t, pattern(1), pattern(2))
}

func TestDelayEndsWithTheClockOrTheFault(t *testing.T) {
	for _, release := range []func(*emulator.Cluster){func(c *emulator.Cluster) { c.Advance(time.Hour) }, (*emulator.Cluster).ClearFaults} {
		c := emulator.StartT(t, emulator.Config{})
		files, done := filesOf(t, c), make(chan error)
		fault := inject(t, c, "op=mkdirs,delay=1h")
		go func() { done <- mkdir(t, files) }()
		for fault.Fired() == 0 {
			runtime.Gosched()
		}
		exists, err := files.Exists(t.Context(), fs.Path{Path: "/dir"})
		require.NoError(t, err)
		assert.False(t, exists)
		release(c)
		assert.NoError(t, <-done)
	}
}

func TestRESTFaults(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})
	inject(t, c, "op=GET /ws/v1/cluster/*,error=java.lang.IllegalStateException,times=1")
	assert.Regexp(t, `^503.*IllegalStateException`, fetch(t, http.MethodGet, c.URL()+"/ws/v1/cluster/metrics", ""))
	assert.Regexp(t, `^200`, fetch(t, http.MethodGet, c.URL()+"/ws/v1/cluster/metrics", ""))

	inject(t, c, "op=MKDIRS,drop-reply")
	files := filesOf(t, c)
	url := "http://" + c.Conf().Get("dfs.namenode.http-address") + "/webhdfs/v1/dir?op=mkdirs&user.name=" + files.User()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, url, nil)
	require.NoError(t, err)
	_, err = (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) //nolint:bodyclose // there is no response
	assert.Error(t, err)
	_, err = files.Stat(t.Context(), fs.Path{Path: "/dir"})
	assert.NoError(t, err, "the call has run")

	inject(t, c, "op=*,drop-reply")
	assert.Empty(t, callControl(t, c, http.MethodDelete, "faults", "").Error)
	assert.Empty(t, c.Faults())
}

func TestHDFSConditions(t *testing.T) {
	for spec, phrase := range map[string]string{
		"safe-mode":            "Name node is in safe mode",
		"safe-mode,op=create":  "Cannot create file/file. Name node is in safe mode",
		"disk-full":            "1 datanode(s) running and 1 node(s) are excluded",
		"no-datanode":          "0 datanode(s) running and 0 node(s) are excluded",
		"datanode-unreachable": "DataNode at 127.0.0.1",
	} {
		c := emulator.StartT(t, emulator.Config{})
		files := filesOf(t, c)
		fault := inject(t, c, spec+",for=1h")
		assert.ErrorContains(t, put(t, files, "/file"), phrase, spec)
		assert.Positive(t, fault.Fired(), spec)
		c.Advance(time.Hour)
		assert.NoError(t, put(t, files, "/file"), spec)
	}
}

func TestAConditionLastsUntilItsLastFaultGoes(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Nodes: 2})
	states := func() (states []yarn.NodeState) {
		nodes, err := yarnClient(t, c).Nodes(t.Context(), yarn.NodeRunning, yarn.NodeLost, yarn.NodeUnhealthy)
		require.NoError(t, err)
		for _, node := range nodes {
			states = append(states, node.State)
		}
		return states
	}
	unhealthy, lost := inject(t, c, "node-unhealthy,node=1"), inject(t, c, "node-lost,node=1")
	assert.ElementsMatch(t, []yarn.NodeState{yarn.NodeRunning, yarn.NodeLost}, states())
	lost.Remove()
	assert.ElementsMatch(t, []yarn.NodeState{yarn.NodeRunning, yarn.NodeUnhealthy}, states())
	unhealthy.Remove()
	assert.ElementsMatch(t, []yarn.NodeState{yarn.NodeRunning, yarn.NodeRunning}, states())
}

func TestResetBringsBackALostNode(t *testing.T) {
	c := withFlinkStub(t, nil)
	inject(t, c, "node-lost")
	submitFlink(t, c, ":").await(yarn.StateAccepted)
	require.NoError(t, c.Reset(t.Context()))
	submitFlink(t, c, ":").await(yarn.StateRunning)
}

func TestFullQueue(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})
	rm := yarnClient(t, c)
	full := inject(t, c, "queue-full")
	_, err := submitTo(t, rm, yarn.Submission{Unmanaged: true})
	assert.ErrorContains(t, err, "cannot accept submission of application")
	full.Remove()
	_, err = submitTo(t, rm, yarn.Submission{Unmanaged: true})
	assert.NoError(t, err)
}

func TestMemoryKillHitsRunningContainersAndLaterOnes(t *testing.T) {
	c := withFlinkStub(t, nil)
	running := submitFlink(t, c, ":")
	running.await(yarn.StateRunning)
	fault := inject(t, c, "memory-kill,container=*_000001")
	for _, app := range []stubbedApplication{running, submitFlinkAgain(t, c)} {
		diagnostics := app.await(yarn.StateFailed).Diagnostics
		assert.Contains(t, diagnostics, "exitCode: -104")
		assert.Contains(t, diagnostics, "beyond the 'PHYSICAL' memory limit")
	}
	assert.Equal(t, 2, fault.Fired())
}

func submitFlinkAgain(t *testing.T, c *emulator.Cluster) stubbedApplication {
	require.NoError(t, filesOf(t, c).Delete(t.Context(), fs.Path{Path: "/dist.jar"}, false))
	return submitFlink(t, c, ":")
}

func TestRestartKeepsApplicationsOnlyWithRecovery(t *testing.T) {
	for recovery, kept := range map[string]bool{"true": true, "false": false} {
		c := withFlinkStub(t, map[string]string{"yarn.resourcemanager.recovery.enabled": recovery})
		app := submitFlink(t, c, ":")
		app.await(yarn.StateRunning)
		inject(t, c, "rm-restart")
		report, err := app.rm.Report(t.Context(), app.id)
		assert.Equal(t, kept, report.State == yarn.StateRunning)
		assert.Equal(t, !kept, exception.ApplicationNotFound.Matches(err))
	}
}

func TestResetRestoresTheConfiguredFaults(t *testing.T) {
	configured := emulator.Fault{Op: "mkdirs", Error: "IOException", Times: 1}
	c := emulator.StartT(t, emulator.Config{Faults: []emulator.Fault{configured}})
	files := filesOf(t, c)
	assert.Error(t, mkdir(t, files))
	inject(t, c, "safe-mode")

	require.NoError(t, c.Reset(t.Context()))
	assert.ErrorContains(t, mkdir(t, files), "Fault injected into mkdirs")
	assert.NoError(t, mkdir(t, files))
}

func TestFaultsThatCouldNotFireAreRefused(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})
	for spec, cause := range map[string]string{
		"":                                     "needs op=NAME",
		"op=create":                            "needs error=CLASS",
		"op=submitAplication,drop-reply":       "no call named submitAplication",
		"op=create,error=Oops":                 "needs its package",
		"op=create,delay=2":                    "delay takes a time",
		"op=create,drop-reply,times=0":         "times takes a whole number above 0",
		"op=create,drop-reply,chance=NaN":      "chance is above 0",
		"op=create,op=delete,drop-reply":       "op is given twice",
		"op=create,drop-reply,error=a.B":       "cannot both",
		"op=create,dropreply":                  `"dropreply" is none of the keys`,
		"safe-mode,times=1":                    "no occasions",
		"safe-mode,disk-full":                  "one condition",
		"node-lost,node=1":                     "there is no node 1",
		"queue-full,queue=nightly":             `no leaf queue is named "nightly"`,
		"disk-full,queue=default":              "queue goes with queue-full",
		"op=create,safe-mode,delay=1s,times=1": "add two faults",
	} {
		fault, err := emulator.ParseFault(spec)
		if err == nil {
			_, err = c.AddFault(fault)
			assert.Panics(t, func() { c.Inject(fault) })
		}
		assert.ErrorContains(t, err, cause, spec)
	}
	assert.Empty(t, c.Faults())
}

func FuzzParseFault(f *testing.F) {
	f.Add("op=submitApplication,drop-reply,times=1")
	f.Add(" Node-Lost , node = 2, for=90s,")
	f.Add("op=POST /ws/*,error=java.io.IOException,chance=0.1,seed=7,message=a, b=c")
	f.Fuzz(func(t *testing.T, spec string) {
		if fault, err := emulator.ParseFault(spec); err == nil {
			again, err := emulator.ParseFault(fault.String())
			require.NoError(t, err)
			assert.Equal(t, fault, again)
		}
	})
}
