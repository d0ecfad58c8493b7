package emulator

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/conf"
)

// URLKey holds Cluster.URL in an emulator's site files, and so tells them from a real cluster's.
const URLKey = "bobbin.url"

const origin = "the emulator"

// knownAddress ties a service to its key and its port in Hadoop.
type knownAddress struct {
	service   env.Service
	key       string // empty where clients learn the address from another service
	usualPort int
	perNode   bool
}

func addresses() []knownAddress {
	return []knownAddress{
		{env.NameNodeRPC, "dfs.namenode.rpc-address", 8020, false},
		{env.NameNodeWeb, "dfs.namenode.http-address", 9870, false},
		{env.DataTransfer, "dfs.datanode.address", 9866, false},
		{env.DataNodeRPC, "dfs.datanode.ipc.address", 9867, false},
		{env.DataNodeWeb, "dfs.datanode.http.address", 9864, false},
		{env.ResourceManagerRPC, "yarn.resourcemanager.address", 8032, false},
		{env.SchedulerRPC, "yarn.resourcemanager.scheduler.address", 8030, false},
		{env.ResourceManagerWeb, "yarn.resourcemanager.webapp.address", 8088, false},
		{env.MasterRPC, "", 0, false},
		{env.HistoryRPC, "mapreduce.jobhistory.address", 10020, false},
		{env.HistoryWeb, "mapreduce.jobhistory.webapp.address", 19888, false},
		{env.NodeRPC, "", 0, true},
		{env.NodeWeb, "yarn.nodemanager.webapp.address", 8042, true},
		{env.Shuffle, "", 13562, true},
	}
}

// ownSettings follow from what the emulator is, whichever cluster it is like.
func ownSettings() [][2]string {
	return [][2]string{
		{"dfs.replication", "1"},
		// All nodes have one host name, so a master that shunned one would shun them all.
		{"yarn.app.mapreduce.am.job.node-blacklisting.enable", "false"},
		// The emulator answers at once, so masters and clients need not wait seconds between their questions.
		{"mapreduce.client.completion.pollinterval", "50"},
		{"mapreduce.client.progressmonitor.pollinterval", "50"},
		{"yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "50"},
		{"yarn.client.application-client-protocol.poll-interval-ms", "50"},
	}
}

// wellSetUp is what an administrator would change of Hadoop's defaults. Config.Like takes its place.
func wellSetUp() [][2]string {
	return [][2]string{
		{"mapreduce.framework.name", "yarn"},
		{"yarn.scheduler.capacity.maximum-am-resource-percent", "0.5"},
		{"yarn.log-aggregation-enable", "true"},
		{"yarn.nodemanager.aux-services", "mapreduce_shuffle"},
		{"yarn.nodemanager.env-whitelist", "JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_CONF_DIR," +
			"CLASSPATH_PREPEND_DISTCACHE,HADOOP_YARN_HOME,HADOOP_HOME,PATH,LANG,TZ,HADOOP_MAPRED_HOME"},
	}
}

// checkSettings refuses keys that would send clients, or the nodes, somewhere else than this cluster.
func checkSettings(settings map[string]string) error {
	given := conf.FromMap(settings)
	keys := []string{"fs.defaultFS", "yarn.resourcemanager.hostname", "yarn.resourcemanager.ha.rm-ids"}
	for _, known := range addresses() {
		keys = append(keys, known.key)
	}
	for _, key := range keys {
		if key != "" && given.IsSet(key) {
			return fmt.Errorf("cannot set %s: the emulator writes its own addresses, from its port, bind and advertise options", key)
		}
	}
	return nil
}

// Conf returns what a client needs to use this cluster, as a copy that the caller may change.
func (c *Cluster) Conf() *conf.Conf {
	site, own := conf.New(), ownSettings()
	if c.config.Like == "" {
		own = append(own, wellSetUp()...)
	}
	for _, setting := range own {
		site.SetFrom(setting[0], setting[1], origin)
	}
	for _, key := range slices.Sorted(maps.Keys(c.config.Settings)) {
		site.SetFrom(key, c.config.Settings[key], "the emulator's settings")
	}
	advertised := func(service env.Service) env.Address { return c.ports.Advertised(env.Endpoint{Service: service}) }
	for _, known := range addresses() {
		if known.key != "" {
			site.SetFrom(known.key, advertised(known.service).String(), origin)
		}
	}
	site.SetFrom(URLKey, "http://"+advertised(env.ResourceManagerWeb).String(), origin)
	site.SetFrom("fs.defaultFS", "hdfs://"+advertised(env.NameNodeRPC).String(), origin)
	site.SetFrom("yarn.resourcemanager.hostname", advertised(env.ResourceManagerRPC).Host, origin)
	site.SetFrom("mapreduce.shuffle.port", strconv.Itoa(advertised(env.Shuffle).Port), origin)
	if c.config.HA {
		c.pairAddresses(site)
	}
	return site
}

// ConfDir writes Conf as site files, for HADOOP_CONF_DIR, into a folder that lasts until Close.
func (c *Cluster) ConfDir() (string, error) {
	dir, err := c.env.Scratch.Dir("client-conf")
	if err != nil {
		return "", err
	}
	return dir, c.Conf().WriteDir(dir)
}
