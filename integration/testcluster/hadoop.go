package testcluster

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"net"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/testcontainers/testcontainers-go"

	"github.com/bobbin/bobbin/hadoop/conf"
)

const hadoopHome = "/opt/hadoop"

//go:embed hadoop.sh
var hadoopScript string

// hadoopSite serves daemons and clients alike. The daemons listen on all of the container's addresses and name
// themselves by loopback, and port gives the number that stands for a usual one both there and on the host.
// docker/conf is this with the usual ports.
func hadoopSite(port func(usual int) string) *conf.Conf {
	const everywhere, queue = "0.0.0.0", "yarn.scheduler.capacity.root."
	at := func(usual int) string { return loopback + ":" + port(usual) }
	return conf.FromMap(map[string]string{
		"fs.defaultFS":   "hdfs://" + at(8020),
		"hadoop.tmp.dir": "/tmp/hadoop",

		"dfs.replication":             "1",
		"dfs.namenode.rpc-bind-host":  everywhere,
		"dfs.namenode.http-address":   at(9870),
		"dfs.namenode.http-bind-host": everywhere,
		"dfs.datanode.hostname":       loopback,
		"dfs.datanode.address":        everywhere + ":" + port(9866),
		"dfs.datanode.ipc.address":    everywhere + ":" + port(9867),
		"dfs.datanode.http.address":   everywhere + ":" + port(9864),

		"yarn.resourcemanager.hostname":          loopback,
		"yarn.resourcemanager.bind-host":         everywhere,
		"yarn.resourcemanager.address":           at(8032),
		"yarn.resourcemanager.scheduler.address": at(8030),
		"yarn.resourcemanager.webapp.address":    at(8088),
		"yarn.nodemanager.hostname":              loopback,
		"yarn.nodemanager.bind-host":             everywhere,
		"yarn.nodemanager.address":               at(8041),
		"yarn.nodemanager.webapp.address":        at(8042),
		"yarn.nodemanager.log-dirs":              "/tmp/hadoop/userlogs",
		"yarn.nodemanager.aux-services":          "mapreduce_shuffle",
		"yarn.nodemanager.vmem-check-enabled":    "false",
		"yarn.nodemanager.env-whitelist": "JAVA_HOME,HADOOP_COMMON_HOME,HADOOP_HDFS_HOME,HADOOP_CONF_DIR," +
			"CLASSPATH_PREPEND_DISTCACHE,HADOOP_YARN_HOME,HADOOP_HOME,PATH,LANG,TZ,HADOOP_MAPRED_HOME",
		"yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage": "99.9",
		"yarn.log-aggregation-enable": "true",

		queue + "queues":           "default",
		queue + "default.capacity": "100",
		"yarn.scheduler.capacity.maximum-am-resource-percent": "0.5",

		"mapreduce.framework.name":                    "yarn",
		"mapreduce.jobhistory.bind-host":              everywhere,
		"mapreduce.jobhistory.address":                at(10020),
		"mapreduce.jobhistory.webapp.address":         at(19888),
		"yarn.app.mapreduce.am.job.client.port-range": strings.Join([]string{port(18041), port(18042), port(18043), port(18044)}, ","),
	})
}

// startHadoop runs the five daemons in one container, on ports that are free on the host.
func startHadoop(ctx context.Context, config Config) (*Cluster, error) {
	site, ports, err := siteOnFreePorts(ctx)
	if err != nil {
		return nil, err
	}
	for key, value := range config.Settings {
		site.Set(key, value)
	}
	siteFiles, err := site.SiteFiles()
	if err != nil {
		return nil, err
	}
	var files []testcontainers.ContainerFile
	for name, text := range siteFiles {
		files = append(files, testcontainers.ContainerFile{
			Reader: bytes.NewReader(text), ContainerFilePath: hadoopHome + "/etc/hadoop/" + name, FileMode: 0o644,
		})
	}
	started, err := run(ctx, cmp.Or(config.Image, os.Getenv("HADOOP_IMAGE"), "apache/hadoop:3.4.2"), ports,
		testcontainers.WithFiles(files...),
		testcontainers.WithEntrypoint("bash", "-c", hadoopScript),
		testcontainers.WithEnv(map[string]string{
			"HADOOP_USER_NAME": conf.User(), "HADOOP_HOME": hadoopHome, "NAMENODE": site.Get("dfs.namenode.http-address"),
			"RESOURCEMANAGER": site.Get("yarn.resourcemanager.webapp.address"), "HISTORY": site.Get("mapreduce.jobhistory.webapp.address"),
		}),
		waitForLine("all daemons are ready", config.Timeout, 500*time.Millisecond))
	if err != nil {
		return nil, err
	}
	return &Cluster{site, func() error { return remove(started) }}, nil
}

// siteOnFreePorts holds each port until all are chosen, so that no two are the same.
func siteOnFreePorts(ctx context.Context) (site *conf.Conf, ports map[string]string, err error) {
	ports = map[string]string{}
	var held []net.Listener
	site = hadoopSite(func(int) string {
		listener, failure := new(net.ListenConfig).Listen(ctx, "tcp4", loopback+":0")
		if err = cmp.Or(err, failure); failure != nil {
			return ""
		}
		number := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
		held, ports[number] = append(held, listener), number
		return number
	})
	for _, listener := range held {
		listener.Close()
	}
	return site, ports, err
}
