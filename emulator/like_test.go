package emulator_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

func siteFolder(t *testing.T, settings map[string]string) string {
	dir := t.TempDir()
	require.NoError(t, conf.FromMap(settings).WriteDir(dir))
	return dir
}

func TestLikeKeepsTheShapeAndNoAddress(t *testing.T) {
	t.Parallel()
	dir := siteFolder(t, map[string]string{
		"fs.defaultFS": "hdfs://main", "dfs.nameservices": "main,other", "dfs.ha.namenodes.main": "a",
		"dfs.namenode.rpc-address.main.a":     "nn.prod.invalid:8020",
		"yarn.resourcemanager.hostname":       "rm.prod.invalid",
		"mapreduce.jobhistory.address":        "history.prod.invalid:10020",
		"yarn.timeline-service.enabled":       "true",
		"hadoop.security.authentication":      "kerberos",
		"mapreduce.job.cache.files":           "s3a://bucket.prod.invalid/a",
		"mapreduce.job.db.password":           "prod.invalid",
		"yarn.app.mapreduce.am.staging-dir":   "hdfs://nn.prod.invalid:8020/user",
		"mapreduce.application.classpath":     "/opt/${stack}/share/hadoop/mapreduce/*",
		"stack":                               "hadoop-3",
		"yarn.scheduler.capacity.root.queues": "address", "yarn.scheduler.capacity.root.address.capacity": "100",
		"yarn.scheduler.maximum-allocation-mb": "2048", "yarn.scheduler.maximum-allocation-vcores": "2",
	})
	c := emulator.StartT(t, emulator.Config{Like: dir, Settings: map[string]string{"yarn.scheduler.maximum-allocation-vcores": "3"}})
	site := c.Conf()
	for _, key := range site.Keys() {
		require.NotContains(t, site.Get(key), "prod.invalid", key)
	}
	for key, want := range map[string]string{
		"yarn.app.mapreduce.am.staging-dir": "hdfs://main/user", "mapreduce.application.classpath": "/opt/hadoop-3/share/hadoop/mapreduce/*",
		"bobbin.hadoop-homes": "/opt/hadoop-3", "hadoop.security.authentication": "simple", "yarn.timeline-service.enabled": "false",
		"mapreduce.framework.name": "local",
	} {
		assert.Equal(t, want, site.Get(key), key)
	}
	assert.NotContains(t, site.Get("yarn.nodemanager.env-whitelist"), "HADOOP_MAPRED_HOME", "production has the stock whitelist")

	rm := yarnClient(t, c)
	_, maximum, err := rm.NewApplication(t.Context())
	require.NoError(t, err)
	assert.Equal(t, yarn.Resource{MemoryMB: 2048, VCores: 3}, maximum)
	_, err = submitTo(t, rm, yarn.Submission{Unmanaged: true})
	assert.ErrorContains(t, err, "unknown queue: default")
	_, err = submitTo(t, rm, yarn.Submission{Unmanaged: true, Queue: "address"})
	assert.NoError(t, err)
}

func TestLikeRefusesWhatItCannotBe(t *testing.T) {
	t.Parallel()
	for want, dir := range map[string]string{
		"the cluster to be like":     t.TempDir(),
		"only the CapacityScheduler": siteFolder(t, map[string]string{"yarn.resourcemanager.scheduler.class": "FairScheduler"}),
	} {
		_, err := emulator.Start(t.Context(), emulator.Config{Like: dir})
		assert.ErrorContains(t, err, want)
	}
}
