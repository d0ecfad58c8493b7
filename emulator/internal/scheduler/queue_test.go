package scheduler

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

func halves(more ...string) []string {
	return append([]string{".root.queues=default,b", ".root.default.capacity=50", ".root.b.capacity=50"}, more...)
}

func TestWhatAnApplicationCanGet(t *testing.T) {
	for name, c := range map[string]struct {
		settings []string
		granted  int // of 1 GB and 2 cores, beside the master's
	}{
		"the whole node":           {nil, 7},
		"one past the user's half": {halves(), 4},
		"a user limit factor":      {halves(".root.default.user-limit-factor=2"), 7},
		"a maximum capacity":       {halves(".root.default.user-limit-factor=-1", ".root.default.maximum-capacity=75"), 5},
		"weights":                  {halves(".root.default.capacity=1w", ".root.b.capacity=3w"), 2},
		"amounts":                  {halves(".root.default.capacity=[memory=3Gi,vcores=3]", ".root.b.capacity=[memory=1024]"), 3},
		"cores that count":         {[]string{".resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"}, 3},
	} {
		cluster := newCluster(t, 1, c.settings...)
		ask := Ask{Location: Anywhere, Size: yarn.Resource{MemoryMB: 1024, VCores: 2}, Count: 20}
		assert.Len(t, cluster.beat(cluster.run(), Heartbeat{Asks: []Ask{ask}}).Granted, c.granted, name)
	}
}

func TestFreedRoomGoesToTheEmptierQueue(t *testing.T) {
	c := newCluster(t, 1, halves(".user-limit-factor=2")...)
	greedy, late := c.run(), c.run(in("b"))
	held := c.ask(greedy, 20, 1024)
	assert.Empty(t, c.ask(late, 2, 1024))
	c.ContainerEnded(held[0].ID, 0, "")
	assert.Len(t, c.beat(late, Heartbeat{}).Granted, 1)
}

func TestMastersWaitTheirTurn(t *testing.T) {
	c := newCluster(t, 1, "yarn.cluster.max-application-priority=5")
	first, second, urgent := c.submit(), c.submit(), c.submit()
	assert.Contains(t, c.show(second).Diagnostics, "Queue's AM resource limit exceeded")
	priority, err := c.SetPriority("ann", urgent, 9)
	require.NoError(t, err)
	assert.EqualValues(t, 5, priority)

	_, err = c.Kill("ann", first, "")
	require.NoError(t, err)
	assert.Contains(t, c.show(urgent).Diagnostics, "AM container is launched")
	assert.Contains(t, c.show(second).Diagnostics, "not yet activated")
}

func TestQueuesTurnDownApplications(t *testing.T) {
	c := newCluster(t, 1, ".root.queues=a,b", ".root.a.capacity=50", ".root.b.capacity=50", ".root.b.state=STOPPED",
		".root.a.queues=x,one", ".root.a.x.capacity=50", ".root.a.one.capacity=50", ".root.a.one.maximum-applications=1",
		".root.b.queues=x", ".root.b.x.capacity=100")
	c.submit(in("one"))
	require.NoError(t, c.FillQueue("root.a.x", true))
	for queue, want := range map[string]string{
		"default": "unknown queue: default", "a": "non-leaf queue : a", "x": "ambiguous queue: x",
		"root.b.x": "Queue root.b.x is STOPPED", "one": "already has 1 applications", "root.a.x": "already has 2500 applications",
	} {
		report := c.show(c.submit(in(queue)))
		assert.Equal(t, yarn.StateFailed, report.State)
		assert.Contains(t, report.Diagnostics, want)
	}
}

func TestMappings(t *testing.T) {
	c := newCluster(t, 1, halves(".root.b.auto-queue-creation-v2.enabled=true", ".queue-mappings=u:bob:default,g:anns:root.b.%user")...)
	assert.Equal(t, "root.b.ann", c.show(c.submit()).Queue)
	assert.Equal(t, "root.default", c.show(c.submit(by("bob"))).Queue)
	assert.Equal(t, "root.b.chosen", c.show(c.submit(in("b.chosen"))).Queue)
}

func TestACLs(t *testing.T) {
	c := newCluster(t, 1, halves("yarn.acl.enable=true", "yarn.admin.acl=boss", ".root.acl_submit_applications= ", ".root.acl_administer_queue= ",
		".root.default.acl_submit_applications= anns", ".root.default.acl_administer_queue=keeper")...)
	assert.True(t, IsDenied(c.Submit(c.request(by("bob")))))
	id := c.submit(func(r *Request) { r.Master.ACLs = map[yarn.Access]string{yarn.ViewApp: "friend"} })
	assert.True(t, IsDenied(c.Move("ann", id, "b")))
	for user, want := range map[string][2]bool{"ann": {true, true}, "boss": {true, true}, "keeper": {true, true}, "friend": {true, false}, "bob": {}} {
		report, err := c.Report(user, id)
		require.NoError(t, err)
		_, err = c.SetPriority(user, id, 0)
		assert.Equal(t, want, [2]bool{report.Diagnostics != NotAvailable, err == nil}, user)
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, settings := range map[string][]string{
		"must add up to 100":                 halves(".root.b.capacity=40"),
		"root.b.capacity":                    halves(".root.b.capacity=half"),
		"is there twice":                     halves(".root.queues=default,b,b"),
		"expected RUNNING or STOPPED":        halves(".root.b.state=closed"),
		"larger than the cluster setting":    halves(".root.b.maximum-allocation=memory=9Gi,vcores=1"),
		"Illegal queue mapping":              {".queue-mappings=ann"},
		"yarn.scheduler.minimum-allocation-": {"yarn.scheduler.minimum-allocation-mb=0"},
		"only the CapacityScheduler":         {"yarn.resourcemanager.scheduler.class=FairScheduler"},
	} {
		_, err := New(site(settings...), "yarn", time.Now(), nil)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzQueueSettings(f *testing.F) {
	f.Add("[memory=2Gi,vcores=1]", "3w", "u:%user:b")
	f.Fuzz(func(t *testing.T, capacity, limit, mappings string) {
		settings := halves(".root.default.capacity="+capacity, ".root.default.maximum-capacity="+limit, ".queue-mappings="+mappings)
		if _, err := New(site(settings...), "yarn", time.Now(), nil); err == nil {
			c := newCluster(t, 1, settings...)
			c.submit()
			c.checkBooks()
		}
	})
}

// Whatever happens, the books agree with the containers, and nothing is left at the end.
func TestBooksBalance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := newCluster(t, 2, halves(".maximum-am-resource-percent=0.3", ".root.b.maximum-capacity=60", "yarn.cluster.max-application-priority=3",
			"yarn.resourcemanager.max-completed-applications=3")...)
		queues := rapid.SampledFrom([]string{"default", "b", "nowhere"})
		onSome := func(act func(*rapid.T, *application)) func(*rapid.T) {
			return func(t *rapid.T) {
				if live := slices.DeleteFunc(slices.Collect(c.all()), func(app *application) bool { return app.done }); len(live) > 0 {
					act(t, live[rapid.IntRange(0, len(live)-1).Draw(t, "application")])
				}
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"submit": func(t *rapid.T) {
				c.submit(in(queues.Draw(t, "queue")), by(rapid.SampledFrom([]string{"ann", "bob"}).Draw(t, "user")), func(r *Request) {
					r.Unmanaged, r.KeepContainers = rapid.Bool().Draw(t, "unmanaged"), rapid.Bool().Draw(t, "keep")
				})
			},
			"ask": onSome(func(t *rapid.T, app *application) {
				if _, _ = c.Register(app.current().id, Registration{}); app.current().registered {
					for _, granted := range c.ask(app.ID, rapid.IntRange(0, 5).Draw(t, "count"), rapid.Int64Range(0, 5000).Draw(t, "size")) {
						c.ContainerStarted(granted.ID)
					}
				}
			}),
			"end a container": onSome(func(t *rapid.T, app *application) {
				if held := inOrder(app.containers); len(held) > 0 {
					c.ContainerEnded(held[rapid.IntRange(0, len(held)-1).Draw(t, "container")].ID, 1, "")
				}
			}),
			"finish": onSome(func(_ *rapid.T, app *application) { _ = c.Finish(app.current().id, yarn.FinalSucceeded, "", "") }),
			"kill":   onSome(func(_ *rapid.T, app *application) { _, _ = c.Kill("yarn", app.ID, "") }),
			"move":   onSome(func(t *rapid.T, app *application) { _ = c.Move("yarn", app.ID, queues.Draw(t, "queue")) }),
			"priority": onSome(func(t *rapid.T, app *application) {
				_, _ = c.SetPriority("yarn", app.ID, rapid.Int32Range(0, 4).Draw(t, "priority"))
			}),
			"node": func(t *rapid.T) {
				state := rapid.SampledFrom([]yarn.NodeState{yarn.NodeRunning, yarn.NodeLost}).Draw(t, "state")
				require.NoError(t, c.SetNodeState(rapid.IntRange(0, 1).Draw(t, "node"), state, ""))
			},
			"wait": func(*rapid.T) { c.pass(4 * time.Minute) },
			"":     func(*rapid.T) { c.checkBooks() },
		})
		c.Forget()
		c.checkBooks()
		require.Equal(t, holding{}, c.root.holding)
		require.Empty(t, c.applications)
	})
}

func (c *cluster) checkBooks() {
	var onNodes yarn.Resource
	for _, n := range c.nodes {
		require.True(c.t, n.free().MemoryMB >= 0 && (n.usable() || len(n.containers) == 0))
		onNodes = plus(onNodes, n.used)
	}
	var want holding
	listed := 0
	for app := range c.all() {
		if !app.done {
			want.add(holding{used: app.used, containers: len(app.containers), applications: 1})
		}
		if app.activated {
			want.add(holding{masters: app.masterSize})
		}
	}
	for q := range c.root.tree() {
		require.True(c.t, slices.IsSortedFunc(q.waiting, precedence) && slices.IsSortedFunc(q.active, precedence))
		listed += len(q.waiting) + len(q.active)
	}
	require.Equal(c.t, want, c.root.holding)
	require.Equal(c.t, want.used, onNodes)
	require.Equal(c.t, want.applications, listed)
	require.Len(c.t, c.containers, want.containers)
	require.False(c.t, c.grantOne(c.root), "something that could be granted was not")
}
