package doctor

import (
	"fmt"
	"strings"
)

const loadSiteFiles = "Set HADOOP_CONF_DIR, in the process that submits, to the folder with the cluster's core-site.xml, hdfs-site.xml, yarn-site.xml and mapred-site.xml."

// clientSymptoms are those of a client that cannot find or enter the cluster.
func clientSymptoms() []symptom {
	return []symptom{
		when("0.0.0.0:8032").matching(`Retrying connect|ConnectException|Call From|refused`).
			means(problem(ConfigNotLoaded, root, "The client dials the default ResourceManager address, 0.0.0.0:8032, so it did not read yarn-site.xml. An address in mapred-site.xml or core-site.xml is ignored.", loadSiteFiles)),
		when("0.0.0.0:8030").matching(`Retrying connect|ConnectException|Call From|refused`).
			means(problem(ConfigNotLoaded, root, "The application master dials the default scheduler address, 0.0.0.0:8030, so the job's configuration lacks it.", "Set yarn.resourcemanager.scheduler.address, or yarn.resourcemanager.hostname, in the client's yarn-site.xml. "+loadSiteFiles)),
		when("Your endpoint configuration is wrong").matching(`ApplicationClientProtocol|ApplicationMasterProtocol`).
			means(problem(ConfigNotLoaded, likely, "The ResourceManager's address is not set.", loadSiteFiles)),
		when("File file:").matching(`File (file:\S+) does not exist`).explains(missingLocalFile),
		when("The file system scheme is 'file'", "expected: file:///", "should only contain dirs accessible from all worker nodes").
			means(problem(ConfigNotLoaded, certain, "The default file system is the local disk, so core-site.xml was not read.", loadSiteFiles)),
		when("job_local").matching(`JobSubmitter|mapreduce\.Job|LocalJobRunner`).
			means(problem(ConfigNotLoaded, possible, "The job ran inside the client, not on a cluster: mapreduce.framework.name is local, as it is when mapred-site.xml is not read.", "If it was meant for a cluster: "+loadSiteFiles).set("mapreduce.framework.name", "yarn").warning()),
		when("either HADOOP_CONF_DIR or YARN_CONF_DIR must be set").
			means(problem(ConfigNotLoaded, certain, "Nothing says where the site files are.", loadSiteFiles)),

		when("exceeds maximum data length", "RPC response exceeds", "answers in HTTP", "Protocol message end-group tag did not match", "Protocol message tag had invalid wire type").
			means(problem(WrongEndpoint, certain, "An RPC address names a web port: the reply is HTTP.", "Use the RPC port (usually 8020 or 9000 in fs.defaultFS, 8032 in yarn.resourcemanager.address). Raising the length limit does not help.")),
		when("answers in TLS").
			means(problem(WrongEndpoint, certain, "An RPC address names an HTTPS port.", "Use the service's RPC port.")),
		when("does not look like a TLS handshake", "Unsupported or unrecognized SSL message").
			means(problem(WrongEndpoint, certain, "An HTTPS address names a port that has no TLS.", "Copy dfs.http.policy, yarn.http.policy and the web addresses from the cluster.")),
		when("plain HTTP would give less than", "which would send data in clear").
			means(problem(WrongEndpoint, certain, "A server is offered over plain HTTP, where the client must have HTTPS.", "Copy dfs.http.policy, yarn.http.policy and the HTTPS addresses from the cluster. If it has none, use RPC.")),
		when("Available:[TOKEN]").
			means(problem(WrongEndpoint, certain, "The port takes only tokens: it is the scheduler's (8030) or a NodeManager's, not the ResourceManager's client port.", "Give yarn.resourcemanager.address the client port, usually 8032.")),
		when("Unknown protocol: ", "RpcNoSuchProtocolException").
			means(problem(WrongEndpoint, certain, "The port belongs to another Hadoop service.", "Check that fs.defaultFS names the NameNode's RPC port, and yarn.resourcemanager.address the ResourceManager's client port.")),
		when("Incomplete HDFS URI, no host", "Illegal character in hostname", "Does not contain a valid host:port authority").
			means(problem(WrongEndpoint, certain, "An address has no valid host. Java accepts no underscore in a host name.", "Use a host name made of letters, digits, dots and hyphens, or an IP address.")),
		when(":10020").matching(`Retrying connect|ConnectException|Call From|refused`).
			means(problem(WrongEndpoint, possible, "The job history server does not answer, so the client cannot learn how a finished job ended.", "Start it, and set mapreduce.jobhistory.address to its host and port.").run("mapred", "--daemon", "start", "historyserver")),
		when("Retrying connect to server: ").matching(`server: (?:[^/\s]*/)?(\S+:\d+)`).explains(nothingListens),
		when("failed on connection exception", "failed on socket timeout exception", "No Route to Host").matching(` to +(\S+:\d+)`).explains(nothingListens),
		when("dial tcp ").matching(`dial tcp (\S+:\d+)`).explains(nothingListens),
		when("Connection refused", "connection refused", "End of File Exception between local host").
			means(problem(WrongEndpoint, vague, "A server refused or dropped the connection.", "Check that the service runs, and that the site files give its RPC port.").run("bobbin", "doctor")),
		when("UnknownHostException").matching(`UnknownHostException: ([\w.-]+)([/:]?)`).explains(unknownHost),
		when("Invalid host name: ", "UnresolvedAddressException", "no such host").
			means(problem(WrongEndpoint, possible, "A host name does not resolve on this machine.", "Correct the name in the site files, or make it resolve.").run("bobbin", "doctor")),

		when("Couldn't create proxy provider", "Could not find any configured addresses for URI", "has no address: set dfs.namenode.rpc-address").
			means(problem(HAName, root, "The nameservice has no NameNode addresses.", "Add dfs.nameservices, dfs.ha.namenodes.NAME and each dfs.namenode.rpc-address.NAME.ID to the client's hdfs-site.xml.")),
		when("yarn.resourcemanager.ha.rm-ids is not set", "neither yarn.resourcemanager.address.", "Invalid value of yarn.resourcemanager.ha.rm-ids").
			means(problem(HAName, root, "High availability is on, and a ResourceManager has no id or no address.", "Copy yarn.resourcemanager.ha.rm-ids and each yarn.resourcemanager.hostname.ID from the cluster's yarn-site.xml.")),
		when("no server is active", "This is standby RM", "Can not find any active RM").
			means(problem(HAName, likely+1, "No member of a highly available pair is active: each is on standby, or does not answer.", "Wait for the failover to end, or have the administrator make one active. On the cluster, these show each member's state:").
				run("hdfs", "haadmin", "-getAllServiceState").run("yarn", "rmadmin", "-getAllServiceState")),
		when("is not supported in state standby").
			means(problem(HAName, likely, "The NameNode that was asked is the standby.", "Use the nameservice in fs.defaultFS and in paths, not one NameNode's host, and give the client the cluster's hdfs-site.xml.")),
	}
}

func missingLocalFile(s sighting) Finding {
	path := s.groups[1]
	if !s.has(localizationFailed) && !strings.Contains(path, "/.staging/") {
		return problem(JobPaths, vague, path+" is not on the disk of the machine that looked for it.", "Correct the path. What tasks read must be on HDFS, or shipped with -files.")
	}
	return problem(ConfigNotLoaded, certain, "A node was told to fetch "+path+", which is on the client's disk. The client took the local disk for the default file system, as it does when core-site.xml is not read.",
		loadSiteFiles+" fs.defaultFS must name the cluster's HDFS.")
}

func nothingListens(s sighting) Finding {
	address := s.groups[1]
	weight := possible
	// These are explained by a symptom of their own, or are a master that has just ended.
	if strings.HasPrefix(address, "0.0.0.0:") || strings.HasSuffix(address, ":10020") || s.has(hasApplication) || s.has(dataNodeRefused) {
		weight = vague
	}
	return problem(WrongEndpoint, weight, "Nothing answers at "+address+".", "Start the service, or correct its address in the site files.").run("bobbin", "doctor")
}

// unknownHost tells a nameservice that the client does not know from a host that does not resolve.
func unknownHost(s sighting) Finding {
	host := s.groups[1]
	if s.has(dataNodeRefused) {
		return Finding{}
	}
	if s.hostHasPort[host] || s.groups[2] != "" || !looksLikeNameservice(host) || host == "Invalid" {
		return problem(WrongEndpoint, likely, "A host name does not resolve on this machine.", "Correct the name in the site files, or make it resolve.").run("bobbin", "doctor")
	}
	return missingNameservice(host)
}

func looksLikeNameservice(host string) bool { return !strings.Contains(host, ".") }

func missingNameservice(name string) Finding {
	return problem(HAName, likely, fmt.Sprintf("%s is taken for a host. If it is a nameservice, the client lacks its HA keys.", name),
		fmt.Sprintf("Give the client the cluster's hdfs-site.xml, with dfs.nameservices, dfs.ha.namenodes.%[1]s, each dfs.namenode.rpc-address.%[1]s.ID and dfs.client.failover.proxy.provider.%[1]s. An entry in the hosts file only hides the error.", name))
}
