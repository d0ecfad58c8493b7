//go:build full

package flink

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// firstCount waits for the counter job to say what it started from.
func firstCount(t *testing.T, c *clusters.Cluster, file fs.Path) (count int) {
	files := c.Files(t)
	require.Eventually(t, func() bool {
		text, _ := files.ReadFile(t.Context(), file)
		var err error
		count, err = strconv.Atoi(strings.TrimSpace(string(text)))
		return err == nil
	}, 3*time.Minute, 100*time.Millisecond)
	return count
}

func TestStopAStockJobAndRestoreIt(t *testing.T) {
	for _, version := range []string{"1.14.4", "2.2.1"} {
		t.Run(version, func(t *testing.T) {
			c, f := clusters.Real(t), clusters.InstallFlink(t, version)
			dir := c.Files(t).Qualify(c.TempDir(t))
			start := func(count string, options ...string) []string {
				return append(f.Start("application", append(options, "-Dyarn.staging-directory="+dir.String())...), f.Jar, "counter", dir.Join(count).String())
			}
			on := func(id yarn.ApplicationID, action string, args ...string) string {
				args = append([]string{action, "-t", "yarn-application", "-Dyarn.application.id=" + id.String()}, args...)
				return clusters.Run(t, f.Bobbin(t, c, args...)).MustSucceed(t).Stdout
			}
			runningJob := func(id yarn.ApplicationID) string {
				listed := regexp.MustCompile(`\d\d\.\d\d\.\d{4} [\d:]+ : (\w{32}) : counter \(RUNNING\)`).FindStringSubmatch(on(id, "list"))
				require.NotEmpty(t, listed)
				return listed[1]
			}

			stock := application(t, c, clusters.Run(t, f.Stock(t, c, start("first")...)).MustSucceed(t))
			assert.Zero(t, firstCount(t, c, dir.Join("first")))
			var saved struct{ Savepoint string }
			require.NoError(t, json.Unmarshal([]byte(on(stock, "savepoint", "--json", runningJob(stock), dir.String())), &saved))
			assert.Contains(t, on(stock, "savepoint", "-d", saved.Savepoint), "disposed")
			require.NoError(t, json.Unmarshal([]byte(on(stock, "stop", "--json", "-p", dir.String(), runningJob(stock))), &saved))

			restored := application(t, c, clusters.Run(t, f.Bobbin(t, c, start("second", "-s", saved.Savepoint)...)).MustSucceed(t))
			assert.Positive(t, firstCount(t, c, dir.Join("second")))
			assert.Contains(t, on(restored, "cancel", runningJob(restored)), "Cancelled job")
			report, err := resourceManager(t, c).Await(t.Context(), restored, func(yarn.ApplicationReport) bool { return false })
			require.NoError(t, err)
			assert.Equal(t, yarn.FinalKilled, report.FinalStatus)
		})
	}
}

func TestSessionRunsJobsAsTheyEnd(t *testing.T) {
	for _, version := range []string{"1.14.4", "2.2.1"} {
		t.Run(version, func(t *testing.T) {
			c, f := clusters.Real(t), clusters.InstallFlink(t, version)
			dir := c.Files(t).Qualify(c.TempDir(t))
			id := application(t, c, clusters.Run(t, f.Stock(t, c, f.Start("session", "-d", "-Dyarn.staging-directory="+dir.String())...)).MustSucceed(t))
			run := func(args ...string) clusters.Outcome { return clusters.Run(t, f.Bobbin(t, c, args...)) } // it finds the session by itself

			for job, cause := range map[string]string{"throw": "main failed on purpose", "fail": "task failed on purpose"} {
				failed := run("run", f.Jar, job)
				assert.Equal(t, 1, failed.Status)
				assert.Contains(t, failed.Stderr, cause)
			}
			assert.Contains(t, run("run", "-p", "1", f.Jar, "wordcount", dir.Join("tag#1 b").String()).MustSucceed(t).Stdout, "has finished")
			assert.Contains(t, run("list", "-a").MustSucceed(t).Stdout, "wordcount (FINISHED)")
			stock := clusters.Run(t, f.Stock(t, c, "run", "-d", f.Jar, "counter")).MustSucceed(t)
			job := regexp.MustCompile(`JobID (\w{32})`).FindStringSubmatch(stock.Stdout)[1]
			run("cancel", job).MustSucceed(t)
			assert.Eventually(t, func() bool {
				return strings.Contains(run("list", "-a").Stdout, job+" : counter (CANCELED)")
			}, time.Minute, 200*time.Millisecond)

			stop := f.Bobbin(t, c, "session", "-id", id.String())
			stop.Stdin = strings.NewReader("stop\n")
			clusters.Run(t, stop).MustSucceed(t)
			assert.Contains(t, run("list").Stderr, "no cluster is named")
		})
	}
}

func TestAttachedPerJobExitsAsItsJobEnded(t *testing.T) {
	for version, job := range map[string]string{"1.14.4": "fail", "1.20.3": "wordcount"} {
		t.Run(version, func(t *testing.T) {
			c, f := clusters.Real(t), clusters.InstallFlink(t, version)
			dir := c.Files(t).Qualify(c.TempDir(t))
			ran := clusters.Run(t, f.Bobbin(t, c, append(f.Start("per-job", "-Dyarn.staging-directory="+dir.String()), f.Jar, job, dir.Join("out").String())...))
			application(t, c, ran)
			if job == "fail" {
				assert.Equal(t, 1, ran.Status)
				assert.Contains(t, ran.Stderr, "task failed on purpose")
				return
			}
			assert.Contains(t, ran.MustSucceed(t).Stdout, "Program execution finished")
		})
	}
}

func TestInfoPrintsThePlan(t *testing.T) {
	c, f := clusters.Real(t), clusters.InstallFlink(t, "2.2.1")
	var plan struct{ Nodes []struct{ Pact string } }
	require.NoError(t, json.Unmarshal([]byte(clusters.Run(t, f.Bobbin(t, c, "info", "--json", f.Jar, "counter")).MustSucceed(t).Stdout), &plan))
	assert.Equal(t, "Data Source", plan.Nodes[0].Pact)
}

func TestProvidedFlinkRunsForAUserWithASpace(t *testing.T) {
	c, f := clusters.Real(t), clusters.InstallFlink(t, "1.20.3")
	files := c.Files(t)
	dir := files.Qualify(c.TempDir(t))
	require.NoError(t, files.SetPermission(t.Context(), dir, 0o777))
	provided := strings.TrimSpace(clusters.Run(t, f.Bobbin(t, c, "provide", dir.Join("flink").String())).MustSucceed(t).Stdout)

	home, out := dir.Join("Ann O'Lee"), dir.Join("tag#1 'b'; c")
	cmd := f.Bobbin(t, c, append(f.Start("application", "--wait", "-Dyarn.provided.lib.dirs="+provided, "-Dyarn.staging-directory="+home.String()),
		f.Jar, "wordcount", out.String())...)
	cmd.Env = append(cmd.Env, "HADOOP_USER_NAME=Ann Lee")
	ran := clusters.Run(t, cmd)
	application(t, c, ran.MustSucceed(t))
	assert.Contains(t, ran.Stderr, "Uploading 3 files")
	counts, err := files.ReadFile(t.Context(), out)
	require.NoError(t, err)
	assert.Contains(t, string(counts), "thread\t300")
	assert.Eventually(t, func() bool { // the JobManager removes its files after it has unregistered
		left, err := files.List(t.Context(), home.Join(".flink"))
		return err == nil && len(left) == 0
	}, 30*time.Second, 100*time.Millisecond)
}
