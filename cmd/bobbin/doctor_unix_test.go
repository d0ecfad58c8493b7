//go:build unix

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// patient is a user with a cluster, site files and a streaming job.
type patient struct {
	*testing.T
	cluster       *emulator.Cluster
	site          *conf.Conf
	dir, user     string
	nameservice   string
	options, rest []string // of `bobbin streaming`: the generic ones, and those that follow
	fault         *emulator.Injected
}

func newPatient(t *testing.T, settings map[string]string) *patient {
	p := &patient{T: t}
	p.setUp(settings)
	return p
}

func (p *patient) setUp(settings map[string]string) {
	p.dir, p.rest = p.TempDir(), []string{"-mapper", "cat"}
	p.write("hdfs/in.txt", "a\n")
	p.start(settings)
}

func (p *patient) start(settings map[string]string) {
	p.cluster = emulator.StartT(p, emulator.Config{Settings: settings, Nameservice: p.nameservice, Load: filepath.Join(p.dir, "hdfs")})
	p.site = p.cluster.Conf()
	files, err := fs.New(p.site, fs.WithUser(conf.OSUser()))
	require.NoError(p, err)
	defer files.Close()
	require.NoError(p, files.Mkdirs(p.Context(), fs.Path{Path: "/tmp"}, 0))
	require.NoError(p, files.SetPermission(p.Context(), fs.Path{Path: "/tmp"}, fs.Sticky|0o777))
}

func (p *patient) write(name, text string) {
	path := filepath.Join(p.dir, name)
	require.NoError(p, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(p, os.WriteFile(path, []byte(text), 0o755))
}

func (p *patient) run(user, stdin string, words ...string) (stdout, stderr string, err error) {
	siteDir := filepath.Join(p.dir, "site")
	require.NoError(p, p.site.WriteDir(siteDir))
	var out, errOut strings.Builder
	cmd := exec.CommandContext(p.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env = p.dir, append(os.Environ(), "HADOOP_CONF_DIR="+siteDir, "HADOOP_USER_NAME="+user)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errOut
	err = cmd.Run()
	return out.String(), errOut.String(), err
}

// admin runs a shell command as the cluster's superuser.
func (p *patient) admin(line string) {
	_, stderr, err := p.run("", "", "sh", "-c", line)
	require.NoError(p, err, "%s: %s", line, stderr)
}

func (p *patient) submit(more ...string) (log string, err error) {
	_, log, err = p.run(p.user, "", slices.Concat([]string{"bobbin", "streaming"}, p.options, []string{"-input", "/in.txt", "-output", "/tmp/out"}, p.rest, more)...)
	return log, err
}

// ask returns the doctor's first finding, which must be an error of the family.
func (p *patient) ask(family doctor.Family, stdin string, args ...string) doctor.Finding {
	stdout, stderr, err := p.run(p.user, stdin, append([]string{"bobbin", "doctor", "--json"}, args...)...)
	var answer struct{ Findings doctor.Findings }
	require.NoError(p, json.Unmarshal([]byte(stdout), &answer), stderr)
	require.NotEmpty(p, answer.Findings, "doctor %v on %s", args, stdin)
	require.Equal(p, family, answer.Findings[0].ID, "doctor %v: %s", args, answer.Findings)
	require.EqualError(p, err, "exit status 1", "%s", answer.Findings)
	return answer.Findings[0]
}

// apply pastes a cure: its settings where it says, and its commands.
func (p *patient) apply(cure doctor.Finding) {
	require.NotEmpty(p, len(cure.Settings)+len(cure.Commands), "%s", cure)
	for _, setting := range cure.Settings {
		if setting.OnCluster {
			p.start(map[string]string{setting.Key: setting.Value})
		} else {
			p.options = append(p.options, "-D", setting.Key+"="+setting.Value)
		}
	}
	for _, line := range cure.Commands {
		if !strings.HasPrefix(line, "bobbin yarn") && line != "bobbin doctor" { // those only look
			p.admin(line)
		}
	}
}

func (p *patient) lastApplication() yarn.ApplicationID {
	submissions := p.cluster.Submissions()
	require.NotEmpty(p, submissions)
	return submissions[len(submissions)-1].ID
}

// The places where the doctor can see a failure, apart from the client's output.
const (
	inCluster = 1 << iota
	inApplication
	neverEnds // the job is submitted in the background
)

func TestProvokeNameCure(t *testing.T) {
	setting := func(key, value string) func(*patient) { return func(p *patient) { p.site.Set(key, value) } }
	condition := func(c emulator.Condition) func(*patient) {
		return func(p *patient) { p.fault = p.cluster.Inject(emulator.Fault{Condition: c}) }
	}
	endCondition := func(p *patient) { p.fault.Remove() }
	restoreSite := func(p *patient) { p.site = p.cluster.Conf() }
	for name, c := range map[string]struct {
		family  doctor.Family
		cluster map[string]string
		provoke func(*patient)
		shows   int
		// cure does by hand what a finding can only say in words. Otherwise the last finding's cure is pasted.
		cure func(*patient)
	}{
		"no core-site.xml": {family: doctor.ConfigNotLoaded, shows: inCluster, cure: restoreSite, provoke: func(p *patient) { p.site.Unset("fs.defaultFS") }},
		"no scheduler address": {family: doctor.ConfigNotLoaded, shows: inCluster | inApplication, cure: restoreSite, provoke: func(p *patient) {
			p.site.Unset("yarn.resourcemanager.scheduler.address")
			p.site.Unset("yarn.resourcemanager.hostname")
		}},
		"no DataNode":          {family: doctor.DataNodeUnreachable, provoke: condition(emulator.NoDataNode), shows: inCluster, cure: endCondition},
		"full DataNode":        {family: doctor.DataNodeUnreachable, provoke: condition(emulator.DiskFull), shows: inCluster, cure: endCondition},
		"unreachable DataNode": {family: doctor.DataNodeUnreachable, provoke: condition(emulator.DataNodeUnreachable), shows: inCluster, cure: endCondition},
		"web port": {family: doctor.WrongEndpoint, shows: inCluster, cure: restoreSite, provoke: func(p *patient) {
			p.site.Set("fs.defaultFS", "hdfs://"+p.site.Get("dfs.namenode.http-address"))
		}},
		"scheduler's port": {family: doctor.WrongEndpoint, shows: inCluster, cure: restoreSite, provoke: func(p *patient) {
			p.site.Set("yarn.resourcemanager.address", p.site.Get("yarn.resourcemanager.scheduler.address"))
		}},
		"Windows client": {family: doctor.WindowsSyntax, shows: inApplication, provoke: func(p *patient) { p.rest = append(p.rest, "--mimic-client", "windows") }},
		"unhealthy node": {family: doctor.StuckAccepted, provoke: condition(emulator.NodeUnhealthy), shows: inCluster | inApplication | neverEnds, cure: endCondition},
		"script with CRLF": {family: doctor.StreamingCommandFailed, shows: inApplication, cure: func(p *patient) { p.write("map.sh", "#!/bin/sh\ncat\n") }, provoke: func(p *patient) {
			p.write("map.sh", "#!/bin/sh\r\ncat\r\n")
			p.options, p.rest = []string{"-files", "map.sh"}, []string{"-mapper", "map.sh"}
		}},
		"no home": {family: doctor.StagingDenied, shows: inCluster, provoke: func(p *patient) {
			p.admin("bobbin fs -mkdir -p /user")
			p.user = "ann"
			p.site.Set("yarn.app.mapreduce.am.staging-dir", "/user")
		}},
		"another user's staging": {family: doctor.StagingDenied, shows: inCluster, provoke: func(p *patient) {
			p.admin("bobbin fs -mkdir -p /tmp/hadoop-yarn/staging/ann/.staging")
			p.user = "ann"
		}},
		"no default queue": {family: doctor.QueueRejected, shows: inCluster, cluster: map[string]string{
			"yarn.scheduler.capacity.root.queues": "dev1,dev2", "yarn.scheduler.capacity.root.dev1.capacity": "50", "yarn.scheduler.capacity.root.dev2.capacity": "50",
		}},
		"killed for memory": {family: doctor.ContainerMemoryKill, provoke: condition(emulator.MemoryKill), shows: inApplication, cure: endCondition},
		"master too large":  {family: doctor.RequestAboveLimit, provoke: setting("yarn.app.mapreduce.am.resource.mb", "99999"), shows: inCluster},
		"map too large":     {family: doctor.RequestAboveLimit, provoke: setting("mapreduce.map.memory.mb", "99999"), shows: inCluster | inApplication},
		"no Hadoop for containers": {family: doctor.FrameworkClasspathMissing, shows: inApplication, cluster: map[string]string{"yarn.nodemanager.env-whitelist": "JAVA_HOME,PATH"},
			cure: func(p *patient) { p.start(nil) }},
		"output exists":          {family: doctor.JobPaths, provoke: func(p *patient) { p.admin("bobbin fs -mkdir /tmp/out") }},
		"safe mode":              {family: doctor.SafeMode, provoke: condition(emulator.SafeMode), shows: inCluster, cure: endCondition},
		"the client's JAVA_HOME": {family: doctor.JavaMismatch, provoke: setting("yarn.app.mapreduce.am.env", "JAVA_HOME=/only/on/the/client"), shows: inApplication, cure: restoreSite},
		"vendor's variable":      {family: doctor.UnresolvedVariable, provoke: setting("mapreduce.application.classpath", "/usr/hdp/${hdp.version}/x.jar"), shows: inCluster | inApplication},
		"no shuffle service":     {family: doctor.ShuffleServiceMissing, shows: inApplication, cluster: map[string]string{"yarn.nodemanager.aux-services": ""}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPatient(t, c.cluster)
			if c.provoke != nil {
				c.provoke(p)
			}
			var finding doctor.Finding
			if c.shows&neverEnds != 0 {
				log, err := p.submit("-background")
				require.NoError(t, err, log)
			} else {
				log, err := p.submit()
				require.Error(t, err, log)
				assert.Contains(t, log, "error ["+string(c.family)+"]")
				finding = p.ask(c.family, log, "--log", "-")
			}
			if c.shows&inApplication != 0 {
				finding = p.ask(c.family, "", p.lastApplication().String())
			}
			if c.shows&inCluster != 0 {
				finding = p.ask(c.family, "")
			}

			if c.shows&neverEnds != 0 {
				p.admin("bobbin yarn application -kill " + p.lastApplication().String())
			}
			if c.cure != nil {
				c.cure(p)
			} else {
				p.apply(finding)
			}
			log, err := p.submit()
			require.NoError(t, err, log)
		})
	}
}

func TestResourceThatChangesWhileTheJobWaits(t *testing.T) {
	t.Parallel()
	p := newPatient(t, nil)
	p.options = []string{"-files", p.site.Get("fs.defaultFS") + "/in.txt"}
	noNode := p.cluster.Inject(emulator.Fault{Condition: emulator.NodeUnhealthy})
	log, err := p.submit("-background")
	require.NoError(t, err, log)
	p.admin("echo b | bobbin fs -put -f - /in.txt")
	noNode.Remove()
	rm, err := yarn.NewClient(p.site)
	require.NoError(t, err)
	defer rm.Close()
	_, err = rm.Await(t.Context(), p.lastApplication(), func(yarn.ApplicationReport) bool { return false })
	require.NoError(t, err)

	assert.Contains(t, p.ask(doctor.ResourceChanged, "", p.lastApplication().String()).Cure, "Submit again")
	log, err = p.submit()
	require.NoError(t, err, log)
}

func TestHealthyClusterGetsNoFinding(t *testing.T) {
	p := newPatient(t, nil)
	for _, user := range []string{"", "ann"} {
		stdout, stderr, err := p.run(user, "", "bobbin", "doctor")
		require.NoError(t, err, stderr)
		assert.Equal(t, "No problem found.\n", stdout)
	}
	listing, _, err := p.run("", "", "bobbin", "fs", "-ls", "/tmp")
	require.NoError(t, err)
	assert.Empty(t, listing)
}

func TestHealthyClusterOverHTTPGetsNoFinding(t *testing.T) {
	t.Parallel()
	p := newPatient(t, nil)
	p.site.Set("bobbin.transport", "http")
	for _, key := range []string{"yarn.resourcemanager.address", "mapreduce.jobhistory.address"} {
		p.site.Set(key, p.site.Get("dfs.namenode.http-address")) // an RPC call would fail
	}
	stdout, stderr, err := p.run("ann", "", "bobbin", "doctor")
	require.NoError(t, err, stdout+stderr)
	assert.Equal(t, "No problem found.\n", stdout)

	p.cluster.Inject(emulator.Fault{Condition: emulator.SafeMode})
	p.ask(doctor.SafeMode, "")
}

func TestProvokeNameCureOnAPair(t *testing.T) {
	for name, provoke := range map[string]func(*conf.Conf){
		"a NameNode has no address": func(site *conf.Conf) { site.Unset("dfs.namenode.rpc-address.prod.nn1") },
		"the standby by its address": func(site *conf.Conf) {
			site.Set("fs.defaultFS", "hdfs://"+site.Get("dfs.namenode.rpc-address.prod.nn2"))
		},
		"no ResourceManager ids": func(site *conf.Conf) { site.Unset("yarn.resourcemanager.ha.rm-ids") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := &patient{T: t, nameservice: "prod"}
			p.setUp(nil)
			provoke(p.site)
			log, err := p.submit()
			require.Error(t, err, log)
			assert.Contains(t, log, "error [ha-name]")
			p.ask(doctor.HAName, log, "--log", "-")
			finding := p.ask(doctor.HAName, "")

			if len(finding.Settings) > 0 {
				p.apply(finding)
			} else {
				p.site = p.cluster.Conf() // the cure is to copy the cluster's keys
			}
			log, err = p.submit()
			require.NoError(t, err, log)
		})
	}
}

func TestDoctorActsForTheProxiedUser(t *testing.T) {
	t.Parallel()
	p := newPatient(t, nil)
	p.user = "ann"
	p.site.Set("bobbin.proxy-user", "bo")
	assert.Contains(t, p.ask(doctor.Kerberos, "").String(), "ann is not allowed to impersonate bo")
}
