//go:build unix

package emulator_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter"
)

// keeper is a cluster on which anyone can run jobs.
type keeper struct {
	*emulator.Cluster
	t     *testing.T
	files *fs.Client
}

func startKeeper(t *testing.T, settings map[string]string) keeper {
	t.Parallel()
	c := emulator.StartT(t, emulator.Config{Settings: settings})
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	t.Cleanup(func() { files.Close() })
	require.NoError(t, files.WriteFile(t.Context(), fs.Path{Path: "/in"}, []byte("a\n"), fs.CreateOptions{}))
	for _, dir := range []fs.Path{{Path: "/out"}, {Path: "/tmp/hadoop-yarn/staging/history"}, {Path: "/tmp/hadoop-yarn/staging"}} {
		require.NoError(t, files.Mkdirs(t.Context(), dir, 0o755))
		require.NoError(t, files.SetPermission(t.Context(), dir, 0o777))
	}
	return keeper{c, t, files}
}

// run leaves the job's staging folder, and returns once its logs are aggregated.
func (k keeper) run(user string) (mapreduce.Status, error) {
	client, err := submitter.New(k.Conf(), submitter.WithUser(user))
	if err != nil {
		return mapreduce.Status{}, err
	}
	defer client.Close()
	result, err := client.Run(k.t.Context(), &mapreduce.Job{
		Input: []string{"/in"}, Output: "/out/" + user, Code: mapreduce.Streaming{Mapper: "cat"},
		Settings: map[string]string{"mapreduce.job.reduces": "0", "mapreduce.task.files.preserve.failedtasks": "true", "owner": user},
	})
	return result.Status, err
}

func (k keeper) runAndAggregate(user string) mapreduce.Status {
	status, err := k.run(user)
	require.NoError(k.t, err)
	rm, err := yarn.NewClient(k.Conf())
	require.NoError(k.t, err)
	defer rm.Close()
	submissions := k.Submissions()
	require.Eventually(k.t, func() bool {
		report, err := rm.Report(k.t.Context(), submissions[len(submissions)-1].ID)
		return err == nil && report.LogStatus == yarn.LogsSucceeded
	}, time.Minute, time.Millisecond)
	return status
}

// owners lists the owner of each match.
func (k keeper) owners(pattern string) (users []string) {
	found, _ := k.files.Glob(k.t.Context(), fs.Path{Path: pattern})
	for _, status := range found {
		users = append(users, status.Owner)
	}
	return users
}

const (
	logBuckets     = "/tmp/logs/*/bucket-logs-tfile/*"
	stagingFolders = "/tmp/hadoop-yarn/staging/*/.staging/*"
	histories      = "/tmp/hadoop-yarn/staging/history/done_intermediate/*/*"
	savedConfs     = histories + "_conf.xml"
)

func TestOnlyTheLatestApplicationsAreKept(t *testing.T) {
	k := startKeeper(t, map[string]string{
		"yarn.resourcemanager.max-completed-applications": "1", "mapreduce.jobhistory.joblist.cache.size": "1", "bobbin.hdfs.kept-applications": "2",
	})
	for _, user := range []string{"ann", "bob", "eve"} {
		ofRealMaster := strings.TrimSuffix(k.runAndAggregate(user).JobFile, "_conf.xml") + "-1-" + user + ".jhist"
		path, err := fs.ParsePath(ofRealMaster)
		require.NoError(t, err)
		require.NoError(t, k.files.WriteFile(t.Context(), path, nil, fs.CreateOptions{}))
	}
	assert.Len(t, k.owners(histories+".jhist"), 2)
	require.Len(t, k.Submissions(), 1)
	assert.Equal(t, "eve", k.Submissions()[0].User)
	assert.Equal(t, []string{"eve"}, k.owners(savedConfs))
	assert.Equal(t, []string{"bob", "eve"}, k.owners(logBuckets))
	assert.Equal(t, []string{"bob", "eve"}, k.owners(stagingFolders))
	assert.Equal(t, []string{"ann", "bob", "eve"}, k.owners("/out/*"))
}

func TestAggregatedLogsExpire(t *testing.T) {
	k := startKeeper(t, map[string]string{"yarn.log-aggregation.retain-seconds": "7200"})
	k.runAndAggregate("ann")
	k.Advance(time.Hour)
	k.runAndAggregate("bob")
	assert.Equal(t, []string{"ann", "bob"}, k.owners(logBuckets))
	k.Advance(time.Hour)
	assert.Equal(t, []string{"bob"}, k.owners(logBuckets))
	k.Advance(time.Hour)
	assert.Empty(t, k.owners(logBuckets))
	assert.Len(t, k.owners(stagingFolders), 2)
}

func TestFirstJobsOfTwoUsersBothKeepTheirConfiguration(t *testing.T) {
	k := startKeeper(t, nil)
	// The history's folder stays closed to others until this call is through.
	k.Inject(emulator.Fault{Op: "setPermission", Delay: 50 * time.Millisecond})
	var group errgroup.Group
	for _, user := range []string{"ann", "bob"} {
		group.Go(func() error {
			status, err := k.run(user)
			if err != nil {
				return err
			}
			response, err := http.Get("http://" + k.Conf().Get("mapreduce.jobhistory.webapp.address") + "/ws/v1/history/mapreduce/jobs/" + status.ID.String() + "/conf")
			if err != nil {
				return err
			}
			defer response.Body.Close()
			body, err := io.ReadAll(response.Body)
			assert.Contains(t, string(body), `"name":"owner","value":"`+user+`"`)
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.Equal(t, []string{"ann", "bob"}, k.owners(savedConfs))
}

func TestOnlyTheLatestSpentFaultsAreKept(t *testing.T) {
	k := startKeeper(t, nil)
	waiting := k.Inject(emulator.Fault{Op: "rename", Times: 1, DropReply: true})
	const kept = 1000
	for range kept + 5 {
		k.Inject(emulator.Fault{Op: "getFileInfo", Times: 1, Error: "java.io.IOException"})
		_, err := k.files.Stat(t.Context(), fs.Path{Path: "/in"})
		require.Error(t, err)
	}
	assert.Len(t, k.Faults(), kept)
	assert.Same(t, waiting, k.Faults()[0])
}
