package emulator_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

type controlAnswer struct {
	Error           string
	Settings, Files map[string]string
	Submissions     []emulator.Submission
	Now             time.Time
}

func callControl(t *testing.T, c *emulator.Cluster, method, path, body string) (answer controlAnswer) {
	request, err := http.NewRequestWithContext(t.Context(), method, c.URL()+"/bobbin/"+path, strings.NewReader(body))
	require.NoError(t, err)
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	assert.Equal(t, answer.Error == "", response.StatusCode == http.StatusOK)
	return answer
}

func TestControlGivesSiteFilesWithoutSecrets(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Settings: map[string]string{"my.password": "hunter2"}})

	site := callControl(t, c, http.MethodGet, "site", "")

	assert.Equal(t, c.Conf().Get("fs.defaultFS"), site.Settings["fs.defaultFS"])
	assert.Contains(t, site.Files["core-site.xml"], "my.password")
	assert.NotContains(t, site.Files["core-site.xml"]+site.Settings["my.password"], "hunter2")
}

func TestControlGivesSubmissionsWithoutSecrets(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})
	assert.NotNil(t, callControl(t, c, http.MethodGet, "submissions", "").Submissions)
	_, err := submitTo(t, yarnClient(t, c), yarn.Submission{Unmanaged: true, Master: yarn.LaunchContext{
		Commands: []string{"run -Ddb.password=hunter2"}, Environment: map[string]string{"AWS_SECRET_ACCESS_KEY": "hunter2", "A": "b"},
	}})
	require.NoError(t, err)

	shown := callControl(t, c, http.MethodGet, "submissions", "").Submissions[0].Master

	assert.Equal(t, "b", shown.Environment["A"])
	assert.NotContains(t, shown.Commands[0]+shown.Environment["AWS_SECRET_ACCESS_KEY"], "hunter2")
	assert.Equal(t, "hunter2", c.Submissions()[0].Master.Environment["AWS_SECRET_ACCESS_KEY"])
}

func TestControlResetForgetsApplicationsAndRestoresLoadedFiles(t *testing.T) {
	seed := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(seed, "seed"), []byte("loaded"), 0o644))
	c := emulator.StartT(t, emulator.Config{Load: seed})
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	defer files.Close()
	require.NoError(t, files.Rename(t.Context(), fs.Path{Path: "/seed"}, fs.Path{Path: "/moved"}))
	client, err := yarn.NewClient(c.Conf())
	require.NoError(t, err)
	defer client.Close()
	id, _, err := client.NewApplication(t.Context())
	require.NoError(t, err)
	_, err = client.Submit(t.Context(), yarn.Submission{ID: id, Name: "waits", Queue: "default", Unmanaged: true})
	require.NoError(t, err)
	submitted := callControl(t, c, http.MethodGet, "submissions", "").Submissions
	require.Len(t, submitted, 1)
	assert.Equal(t, "waits", submitted[0].Name)

	assert.Empty(t, callControl(t, c, http.MethodPost, "reset", "").Error)

	assert.Empty(t, c.Submissions())
	_, err = client.Report(t.Context(), id)
	assert.True(t, yarn.IsNotFound(err), err)
	_, err = files.Stat(t.Context(), fs.Path{Path: "/moved"})
	assert.ErrorIs(t, err, os.ErrNotExist)
	text, err := files.ReadFile(t.Context(), fs.Path{Path: "/seed"})
	require.NoError(t, err)
	assert.Equal(t, "loaded", string(text))
}

func TestResetsThatOverlapEachLeaveTheStartingState(t *testing.T) {
	seed := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(seed, "seed"), []byte("loaded"), 0o644))
	c := emulator.StartT(t, emulator.Config{Load: seed, Faults: []emulator.Fault{{Condition: emulator.QueueFull}}})
	var resets sync.WaitGroup
	for range 8 {
		resets.Go(func() { assert.NoError(t, c.Reset(t.Context())) })
	}
	resets.Wait()
	assert.Len(t, c.Faults(), 1)
}

func TestControlMovesTheClockForwardOnly(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})

	assert.WithinDuration(t, time.Now().Add(2*time.Hour), callControl(t, c, http.MethodPost, "clock", `{"advance": "2h"}`).Now, time.Minute)
	assert.Contains(t, callControl(t, c, http.MethodPost, "clock", `{"advance": "-2h"}`).Error, "takes a time")
	assert.Contains(t, callControl(t, c, http.MethodPost, "clock", `{"by": "2h"}`).Error, `unknown field "by"`)
}

func TestControlAdvertisesAnotherHost(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})

	site := callControl(t, c, http.MethodPost, "advertise", `{"address": "localhost"}`)

	assert.Regexp(t, `^hdfs://localhost:\d+$`, site.Settings["fs.defaultFS"])
}
