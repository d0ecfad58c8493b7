//go:build hadoop && full

package yarn

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/proto/yarnpb"
)

// configured starts both clusters with the settings, in which CS. stands for the Capacity Scheduler's prefix.
func configured(t *testing.T, settings ...string) pair {
	keys := map[string]string{}
	for i, setting := range settings {
		settings[i] = strings.Replace(setting, "CS.", "yarn.scheduler.capacity.", 1)
		key, value, _ := strings.Cut(settings[i], "=")
		keys[key] = value
	}
	return pair{clusters.StartReal(t, 22300, settings...), clusters.Emulator(t, emulator.Config{Settings: keys})}
}

func TestAClusterThatIsSetUpOtherwise(t *testing.T) {
	healthScript := filepath.Join(t.TempDir(), "health")
	require.NoError(t, os.WriteFile(healthScript, []byte("#!/bin/sh\n[ ! -e \"$0.ill\" ] || echo ERROR ill\n"), 0o755))
	p := configured(t, "yarn.nodemanager.health-checker.script.path="+healthScript, "yarn.nodemanager.health-checker.interval-ms=1000",
		"yarn.acl.enable=true", "yarn.admin.acl=boss", "yarn.cluster.max-application-priority=5",
		"CS.root.queues=default,team,stopped,closed", "CS.root.acl_submit_applications=boss", "CS.root.acl_administer_queue=boss",
		"CS.root.default.capacity=50", "CS.root.default.user-limit-factor=2", "CS.root.default.acl_submit_applications=*",
		"CS.root.stopped.capacity=0", "CS.root.stopped.state=STOPPED", "CS.root.stopped.acl_submit_applications=*", "CS.root.closed.capacity=0",
		"CS.root.team.capacity=50", "CS.root.team.maximum-capacity=75", "CS.root.team.queues=small,one", "CS.root.team.acl_submit_applications=*",
		"CS.root.team.small.capacity=50", "CS.root.team.small.maximum-am-resource-percent=0.1", "CS.root.team.small.maximum-allocation-mb=2048",
		"CS.root.team.one.capacity=50", "CS.root.team.one.maximum-applications=1", "CS.root.team.one.default-application-priority=2",
		"CS.queue-mappings=u:mapped:small")
	for name, c := range map[string]struct {
		scenario func(*driver)
		phrase   string
	}{
		"parent queue":   {sayOutcome(inQueue("team")), "to non-leaf queue : team"},
		"stopped queue":  {sayOutcome(inQueue("stopped")), "security.AccessControlException: Queue root.stopped is STOPPED"},
		"closed queue":   {sayOutcome(inQueue("closed")), "does not have permission to submit application_ID to queue closed"},
		"queue's limit":  {sayOutcome(inQueue("small"), sized(3000, 1)), "maximum allowed allocation=<memory:2048"},
		"full queue":     {fullQueue, "already has 1 applications"},
		"mapped user":    {func(d *driver) { d.sayReport(d.awaitPhrase(must(d.as("mapped").submit(unmanaged))(d), launched)) }, "mapped root.team.small"},
		"another user":   {anotherUser, "cannot perform operation MODIFY_APP"},
		"masters' share": {second(inQueue("small"), "Queue's AM resource limit exceeded"), "ACCEPTED"},
		"no free memory": {noFreeMemory, "waiting for resources to be assigned for AM"},
		"user's limit":   {userLimit, "granted 3"},
		"queue reports":  {queueReports, "root.team.small RUNNING 0.5"},
	} {
		t.Run(name, func(t *testing.T) { p.alike(t, c.scenario, c.phrase) })
	}
	t.Run("command line", func(t *testing.T) { commandLines(t, p.hadoop) })
	t.Run("command line on the emulator", func(t *testing.T) { commandLines(t, p.emulator) })
	t.Run("no healthy node", func(t *testing.T) {
		require.NoError(t, os.WriteFile(healthScript+".ill", nil, 0o644))
		p.emulator.Emulator.Inject(emulator.Fault{Condition: emulator.NodeUnhealthy})
		p.alike(t, noHealthyNode, "cluster resource is empty")
	})
}

func fullQueue(d *driver) {
	d.sayReport(d.awaitPhrase(must(d.submit(inQueue("one"), unmanaged))(d), launched))
	sayOutcome(inQueue("one"))(d)
}

func anotherUser(d *driver) {
	ctx := d.t.Context()
	id := must(d.submit(unmanaged, func(s *yarnpb.Submission) {
		s.Master.Acls = []*yarnpb.ACLEntry{{Access: yarnpb.Access_ACCESS_VIEW_APP.Enum(), Acl: new("friend")}}
	}))(d)
	d.awaitPhrase(id, launched)
	for _, user := range []string{"stranger", "friend"} {
		other := d.as(user)
		other.sayReport(must(other.rm.Report(ctx, id))(d))
		attempts, err := other.rm.Attempts(ctx, id)
		other.say(len(attempts), err != nil, other.rm.Kill(ctx, id, ""))
		other.say(other.request("PUT", api+"/apps/"+id.String()+"/state?user.name="+user, asJSON, `{"state":"KILLED"}`).StatusCode)
	}
	d.say(d.as("boss").rm.Kill(ctx, id, ""))
}

// second says what the second of two like applications waits for.
func second(change change, phrase string) func(*driver) {
	return func(d *driver) {
		d.awaitPhrase(must(d.submit(change))(d), launched)
		d.sayReport(d.awaitPhrase(must(d.submit(change))(d), phrase))
	}
}

func noFreeMemory(d *driver) {
	d.awaitPhrase(must(d.submit(sized(8192, 1)))(d), launched)
	r := d.awaitPhrase(must(d.submit(inQueue("small")))(d), "waiting for resources")
	d.say(r.State, regexp.MustCompile(`Application is.*Partition Resource = <.*?>`).FindString(r.Diagnostics))
}

// userLimit shows that a user passes the queue's 2 GB by one container.
func userLimit(d *driver) {
	m := d.startMaster(inQueue("small"))
	must(m.register(""))(d)
	granted, quiet := 0, 0
	last := m.allocateUntil(asking(size(1024, 1), 8), func(r *yarnpb.AllocateResponse) bool {
		granted, quiet = granted+len(r.Allocated), quiet+1
		return granted >= 3 && quiet > 60
	})
	d.say("granted", granted, "headroom", last.Headroom.GetMemoryMb())
}

func queueReports(d *driver) {
	for _, name := range []string{"root", "team", "small", "root.stopped"} {
		q := must(d.rm.Queue(d.t.Context(), name))(d)
		d.say(q.Name, q.Path, q.State, q.Capacity, q.MaximumCapacity, q.Weight, q.NodeLabels, q.Limits, len(q.Children))
	}
	rights := map[string]int{}
	for _, acl := range must(d.rm.QueueACLs(d.t.Context()))(d) {
		rights[acl.Queue] = len(acl.Rights)
	}
	d.say(rights)
}

// commandLines gives the stock command and bobbin's an application each, so that both can change theirs.
func commandLines(t *testing.T, c *clusters.Cluster) {
	d := newDriver(t, c, conf.User())
	ids := func() *strings.Replacer {
		r := d.awaitPhrase(must(d.submit())(d), launched)
		return strings.NewReplacer("APP", r.ID.String(), "ATTEMPT", r.Attempt.String(), "NODE", must(d.rm.Nodes(t.Context()))(d)[0].ID,
			"CONTAINER", yarn.ContainerID{Attempt: r.Attempt, Number: 1}.String())
	}
	stock, own := ids(), ids()
	reading := []string{"applicationattempt -status ATTEMPT", "container -status CONTAINER", "node -status NODE", "queue -list all"}
	changing := []string{"application -appId APP -changeQueue small", "application -kill APP application_1_1"}
	if c.Emulator == nil { // what tries only bobbin's command needs no second cluster
		reading = append(reading, "applicationattempt -list APP", "container -list ATTEMPT", "node -list -all -showDetails", "queue -status default", "cluster -lnl")
		changing = slices.Concat([]string{"application -appId APP -updatePriority 9", "application -appId APP -updateLifetime 900"}, changing,
			[]string{"application -status application_1_1", "application -list -appStates x", "application -kill", "application -bogus"})
	}
	for _, args := range reading {
		assert.NotEmpty(t, d.printsAlike(stock.Replace(args), stock.Replace(args)), args)
	}
	for _, args := range changing {
		d.printsAlike(stock.Replace(args), own.Replace(args))
	}
}

func noHealthyNode(d *driver) {
	ctx := d.t.Context()
	require.Eventually(d.t, func() bool {
		root, err := d.rm.Queue(ctx, "root")
		return err == nil && root.Limits.Guaranteed.MemoryMB == 0
	}, time.Minute, 100*time.Millisecond)
	r := d.awaitPhrase(must(d.submit())(d), "not yet activated")
	waiting, _, _ := strings.Cut(r.Diagnostics, " Details")
	d.say(r.State, waiting, must(d.rm.Metrics(ctx))(d), len(must(d.rm.Nodes(ctx, yarn.NodeRunning))(d)))
}

func TestAMapLargerThanTheMaximumKillsTheJob(t *testing.T) {
	clusters.OnBoth(t, func(t *testing.T, c *clusters.Cluster) {
		outcome := c.Run(t, "hadoop", "jar", clusters.HadoopJar(t, "mapreduce/*-examples-*.jar"), "teragen",
			"-Dmapreduce.map.memory.mb=9000", "1", c.TempDir(t).Join("out").String())
		assert.Equal(t, 1, outcome.Status)
		assert.Regexp(t, `state KILLED.*more than the supported max container capability`, outcome.Stderr)
	})
}
