package submitter_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/launch"
	"github.com/bobbin/bobbin/submitter"
)

func (f *fixture) master(settings map[string]string, options ...submitter.Option) yarn.LaunchContext {
	job := f.job()
	job.Code, job.Settings = mapreduce.Streaming{Mapper: "cat"}, settings
	plan, err := f.client(options...).DryRun(f.Context(), job)
	require.NoError(f, err)
	return plan.Submission.Master
}

func TestJobsRunWithTheStockWhitelist(t *testing.T) {
	f := onEmulator(t, map[string]string{"yarn.nodemanager.env-whitelist": launch.StockWhitelist})
	assert.Contains(t, classPath(f.master(nil).Environment), "{{HADOOP_COMMON_HOME}}/share/hadoop/tools/lib/*")
	_, err := f.client().Run(t.Context(), f.job())
	require.NoError(t, err)
}

func TestOlderNodesCanExpandTheCommand(t *testing.T) {
	master := onEmulator(t, nil).master(nil)
	assert.NotContains(t, master.Commands[0], "<ADD_OPENS>")
	assert.Contains(t, master.Environment["JDK_JAVA_OPTIONS"], "--add-opens=java.base/java.lang=ALL-UNNAMED")
}

func TestSiteEntriesComeFirstAndAsWritten(t *testing.T) {
	master := onEmulator(t, nil).master(map[string]string{
		"yarn.application.classpath": " /etc/hadoop,\n $A/* ", "mapreduce.application.classpath": "/vendor/mapreduce/*",
		"yarn.app.mapreduce.am.env": "HADOOP_MAPRED_HOME=$ONLY_ON_THE_NODE/x,LD_LIBRARY_PATH=/lib", "yarn.app.mapreduce.am.env.LIST": "a,b",
	})
	assert.Equal(t, []string{"{{PWD}}", "/etc/hadoop", "$A/*", "/vendor/mapreduce/*"}, classPath(master.Environment)[:4])
	assert.Contains(t, classPath(master.Environment), "/vendor/tools/lib/*")
	assert.Equal(t, "{{ONLY_ON_THE_NODE}}/x", master.Environment["HADOOP_MAPRED_HOME"])
	assert.Equal(t, "{{PWD}}<CPS>{{HADOOP_COMMON_HOME}}/lib/native<CPS>/lib", master.Environment["LD_LIBRARY_PATH"])
	assert.Equal(t, "a,b", master.Environment["LIST"])
}

func TestAFrameworkArchiveReplacesTheNodesHadoop(t *testing.T) {
	f := onEmulator(t, nil)
	f.write("mr.tgz", "")
	master := f.master(map[string]string{
		"mapreduce.application.framework.path": "/work/mr.tgz#mr", "mapreduce.application.classpath": "$PWD/mr/share/hadoop/mapreduce/*",
	})
	assert.Equal(t, yarn.Archive, master.Resources["mr"].Type)
	assert.Equal(t, []string{
		"{{PWD}}", "$PWD/mr/share/hadoop/mapreduce/*", "$PWD/mr/share/hadoop/tools/lib/*", "job.jar/*", "job.jar/classes/", "job.jar/lib/*", "{{PWD}}/*",
	}, classPath(master.Environment))
}

func TestTheStockWindowsClientFailsUnlessCrossPlatform(t *testing.T) {
	f := onEmulator(t, nil)
	master := f.master(nil, submitter.MimicWindowsClient())
	assert.Regexp(t, `^%JAVA_HOME%/bin/java -Djava.io.tmpdir=%PWD%/tmp .* <ADD_OPENS> `, master.Commands[0])
	assert.Contains(t, master.Environment["CLASSPATH"], `/yarn/lib/*;%HADOOP_MAPRED_HOME%\share\hadoop\mapreduce\*;`)
	assert.Equal(t, "%PWD%", master.Environment["LD_LIBRARY_PATH"])

	client, job := f.client(submitter.MimicWindowsClient()), f.job()
	_, err := client.Run(t.Context(), job)
	assert.ErrorContains(t, err, "fg: no job control")
	assert.Empty(t, f.names(stagingArea))

	job = f.job()
	job.Settings["mapreduce.app-submission.cross-platform"] = "true"
	_, err = client.Run(t.Context(), job)
	assert.NoError(t, err)
}
