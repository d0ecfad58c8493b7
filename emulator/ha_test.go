package emulator_test

import (
	"io"
	"net"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// askMember sends one request to the web address under a key, and follows no redirect.
func askMember(t *testing.T, c *emulator.Cluster, key, path string) (status int, location, body string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+c.Conf().Get(key)+path, nil)
	require.NoError(t, err)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, response.Header.Get("Location"), string(text)
}

func TestStandbysAnswerAsHadoopsDo(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Nameservice: "prod"})
	site := c.Conf()
	assert.Equal(t, "hdfs://prod", site.Get("fs.defaultFS"))
	assert.False(t, site.IsSet("yarn.resourcemanager.address"))
	for _, pair := range [][2]string{{"1", "2"}, {"2", "1"}, {"1", "2"}} {
		active, standby := pair[0], pair[1]
		nameNode, _ := c.Active()
		assert.Equal(t, "nn"+active, nameNode)

		_, err := net.Dial("tcp", site.Get("yarn.resourcemanager.address.rm"+standby))
		assert.ErrorContains(t, err, "refused")
		status, location, _ := askMember(t, c, "yarn.resourcemanager.webapp.address.rm"+standby, "/ws/v1/cluster/apps?limit=1")
		assert.Equal(t, http.StatusTemporaryRedirect, status)
		assert.Equal(t, "http://"+site.Get("yarn.resourcemanager.webapp.address.rm"+active)+"/ws/v1/cluster/apps?limit=1", location)
		for member, want := range map[string][2]string{active: {"ACTIVE", "DIRECTORY"}, standby: {"STANDBY", "StandbyException"}} {
			_, _, info := askMember(t, c, "yarn.resourcemanager.webapp.address.rm"+member, "/ws/v1/cluster/info")
			assert.Contains(t, info, `"haState":"`+want[0]+`"`)
			_, _, root := askMember(t, c, "dfs.namenode.http-address.prod.nn"+member, "/webhdfs/v1/?op=GETFILESTATUS")
			assert.Contains(t, root, want[1])
		}
		assert.Empty(t, callControl(t, c, http.MethodPost, "failover", "").Error)
	}
}

func TestOpenFileAndRunningApplicationSurviveAFailover(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{HA: true, Stubs: []emulator.Stub{{Name: "flink", Life: emulator.Finishes, After: 5 * time.Minute}}})
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	defer files.Close()
	file, err := files.Create(t.Context(), fs.Path{Path: "/open"}, fs.CreateOptions{})
	require.NoError(t, err)
	app := submitFlink(t, c, ":")
	app.await(yarn.StateRunning)

	require.NoError(t, c.Failover())

	_, err = file.Write([]byte("text"))
	require.NoError(t, err)
	require.NoError(t, file.Close())
	c.Advance(5 * time.Minute)
	assert.Equal(t, yarn.FinalSucceeded, app.await(yarn.StateFinished).FinalStatus)
	next, _, err := app.rm.NewApplication(t.Context())
	require.NoError(t, err)
	assert.Greater(t, next.ClusterTimestamp, app.id.ClusterTimestamp)
}

func TestCallsAroundAFailoverRunOnce(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{HA: true, Stubs: []emulator.Stub{{Name: "flink"}}})
	// The first rename runs and loses its reply, and the one that is sent again finds a standby.
	faults := []*emulator.Injected{
		c.Inject(emulator.Fault{Op: "rename*", DropReply: true, Times: 1}),
		c.Inject(emulator.Fault{Op: "rename*", Condition: emulator.Failover}),
		c.Inject(emulator.Fault{Op: "submitApplication", Condition: emulator.NoActive, For: 20 * time.Millisecond}),
	}
	submitFlink(t, c, ":").await(yarn.StateRunning)
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	defer files.Close()
	require.NoError(t, files.Rename(t.Context(), fs.Path{Path: "/dist.jar"}, fs.Path{Path: "/moved.jar"}))

	assert.Len(t, c.Submissions(), 1)
	for _, fault := range faults {
		assert.Equal(t, 1, fault.Fired(), fault.Fault())
	}
	nameNode, _ := c.Active()
	assert.Equal(t, "nn2", nameNode)
}

func TestFailoverNeedsPairs(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})
	assert.ErrorContains(t, c.Failover(), "--ha")
	_, err := c.AddFault(emulator.Fault{Condition: emulator.NoActive})
	assert.ErrorContains(t, err, "--ha")
	for _, config := range []emulator.Config{{HA: true, Port: 1}, {Nameservice: "a:1"}} {
		_, err := emulator.Start(t.Context(), config)
		assert.Error(t, err, config)
	}
}
