package emulator_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter"
)

// inspectJob copies /in with the given settings, however that ends.
func inspectJob(t *testing.T, c *emulator.Cluster, settings map[string]string) inspect.Report {
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	defer files.Close()
	number := len(c.Submissions())
	require.NoError(t, files.WriteFile(t.Context(), fs.Path{Path: fmt.Sprint("/in/", number)}, []byte("<b>text</b>\n"), fs.CreateOptions{}))
	client, err := submitter.New(c.Conf())
	require.NoError(t, err)
	defer client.Close()
	_, _ = client.Run(t.Context(), &mapreduce.Job{
		Name: "<script>alert(1)</script>", Input: []string{"/in/0"}, Output: fmt.Sprint("/out", number), MapOnly: true,
		Code: mapreduce.Streaming{Mapper: "cat"}, Settings: settings,
	})
	id := c.Submissions()[number].ID
	_, _ = yarnClient(t, c).Await(t.Context(), id, func(yarn.ApplicationReport) bool { return false })
	report, err := c.Inspect(id)
	require.NoError(t, err)
	return report
}

func stepNames(r inspect.Report) (names []string, failing string) {
	for _, step := range r.Timeline {
		if names = append(names, step.Name); step.Failing {
			failing = step.Name
		}
	}
	return names, failing
}

func TestInspectAfterStagingWasCleaned(t *testing.T) {
	t.Parallel()
	c := emulator.StartT(t, emulator.Config{Faults: []emulator.Fault{{Op: "submitApplication", DropReply: true, Times: 1}}})
	good := inspectJob(t, c, map[string]string{"db.password": "hunter2", "yarn.app.mapreduce.am.env": "DB_PASS=hunter3"})
	require.Equal(t, yarn.FinalSucceeded, good.Application.FinalStatus)
	modes := map[string]string{}
	for _, file := range good.Staged {
		modes[file.Path.Name()] = file.Permission.String()
	}
	assert.Subset(t, modes, map[string]string{".staging": "rwx------", "job.xml": "rw-r--r--", "job.split": "rw-r--r--"})
	assert.Contains(t, fetch(t, "GET", c.URL()+"/files"+good.Staged[1].Path.Path, ""), "404 ")
	assert.Contains(t, good.Splits[0].String(), "/in/0:0+6")
	assert.Equal(t, "cat", good.Settings["stream.map.streamprocessor"])
	assert.NotContains(t, good.Settings, "io.file.buffer.size")
	assert.Contains(t, good.Launch.MainSource, "hadoop-mapreduce")
	assert.Contains(t, good.Launch.Script, "MRAppMaster")
	assert.NotContains(t, fetch(t, "GET", c.URL()+"/bobbin/submissions/"+good.ID.String(), ""), "hunter")

	names, failing := stepNames(good)
	assert.Empty(t, failing)
	assert.Subset(t, names, []string{"getFileInfo", "getNewApplication", "create", "submitApplication", "master localized", "application ended"})
	assert.Equal(t, "reply dropped", good.Timeline[slices.Index(names, "submitApplication")].Error)

	bad := inspectJob(t, c, map[string]string{"yarn.app.mapreduce.am.env": "JAVA_HOME=/home/ann/jdk"})
	_, failing = stepNames(bad)
	assert.Equal(t, "attempt failed", failing)
	assert.Subset(t, inspect.Diff(good, bad), []inspect.Difference{
		{What: "environment JAVA_HOME", A: inspect.Absent, B: "/home/ann/jdk"},
		{What: "application outcome", A: "FINISHED SUCCEEDED", B: "FAILED FAILED"},
	})
	for _, difference := range inspect.Diff(good, bad) {
		assert.NotContains(t, difference.What, "staged", "ids and times are no difference")
	}

	page := func(path string) string { return fetch(t, "GET", c.URL()+path, "") }
	assert.Contains(t, page("/"), "&lt;script&gt;alert(1)&lt;/script&gt;")
	assert.Contains(t, page("/cluster/app/"+good.ID.String()), "Map input records")
	assert.Regexp(t, `(?s)java-mismatch.*failed here`, page("/cluster/app/"+bad.ID.String()))
	assert.Contains(t, page("/cluster/app/"+bad.ID.String()+"/logs"), "No such file or directory")
	assert.NotContains(t, page("/cluster/app/"+good.ID.String()+"/logs"), "hunter")
	assert.Contains(t, page("/files/in/0"), "&lt;b&gt;text&lt;/b&gt;")
}

func TestInspectASubmissionThatNeverBecameAnApplication(t *testing.T) {
	t.Parallel()
	c := emulator.StartT(t, emulator.Config{})
	rm := yarnClient(t, c)
	id, _ := submitTo(t, rm, yarn.Submission{Resource: yarn.Resource{MemoryMB: 1 << 20}})
	refused, err := c.Inspect(id)
	require.NoError(t, err)
	_, failing := stepNames(refused)
	assert.Equal(t, "submitApplication", failing)
	assert.Regexp(t, `(?s)REFUSED.*request-above-limit`, fetch(t, "GET", c.URL()+"/cluster/app/"+id.String(), ""))

	id, _, err = rm.NewApplication(t.Context())
	require.NoError(t, err)
	abandoned, err := c.Inspect(id)
	require.NoError(t, err)
	names, _ := stepNames(abandoned)
	assert.Equal(t, []string{"getNewApplication"}, names)

	id.Number++
	_, err = c.Inspect(id)
	assert.ErrorContains(t, err, "knows nothing of")
}

func TestPageSaysWhereASettingBelongs(t *testing.T) {
	t.Parallel()
	c := emulator.StartT(t, emulator.Config{Settings: map[string]string{"yarn.nodemanager.aux-services": ""}})
	id := inspectJob(t, c, nil).ID
	assert.Contains(t, fetch(t, "GET", c.URL()+"/cluster/app/"+id.String(), ""), "<pre>yarn.nodemanager.aux-services=mapreduce_shuffle  # in the cluster")
}
