//go:build hadoop

package mapreduce

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/submitter"
)

// smallContainers start sooner, and leave room on the one node.
func smallContainers() map[string]string {
	return map[string]string{
		"yarn.app.mapreduce.am.resource.mb": "1024", "yarn.app.mapreduce.am.command-opts": "-Xmx700m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
		"mapred.child.java.opts": "-Xmx400m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
	}
}

// parts returns the part files of an output folder by name.
func parts(t *testing.T, files *fs.Client, dir fs.Path) map[string]string {
	found, err := files.Glob(t.Context(), dir.Join("part-*"))
	require.NoError(t, err)
	require.NotEmpty(t, found)
	contents := map[string]string{}
	for _, file := range found {
		content, err := files.ReadFile(t.Context(), file.Path)
		require.NoError(t, err)
		contents[file.Path.Name()] = string(content)
	}
	return contents
}

// bareClient runs bobbin with site files and nothing else of Java or Hadoop.
func bareClient(t *testing.T, confDir string, args ...string) clusters.Outcome {
	cmd := clusters.Command(t, "bobbin", args...)
	cmd.Env = []string{"HADOOP_CONF_DIR=" + confDir, "PATH=/usr/bin:/bin"}
	return clusters.Run(t, cmd).MustSucceed(t)
}

// countWordsOn runs one streaming job on a real cluster and on the embedded one, and compares them.
func countWordsOn(t *testing.T, real *clusters.Cluster) (jobID string) {
	var text strings.Builder
	words := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.2, 1, 50_000)
	for range 200_000 {
		fmt.Fprintf(&text, "w%d x%d ü%d\n", words.Uint64(), words.Uint64(), words.Uint64())
	}
	files, remote, local := real.Files(t), real.TempDir(t), fs.LocalPath(t.TempDir())
	script := local.Join("split words.sh").OSPath()
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\nexec tr ' ' '\\n'\n"), 0o644))
	run := func(confDir string, dir fs.Path) clusters.Outcome {
		require.NoError(t, files.WriteFile(t.Context(), dir.Join("in"), []byte(text.String()), fs.CreateOptions{}))
		args := []string{"streaming", "-files", script + "#split.sh"}
		for key, value := range smallContainers() {
			args = append(args, "-D", key+"="+value)
		}
		return bareClient(t, confDir, append(args, "-input", dir.Join("in").Path, "-output", dir.Join("out").Path,
			"-mapper", "split.sh", "-reducer", "uniq -c", "-numReduceTasks", "2")...)
	}
	run("", local)
	outcome := run(real.ConfDir, remote)
	assert.Contains(t, outcome.Stderr, "\t\tMap input records=200000\n")
	assert.Equal(t, parts(t, files, local.Join("out")), parts(t, files, remote.Join("out")))
	return regexp.MustCompile(`job_\d+_\d+`).FindString(outcome.Stderr)
}

func TestStreamingOnRealYARN(t *testing.T) {
	t.Parallel()
	real := clusters.Real(t)
	id := countWordsOn(t, real)
	status := bareClient(t, real.ConfDir, "job", "-status", id).Stdout
	assert.Contains(t, status, "Number of maps: 2\nNumber of reduces: 2\n")
	assert.Contains(t, status, "\t\tMap output records=600000\n")
}

func TestJavaWordCountByClassNames(t *testing.T) {
	t.Parallel()
	real := clusters.Real(t)
	files, dir := real.Files(t), real.TempDir(t)
	require.NoError(t, files.WriteFile(t.Context(), dir.Join("in"), []byte("warp weft\nwarp\n"), fs.CreateOptions{}))
	const wordCount = "org.apache.hadoop.examples.WordCount$"
	result := runJob(t, real.Conf, &mapreduce.Job{
		Input: []string{dir.Join("in").Path}, Output: dir.Join("out").Path, Settings: smallContainers(),
		Code: mapreduce.Java{
			Jar:    clusters.HadoopJar(t, "mapreduce/*-examples-*.jar"),
			Mapper: wordCount + "TokenizerMapper", Combiner: wordCount + "IntSumReducer", Reducer: wordCount + "IntSumReducer",
			OutputKey: "org.apache.hadoop.io.Text", OutputValue: "org.apache.hadoop.io.IntWritable",
		},
	})
	assert.EqualValues(t, 3, result.Counters.CombineInputRecords())
	assert.Equal(t, map[string]string{"part-r-00000": "warp\t2\nweft\t1\n"}, parts(t, files, dir.Join("out")))
}

func runJob(t *testing.T, site *conf.Conf, job *mapreduce.Job) mapreduce.Result {
	client, err := submitter.New(site)
	require.NoError(t, err)
	defer client.Close()
	result, err := client.Run(t.Context(), job)
	require.NoError(t, err)
	return result
}

func TestWordCountOfAllGoSource(t *testing.T) {
	script := clusters.Path(t, filepath.Join("cmd", "bobbin", "testdata", "count-go-source.sh"))
	out, err := exec.CommandContext(t.Context(), "sh", script, t.TempDir(), ".").CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func oneLineJob(t *testing.T, cluster *clusters.Cluster, code mapreduce.Code) *mapreduce.Job {
	dir := cluster.TempDir(t)
	require.NoError(t, cluster.Files(t).WriteFile(t.Context(), dir.Join("in"), []byte("warp weft warp\n"), fs.CreateOptions{}))
	job := &mapreduce.Job{Input: []string{dir.Join("in").Path}, Output: dir.Join("out").Path, Code: code, Settings: smallContainers()}
	job.Settings["mapreduce.job.maps"], job.Settings["mapreduce.map.maxattempts"] = "1", "1"
	return job
}
