package flinkcmd

// yarnCluster, as the value of -m, is the old way to ask for per-job mode.
const yarnCluster = "yarn-cluster"

func commonOptions() []option {
	return []option{
		{short: "D", value: property, help: "set a key of Flink's configuration"},
		{long: "json", help: "print the result as JSON"},
		{short: "h", long: "help", help: "show this help"},
		{short: "v", long: "verbose"},
	}
}

// clusterOptions say which cluster a command is for.
func clusterOptions() []option {
	return []option{
		{short: "t", long: "target", value: "MODE", key: targetKey, help: "yarn-application, yarn-per-job or yarn-session"},
		{short: "e", long: "executor", value: "MODE", key: targetKey},
		{short: "yid", long: "yarnapplicationId", value: "ID", key: applicationKey, help: "the running cluster's YARN application"},
		{short: "m", long: "jobmanager", value: "HOST:PORT", help: "the running cluster's REST address"},
		{short: "z", long: "zookeeperNamespace", value: "NAME", key: "high-availability.cluster-id"},
		{short: "yD", value: property},
	}
}

func programOptions() []option {
	return []option{
		{short: "c", long: "class", value: "CLASS", help: "the main class, if not the one in the jar's manifest"},
		{short: "p", long: "parallelism", value: "N", help: "the job's parallelism"},
		{short: "j", long: "jarfile", value: "JAR"},
	}
}

// sizingOptions are those of yarn-session.sh, which `flink run` takes after a prefix.
func sizingOptions(short, long string) []option {
	options := []option{
		{"jm", "jobManagerMemory", megabytes, "the JobManager's memory; in MB without a unit", "jobmanager.memory.process.size"},
		{"tm", "taskManagerMemory", megabytes, "each TaskManager's memory; in MB without a unit", "taskmanager.memory.process.size"},
		{"s", "slots", "N", "slots per TaskManager", "taskmanager.numberOfTaskSlots"},
		{"qu", "queue", "QUEUE", "the YARN queue", "yarn.application.queue"},
		{"nm", "name", "NAME", "the application's name", "yarn.application.name"},
		{"at", "applicationType", "TYPE", "the application's type", "yarn.application.type"},
		{"nl", "nodeLabel", "LABEL", "the YARN node label", "yarn.application.node-label"},
		{"t", "ship", "PATH", "a file or folder to ship; may be repeated", "yarn.ship-files"},
		{"j", "jar", "JAR", "the flink-dist jar", "yarn.flink-dist-jar"},
		{"z", "zookeeperNamespace", "NAME", "the cluster's id for high availability", "high-availability.cluster-id"},
	}
	for i := range options {
		options[i].short, options[i].long = short+options[i].short, long+options[i].long
	}
	return options
}

// deployOptions are bobbin's own, for the commands that start a cluster.
func deployOptions() []option {
	return []option{
		{long: "dry-run", help: "print the files and the launch context, and change nothing"},
		{long: "mimic-client", value: "windows", help: "build the class path as Flink's client does on Windows, to reproduce its failure"},
		{long: "on", value: "yarn"},
	}
}
