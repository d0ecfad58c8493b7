//go:build unix

package mapreduce

import (
	"bytes"
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter"
)

// handMade is a map-only job that is staged without the submitter, so that it can be staged wrongly.
type handMade struct {
	settings  map[string]string
	elsewhere bool // not in the folder that the master computes

	status      yarn.FinalStatus
	diagnostics string // of the application
	task        string // of the first attempt
	leftStaged  bool
}

const withStreaming = "{{HADOOP_COMMON_HOME}}/share/hadoop/mapreduce/*,{{HADOOP_COMMON_HOME}}/share/hadoop/tools/lib/*"

// handMadeJobs end alike on the built-in master and on MRAppMaster.
func handMadeJobs() map[string]handMade {
	return map[string]handMade{
		"without the key for clean-up": {settings: map[string]string{"mapreduce.job.dir": ""}, status: yarn.FinalSucceeded, leftStaged: true},
		"staged elsewhere":             {elsewhere: true, status: yarn.FinalFailed, diagnostics: "(?s)Job init failed.*FileNotFoundException: File does not exist: .*job.splitmetainfo"},
		"map above the maximum": {
			settings: map[string]string{"mapreduce.map.memory.mb": "99999"}, status: yarn.FinalKilled,
			diagnostics: "The required MAP capability is more than the supported max container capability in the cluster. Killing the Job. mapResourceRequest: <memory:99999, vCores:1>",
		},
		"no streaming classes for tasks": {
			settings: map[string]string{"mapreduce.application.classpath": ""}, status: yarn.FinalFailed,
			diagnostics: "Job failed as tasks failed. failedMaps:1", task: "Class org.apache.hadoop.streaming.PipeMapRunner not found",
		},
		"no MapReduce for tasks": {
			settings: map[string]string{"mapreduce.application.classpath": "/nowhere/*"}, status: yarn.FinalFailed,
			diagnostics: "Job failed as tasks failed. failedMaps:1", task: "Could not find or load main class org.apache.hadoop.mapred.YarnChild",
		},
		"uber, on the master's class path": {
			settings: map[string]string{"mapreduce.application.classpath": "/nowhere/*", "mapreduce.job.ubertask.enable": "true"}, status: yarn.FinalSucceeded,
		},
	}
}

func (h handMade) check(t *testing.T, site *conf.Conf, dir fs.Path) {
	ctx := t.Context()
	files, err := fs.New(site)
	require.NoError(t, err)
	defer files.Close()
	rm, err := yarn.NewClient(site)
	require.NoError(t, err)
	defer rm.Close()
	id, _, err := rm.NewApplication(ctx)
	require.NoError(t, err)

	staged, jobXML := h.stage(t, site, files, dir, submitter.JobID(id))
	host, port, _ := net.SplitHostPort(jobXML.Path.Authority)
	url := yarn.URL{Scheme: "hdfs", Host: host, Path: jobXML.Path.Path}
	url.Port, _ = strconv.Atoi(port)
	_, err = rm.Submit(ctx, yarn.Submission{ID: id, Type: "MAPREDUCE", MaxAttempts: 1, Resource: yarn.Resource{MemoryMB: 1024, VCores: 1}, Master: yarn.LaunchContext{
		Commands:    []string{"$JAVA_HOME/bin/java -Xmx500m -XX:TieredStopAtLevel=1 <ADD_OPENS> org.apache.hadoop.mapreduce.v2.app.MRAppMaster 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"},
		Environment: map[string]string{"CLASSPATH": masterClassPath()},
		Resources:   map[string]yarn.LocalResource{"job.xml": {URL: url, Size: jobXML.Length, Timestamp: jobXML.ModTime.UnixMilli(), Type: yarn.File, Visibility: yarn.Application}},
	}})
	require.NoError(t, err)
	report, err := rm.Await(ctx, id, func(yarn.ApplicationReport) bool { return false })
	require.NoError(t, err)

	assert.Equal(t, yarn.StateFinished, report.State)
	assert.Equal(t, h.status, report.FinalStatus, report.Diagnostics)
	assert.Regexp(t, h.diagnostics, report.Diagnostics)
	done, _ := files.Exists(ctx, dir.Join("out", "_SUCCESS"))
	assert.Equal(t, h.status == yarn.FinalSucceeded, done)
	// MRAppMaster cleans up some seconds after it has unregistered, and tells nobody.
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		left, _ := files.Exists(ctx, staged)
		assert.Equal(t, h.leftStaged, left)
	}, time.Minute, 100*time.Millisecond)
	if h.task != "" {
		assert.ErrorContains(t, awaitJob(t, site, submitter.JobID(id)), h.task)
	}
}

func awaitJob(t *testing.T, site *conf.Conf, id mapreduce.JobID) error {
	client, err := submitter.New(site)
	require.NoError(t, err)
	defer client.Close()
	handle, err := client.Job(id)
	require.NoError(t, err)
	_, err = handle.Wait(t.Context())
	return err
}

func masterClassPath() string {
	path := "$PWD:$HADOOP_CONF_DIR"
	for _, folder := range []string{"common", "common/lib", "hdfs", "yarn", "mapreduce", "tools/lib"} {
		path += ":$HADOOP_COMMON_HOME/share/hadoop/" + folder + "/*"
	}
	return path
}

func (h handMade) stage(t *testing.T, site *conf.Conf, files *fs.Client, dir fs.Path, id mapreduce.JobID) (staged fs.Path, jobXML fs.Status) {
	write := func(path fs.Path, data []byte) {
		require.NoError(t, files.WriteFile(t.Context(), path, data, fs.CreateOptions{}))
	}
	write(dir.Join("in"), []byte("warp\n"))
	if staged = dir.Join(files.User(), ".staging", id.String()); h.elsewhere {
		staged = staged.Parent().Join("elsewhere")
	}
	job, err := (&mapreduce.Job{Input: []string{dir.Join("in").Path}, Output: dir.Join("out").Path, MapOnly: true, Code: mapreduce.Streaming{Mapper: "cat"}, Settings: map[string]string{
		"yarn.app.mapreduce.am.staging-dir": dir.Path, "mapreduce.job.dir": staged.Path, "mapreduce.application.classpath": withStreaming,
		"mapreduce.jobhistory.intermediate-done-dir": site.Get("mapreduce.jobhistory.intermediate-done-dir"),
		"mapreduce.job.maps":                         "1", "mapreduce.map.maxattempts": "1", "mapred.child.java.opts": "-Xmx400m -XX:TieredStopAtLevel=1",
		"mapreduce.job.user.name": files.User(),
	}}).Conf(site, files)
	require.NoError(t, err)
	for key, value := range h.settings {
		job.Set(key, value)
	}
	splits, err := mapreduce.Splits(t.Context(), files, job)
	require.NoError(t, err)
	data, meta := mapreduce.EncodeSplits(splits)
	var xml bytes.Buffer
	require.NoError(t, job.WriteXML(&xml))
	write(staged.Join(mapreduce.SplitFile), data)
	write(staged.Join(mapreduce.SplitMetaFile), meta)
	write(staged.Join(mapreduce.ConfFile), xml.Bytes())
	jobXML, err = files.Stat(t.Context(), staged.Join(mapreduce.ConfFile))
	require.NoError(t, err)
	return staged, jobXML
}

func TestHandMadeJobsOnTheBuiltInMaster(t *testing.T) {
	for name, job := range handMadeJobs() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job.check(t, emulator.StartT(t, emulator.Config{}).Conf(), fs.Path{Path: "/work"})
		})
	}
}
