package scheduler

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// cluster is a scheduler with a clock that only the test moves.
type cluster struct {
	*Scheduler
	t   require.TestingT
	now time.Time
}

func (c *cluster) Now() time.Time            { return c.now }
func (*cluster) Groups(user string) []string { return []string{user + "s"} }
func (*cluster) WebURL() string              { return "http://rm" }

func (*cluster) NodeAddresses(node int) (id, web string) {
	return fmt.Sprintf("host%d:1", node), fmt.Sprintf("host%d:2", node)
}

// site reads settings, of which those that start with a dot are the Capacity Scheduler's.
func site(settings ...string) *conf.Conf {
	keys := map[string]string{}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		if short, ok := strings.CutPrefix(key, "."); ok {
			key = queuePrefix + short
		}
		keys[key] = value
	}
	return conf.FromMap(keys)
}

// newCluster has nodes of 8 GB.
func newCluster(t require.TestingT, nodes int, settings ...string) *cluster {
	c := &cluster{t: t, now: time.UnixMilli(1e12)}
	var err error
	c.Scheduler, err = New(site(settings...), "yarn", c.now, c)
	require.NoError(t, err)
	for range nodes {
		c.AddNode(yarn.Resource{MemoryMB: 8192, VCores: 8})
	}
	return c
}

func megabytes(n int64) yarn.Resource { return yarn.Resource{MemoryMB: n, VCores: 1} }

func (c *cluster) request(changes ...func(*Request)) Request {
	request := Request{
		Submission: yarn.Submission{ID: c.NewApplication(), Queue: "default"}, User: "ann",
		MasterAsks: []Ask{{Location: Anywhere, Size: megabytes(1024)}},
	}
	for _, change := range changes {
		change(&request)
	}
	return request
}

func (c *cluster) submit(changes ...func(*Request)) yarn.ApplicationID {
	request := c.request(changes...)
	require.NoError(c.t, c.Submit(request))
	return request.ID
}

func in(queue string) func(*Request) { return func(r *Request) { r.Queue = queue } }
func by(user string) func(*Request)  { return func(r *Request) { r.User = user } }

func (c *cluster) show(id yarn.ApplicationID) yarn.ApplicationReport {
	report, err := c.Report("yarn", id)
	require.NoError(c.t, err)
	return report
}

func (c *cluster) masterOf(id yarn.ApplicationID) yarn.ContainerID {
	return yarn.ContainerID{Attempt: c.show(id).Attempt, Number: 1}
}

func (c *cluster) register(id yarn.ApplicationID) Welcome {
	welcome, err := c.Register(c.show(id).Attempt, Registration{})
	require.NoError(c.t, err)
	return welcome
}

func (c *cluster) run(changes ...func(*Request)) yarn.ApplicationID {
	id := c.submit(changes...)
	c.register(id)
	return id
}

func (c *cluster) beat(id yarn.ApplicationID, beat Heartbeat) Allocation {
	at := c.applications[id].current()
	beat.ResponseID = at.lastAnswer.ResponseID
	answer, err := c.Allocate(at.id, beat)
	require.NoError(c.t, err)
	return answer
}

func (c *cluster) ask(id yarn.ApplicationID, count int, memoryMB int64) []Container {
	return c.beat(id, Heartbeat{Asks: []Ask{{Location: Anywhere, Size: megabytes(memoryMB), Count: count}}}).Granted
}

func (c *cluster) pass(d time.Duration) {
	if c.now = c.now.Add(d); !c.Wake().IsZero() && !c.Wake().After(c.now) {
		c.Expire()
	}
}

func TestLifeOfAnApplication(t *testing.T) {
	c := newCluster(t, 2)
	id := c.submit()
	master := c.Effects()[0].(StartMaster).Container
	assert.Equal(t, yarn.StateAccepted, c.show(id).State)

	c.register(id)
	tasks := c.ask(id, 2, 1500)
	require.Len(t, tasks, 2, "in the same answer")
	assert.Equal(t, []int{0, 1, 0}, []int{master.Node, tasks[0].Node, tasks[1].Node})
	assert.Equal(t, yarn.Resource{MemoryMB: 1024 + 2*2048, VCores: 3}, c.show(id).Usage.Used)

	c.pass(10 * time.Second)
	c.ContainerEnded(tasks[0].ID, 3, "why")
	assert.Equal(t, []Completion{{tasks[0].ID, megabytes(2048), 3, "why"}}, c.beat(id, Heartbeat{}).Ended)

	require.NoError(t, c.Finish(master.ID.Attempt, yarn.FinalSucceeded, "", "history"))
	assert.Equal(t, yarn.StateFinished, c.show(id).State)
	assert.Empty(t, c.Effects(), "containers stay until the master has gone")

	c.ContainerEnded(master.ID, 0, "")
	assert.Equal(t, []Effect{killedByResourceManager(tasks[1].ID, 0), ApplicationEnded{id, []int{0, 1}}}, c.Effects())
	report := c.show(id)
	assert.Equal(t, yarn.FinalSucceeded, report.FinalStatus)
	assert.EqualValues(t, 10*(1024+2*2048), report.Usage.MemorySeconds)

	c.LogsAggregated(id, 0, true)
	assert.Equal(t, yarn.LogsDisabled, c.show(id).LogStatus)
}

func TestAttempts(t *testing.T) {
	c := newCluster(t, 2)
	id := c.run(func(r *Request) { r.KeepContainers, r.FailuresValidity = true, time.Minute })
	task := c.ask(id, 1, 1024)[0]
	c.ContainerStarted(task.ID)

	require.NoError(t, c.SetNodeState(0, yarn.NodeLost, ""))
	assert.Equal(t, []Container{task}, c.register(id).Inherited)
	c.ContainerEnded(c.masterOf(id), 1, "")
	assert.EqualValues(t, 3, c.show(id).Attempt.Number, "a lost node is no failure")

	c.pass(2 * time.Minute)
	c.ContainerEnded(c.masterOf(id), 1, "")
	assert.EqualValues(t, 4, c.show(id).Attempt.Number, "nor is an old one")

	c.ContainerEnded(c.masterOf(id), 5, "last words\n")
	assert.Regexp(t, `(?s)failed 2 times in previous 60000 milliseconds due to AM Container for \S+4 exited with  exitCode: 5.*last words.*Failing the application.$`, c.show(id).Diagnostics)
	assert.Empty(t, c.containers)
}

func TestExpiry(t *testing.T) {
	c := newCluster(t, 1, ".maximum-am-resource-percent=1", ".root.maximum-application-lifetime=3600")
	silent, beating, inProcess := c.run(), c.run(), c.submit()
	_, err := c.Register(c.show(inProcess).Attempt, Registration{InProcess: true})
	require.NoError(t, err)
	unused := c.ask(beating, 1, 1024)[0]

	c.pass(8 * time.Minute)
	c.beat(beating, Heartbeat{})
	c.pass(8 * time.Minute)
	assert.Equal(t, []Completion{{unused.ID, unused.Size, yarn.ExitAborted, "Container expired since it was unused"}}, c.beat(beating, Heartbeat{}).Ended)
	attempts, err := c.Attempts("ann", silent)
	require.NoError(t, err)
	assert.Contains(t, attempts[0].Diagnostics, "timed out")
	assert.Equal(t, yarn.StateRunning, c.show(inProcess).State)

	c.pass(time.Hour)
	assert.Contains(t, c.show(inProcess).Diagnostics, "exceeded the lifetime period")
}

func TestNodesComeAndGo(t *testing.T) {
	c := newCluster(t, 2)
	id := c.run()
	task := c.ask(id, 1, 1024)[0]
	require.NoError(t, c.SetNodeState(task.Node, yarn.NodeUnhealthy, "bad disk"))
	answer := c.beat(id, Heartbeat{})
	assert.Equal(t, yarn.ExitAborted, answer.Ended[0].ExitStatus)
	assert.Equal(t, "bad disk", answer.ChangedNodes[0].Health)

	require.NoError(t, c.SetNodeState(0, yarn.NodeLost, ""))
	assert.Equal(t, yarn.ClusterMetrics{NodeManagers: 1, Unhealthy: 1, Lost: 1}, c.Metrics())
	assert.Contains(t, c.show(id).Diagnostics, "cluster resource is empty")

	require.NoError(t, c.SetNodeState(1, yarn.NodeRunning, ""))
	assert.Contains(t, c.show(id).Diagnostics, "AM container is launched")
	assert.ErrorContains(t, c.SetNodeState(2, yarn.NodeLost, ""), "no node 2")
}

func TestLocality(t *testing.T) {
	c := newCluster(t, 3)
	id := c.run()
	size := megabytes(4096)
	onHost2 := []Ask{{Location: Anywhere, Size: size, Count: 3, Strict: true}, {Location: Rack, Size: size, Count: 3, Strict: true}, {Location: "host2", Size: size, Count: 3}}
	nodesOf := func(beat Heartbeat) (nodes []int) {
		for _, granted := range c.beat(id, beat).Granted {
			nodes = append(nodes, granted.Node)
		}
		return nodes
	}
	assert.Equal(t, []int{2, 2}, nodesOf(Heartbeat{Asks: onHost2}))
	assert.Equal(t, []int{0}, nodesOf(Heartbeat{Blacklist: []string{"host1"}, Asks: []Ask{{Location: Anywhere, Size: size, Count: 2}}}))
	assert.Equal(t, []int{1}, nodesOf(Heartbeat{Unblacklist: []string{"host1"}}))
}

func TestOnlyTheLatestEndedApplicationsAreKept(t *testing.T) {
	c := newCluster(t, 1, "yarn.resourcemanager.max-completed-applications=2")
	live, first := c.submit(), c.submit(in("nowhere"))
	c.submit(in("nowhere"))
	c.submit(in("nowhere"))
	assert.Contains(t, c.Effects(), ApplicationForgotten{ID: first})
	assert.Len(t, c.Applications("ann", Filter{}), 3)

	c.Forget()
	assert.Empty(t, c.Applications("ann", Filter{}))
	assert.Greater(t, c.NewApplication().ClusterTimestamp, live.ClusterTimestamp)
}

func TestAfterRecoveryAMasterRegistersAgain(t *testing.T) {
	c := newCluster(t, 1)
	id := c.run()
	c.Recover()
	_, err := c.Allocate(c.show(id).Attempt, Heartbeat{})
	assert.True(t, masterNotRegistered.Matches(err))
	c.register(id)
	assert.Len(t, c.ask(id, 1, 1024), 1)
}

func BenchmarkLongQueue(b *testing.B) {
	for _, length := range []int{1000, 10000} {
		b.Run(fmt.Sprint(length), func(b *testing.B) {
			for b.Loop() {
				c := newCluster(b, 1)
				ids := make([]yarn.ApplicationID, length)
				for i := range ids {
					ids[i] = c.submit(by(fmt.Sprint("user", i%64)), func(r *Request) { r.MaxAttempts = 1 })
				}
				for _, id := range ids {
					c.ContainerEnded(c.masterOf(id), 1, "")
					c.Effects()
				}
			}
		})
	}
}
