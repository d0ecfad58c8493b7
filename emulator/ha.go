package emulator

import (
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/conf"
)

var errNoPairs = errors.New("the cluster has one of each master: start it with --ha, or Config.HA")

// pairs are the two NameNodes and the two ResourceManagers. Each pair is one service behind two ports, of which one
// answers as a standby does.
type pairs struct {
	changing sync.Mutex
	state    atomic.Pointer[pairState]
}

type pairState struct {
	chosen    int  // 0 or 1
	suspended bool // not even the chosen one is active
}

func (s *pairState) isActive(member int) bool { return member == s.chosen && !s.suspended }

func pairedServices() []env.Service {
	return []env.Service{env.NameNodeRPC, env.NameNodeWeb, env.ResourceManagerRPC, env.SchedulerRPC, env.ResourceManagerWeb}
}

func isPaired(service env.Service) bool { return slices.Contains(pairedServices(), service) }

// isNameservice also takes an underscore, as Hadoop does where it need not make a host of the name.
func isNameservice(name string) bool {
	return !strings.Contains(name, ":") && isHost(strings.ReplaceAll(name, "_", "-"))
}

// memberID is what the site files call a member of a pair, such as nn1.
func memberID(kind string, member int) string { return kind + strconv.Itoa(member+1) }

// pairAddresses replaces the masters' addresses by those of each member, as on a real cluster with HA.
func (c *Cluster) pairAddresses(site *conf.Conf) {
	name := c.config.Nameservice
	const rm = "yarn.resourcemanager."
	set := func(key, value string) { site.SetFrom(key, value, origin) }
	for _, known := range addresses() {
		if !isPaired(known.service) {
			continue
		}
		site.Unset(known.key)
		for member := range 2 {
			suffix := "." + memberID("rm", member)
			if strings.HasPrefix(known.key, "dfs.") {
				suffix = "." + name + "." + memberID("nn", member)
			}
			set(known.key+suffix, c.ports.Advertised(env.Endpoint{Service: known.service, Node: member}).String())
		}
	}
	for member := range 2 {
		set(rm+"hostname."+memberID("rm", member), site.Get(rm+"hostname"))
	}
	site.Unset(rm + "hostname")
	set("fs.defaultFS", "hdfs://"+name)
	set("dfs.nameservices", name)
	set("dfs.ha.namenodes."+name, "nn1,nn2")
	set(rm+"ha.enabled", "true")
	set(rm+"ha.rm-ids", "rm1,rm2")
	for _, setting := range [][2]string{
		{"dfs.client.failover.proxy.provider." + name, "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"},
		{rm + "cluster-id", name},
		{rm + "recovery.enabled", "true"},
		{"yarn.client.failover-sleep-base-ms", "100"}, // Hadoop's client would wait half a minute between its tries
		{"yarn.client.failover-sleep-max-ms", "1000"},
	} {
		if !site.IsSet(setting[0]) {
			set(setting[0], setting[1])
		}
	}
}

// startPairs comes last, when the first member of each pair has all its services.
func (c *Cluster) startPairs() error {
	if !c.config.HA {
		return nil
	}
	c.pairs.state.Store(&pairState{})
	for _, service := range pairedServices() {
		c.ports.Share(env.Endpoint{Service: service}, env.Endpoint{Service: service, Node: 1})
	}
	c.ports.Intercept(c.standbyRPC)
	c.ports.Wrap(c.standbyHTTP)
	return nil
}

// Failover makes the other NameNode and the other ResourceManager the active ones. Files, leases and applications
// stay, and running masters must register again. It needs Config.HA.
func (c *Cluster) Failover() error {
	if !c.config.HA {
		return errNoPairs
	}
	return c.changePairs(func(state *pairState) { state.chosen = 1 - state.chosen })
}

// Active names the active NameNode and ResourceManager as the site files do: nn1 and rm1, or nn2 and rm2. Both are
// empty without Config.HA, and while the fault NoActive lasts.
func (c *Cluster) Active() (nameNode, resourceManager string) {
	if state := c.pairs.state.Load(); state != nil && !state.suspended {
		return memberID("nn", state.chosen), memberID("rm", state.chosen)
	}
	return "", ""
}

func (c *Cluster) postFailover(*http.Request) (any, error) {
	err := c.Failover()
	nameNode, resourceManager := c.Active()
	return map[string]string{"nameNode": nameNode, "resourceManager": resourceManager}, err
}

// settlePairs puts the standbys in their state at the start.
func (c *Cluster) settlePairs() error {
	if !c.config.HA {
		return nil
	}
	return c.changePairs(func(*pairState) {})
}

// changePairs takes the old active down before the new one comes up.
func (c *Cluster) changePairs(change func(*pairState)) error {
	c.pairs.changing.Lock()
	defer c.pairs.changing.Unlock()
	old := *c.pairs.state.Load()
	next := old
	change(&next)
	err := c.openResourceManagers(func(member int) bool { return old.isActive(member) && next.isActive(member) })
	if next != old && !next.suspended {
		c.restartResourceManager()
	}
	c.pairs.state.Store(&next)
	return errors.Join(err, c.openResourceManagers(next.isActive))
}

// openResourceManagers follows Hadoop, whose standby ResourceManager does not listen for RPC.
func (c *Cluster) openResourceManagers(isOpen func(member int) bool) (err error) {
	for member := range 2 {
		for _, service := range []env.Service{env.ResourceManagerRPC, env.SchedulerRPC} {
			err = errors.Join(err, c.ports.SetOpen(env.Endpoint{Service: service, Node: member}, isOpen(member)))
		}
	}
	return err
}
