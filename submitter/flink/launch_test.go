package flink_test

import (
	"cmp"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter/flink"
)

func (d distribution) plan(t *testing.T, mode flink.Mode, settings ...string) yarn.Submission {
	t.Helper()
	submission, err := d.offline(t, settings).DryRun(t.Context(), mode, d.job)
	require.NoError(t, err)
	return submission
}

func TestEachVersionGetsItsOwnDescriptorsAndOptions(t *testing.T) {
	const old, json = "YarnLocalResourceDescriptor{key=flink-dist-", "{'resourceKey':'flink-dist-"
	for version, want := range map[string]struct{ descriptor, options, libDir, configFile string }{
		"1.14.4": {old, "-Dold -Djm", "", "flink-conf.yaml"},
		"1.16.3": {old, "-Dold -Djm", "./lib", "flink-conf.yaml"},
		"1.18.1": {old, "-Dall -Djm -XX:+IgnoreUnrecognizedVMOptions", "./lib", "flink-conf.yaml"},
		"1.19.0": {json, "-Dsite -Dall -Djm -XX:+IgnoreUnrecognizedVMOptions", "./lib", "config.yaml"},
		"2.2.1":  {json, "-Dsite -Dall -Djm -XX:+IgnoreUnrecognizedVMOptions", "./lib", "config.yaml"},
	} {
		launch := newDistribution(t, version).plan(t, flink.Application, "env.java.opts=-Dold", "env.java.opts.all=-Dall",
			"env.java.default-opts.all=-Dsite", "env.java.opts.jobmanager=-Djm").Master
		assert.True(t, strings.HasPrefix(launch.Environment["_FLINK_DIST_JAR"], want.descriptor), version)
		assert.Contains(t, launch.Commands[0], "268435456 "+want.options+" -Dlog.file", version)
		assert.Equal(t, want.libDir, launch.Environment["FLINK_LIB_DIR"], version)
		assert.Contains(t, launch.Resources, want.configFile, version)
	}
}

func TestVersionOfARenamedJarComesFromItsManifest(t *testing.T) {
	d := newDistribution(t, "1.14.4")
	require.NoError(t, os.Rename(d.path("lib/flink-dist-1.14.4.jar"), d.path("lib/flink-dist.jar")))
	assert.Contains(t, d.plan(t, flink.Session).Master.Environment["_FLINK_DIST_JAR"], "{key=flink-dist.jar")
}

func TestClassPath(t *testing.T) {
	d := newDistribution(t, "1.20.3")
	const own = "flink-dist-1.20.3.jar:config.yaml:"
	for placement, want := range map[string]string{
		"order": ":job.jar:lib/table.jar:" + own, "FIRST": "job.jar::lib/table.jar:" + own,
		"LAST": ":lib/table.jar:" + own + "job.jar:", "DISABLED": ":lib/table.jar:" + own,
	} {
		assert.Equal(t, want, d.plan(t, flink.Application, "yarn.classpath.include-user-jar="+placement).Master.Environment["_FLINK_CLASSPATH"])
	}
	assert.Equal(t, ":job.jar:lib/table.jar:flink-dist-1.20.3.jar:job.graph:config.yaml:", d.plan(t, flink.PerJob).Master.Environment["_FLINK_CLASSPATH"])

	write(t, d.path("extra/a.txt"), "a")
	write(t, d.path("extra/b.jar"), "b")
	write(t, d.path("usrlib/u.jar"), "u")
	launch := d.plan(t, flink.Session, "yarn.ship-files="+d.path("extra"), "yarn.ship-archives="+write(t, d.path("env.zip"), "z"),
		"flink.yarn.application.classpath=/a/*, /b").Master
	assert.Equal(t, ":extra:extra/b.jar:lib/table.jar:usrlib/u.jar:"+own+":/a/*:/b", launch.Environment["CLASSPATH"])
	assert.Equal(t, yarn.Archive, launch.Resources["env.zip"].Type)
}

func TestMimickedWindowsClientChangesOnlyTheClassPaths(t *testing.T) {
	d := newDistribution(t, "1.20.3")
	right := d.plan(t, flink.Application)
	wrong, err := d.offline(t, nil, flink.MimicWindowsClient()).DryRun(t.Context(), flink.Application, d.job)
	require.NoError(t, err)

	const flinks = ";job.jar;lib/table.jar;flink-dist-1.20.3.jar;config.yaml;"
	assert.Equal(t, flinks, wrong.Master.Environment["_FLINK_CLASSPATH"])
	assert.Contains(t, wrong.Master.Environment["CLASSPATH"], flinks+";%HADOOP_CONF_DIR%;%HADOOP_COMMON_HOME%/share/hadoop/common/*;")
	for _, name := range []string{"CLASSPATH", "_FLINK_CLASSPATH"} {
		wrong.Master.Environment[name] = right.Master.Environment[name]
	}
	assert.Equal(t, right, wrong)
}

func TestKeysReachTheSubmission(t *testing.T) {
	s := newDistribution(t, "1.20.3").plan(t, flink.Session, "yarn.application.name=n", "yarn.application.queue=q", "yarn.tags=b, a,,b",
		"yarn.application.priority=3", "yarn.appmaster.vcores=2", "high-availability.type=zookeeper", "yarn.view.acls=bob")
	assert.Equal(t, map[yarn.Access]string{yarn.ViewApp: "bob"}, s.Master.ACLs)
	s.Master = yarn.LaunchContext{}
	assert.Equal(t, yarn.Submission{
		Name: "n", Type: "Apache Flink", Queue: "q", Priority: 3, Tags: []string{"a", "b"}, Resource: yarn.Resource{MemoryMB: 1600, VCores: 2},
		MaxAttempts: 2, KeepContainers: true, FailuresValidity: 10 * time.Second,
	}, s)
}

func TestBadInputIsRefusedByName(t *testing.T) {
	type change = func(*testing.T, *distribution)
	for want, c := range map[string]struct {
		version, setting, user string
		mode                   flink.Mode
		change                 change
	}{
		"there is no flink-dist jar in": {change: func(t *testing.T, d *distribution) {
			require.NoError(t, os.RemoveAll(d.path("lib/flink-dist-1.20.3.jar")))
		}},
		"more than one flink-dist jar":      {change: func(t *testing.T, d *distribution) { write(t, d.path("lib/flink-dist-1.19.0.jar"), "") }},
		"absent.jar":                        {change: func(_ *testing.T, d *distribution) { d.job.Jar = d.path("absent.jar") }},
		"job.jar is not a jar":              {change: func(t *testing.T, d *distribution) { write(t, d.job.Jar, "text") }},
		"Neither a 'Main-Class'":            {change: func(t *testing.T, d *distribution) { write(t, d.job.Jar, jarOf(t, "")) }},
		"PyFlink":                           {change: func(_ *testing.T, d *distribution) { d.job.Jar = "job.py" }},
		`"lib/$(x).jar" holds one of`:       {change: func(t *testing.T, d *distribution) { write(t, d.path("lib/$(x).jar"), "") }},
		"would be shipped as config.yaml":   {setting: "yarn.ship-files=HOME/conf/config.yaml"},
		"an argument of the job holds a #":  {version: "1.14.4", change: func(_ *testing.T, d *distribution) { d.job.Args = []string{"tag#1"} }},
		"Flink 1.14 has no claim mode":      {version: "1.14.4", change: func(_ *testing.T, d *distribution) { d.job.ClaimMode = "claim" }},
		"set yarn.staging-directory":        {version: "1.18.1", user: "Ann Lee"},
		"bobbin submits 1.14 to 2.2":        {version: "1.13.6"},
		"Flink 2.2 has no per-job mode":     {version: "2.2.1", mode: flink.PerJob},
		"yarn.ship-files: ":                 {setting: "yarn.ship-files=HOME/absent"},
		"non-archive files":                 {setting: "yarn.ship-archives=HOME/conf"},
		"is on this machine":                {setting: "yarn.provided.lib.dirs=file:///flink/lib"},
		"must be one of ORDER":              {setting: "yarn.classpath.include-user-jar=middle"},
		"taskmanager.numberOfTaskSlots is":  {setting: "taskmanager.numberOfTaskSlots=two"},
		"jobmanager.memory.heap.size=2g":    {setting: "jobmanager.memory.heap.size=2g"},
		"taskmanager.memory.process.size=5": {setting: "taskmanager.memory.process.size=512m"},
	} {
		t.Run(want, func(t *testing.T) {
			d := newDistribution(t, cmp.Or(c.version, "1.20.3"))
			if c.change != nil {
				c.change(t, &d)
			}
			client := d.offline(t, []string{cmp.Or(strings.ReplaceAll(c.setting, "HOME", d.home), "a=b")}, flink.WithUser(cmp.Or(c.user, "ann")))
			_, err := client.DryRun(t.Context(), cmp.Or(c.mode, flink.Application), d.job)
			assert.ErrorContains(t, err, want)
		})
	}
}

func TestModesThatRunMainSayThatJavaIsMissing(t *testing.T) {
	t.Setenv("JAVA_HOME", t.TempDir())
	d := newDistribution(t, "1.20.3")
	_, err := d.offline(t, nil).RunPerJob(t.Context(), d.job, flink.Output{})
	assert.ErrorContains(t, err, "per-job mode runs the job's main on this machine, and needs Java")
	assert.ErrorContains(t, d.offline(t, nil).Info(t.Context(), d.job, flink.Output{}), "needs Java")
}
