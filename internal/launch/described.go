package launch

import (
	"path"
	"slices"
	"strings"
)

// The main classes of MapReduce.
const (
	MapReduceMaster = "org.apache.hadoop.mapreduce.v2.app.MRAppMaster"
	MapReduceTask   = "org.apache.hadoop.mapred.YarnChild"
)

// describedJar is a jar of Apache's tarball, with the classes by which a launch is judged.
type describedJar struct {
	folders []string // under share/hadoop
	name    string   // without version
	classes []string // prefixes of class names, less "org.apache.hadoop."
}

// describedJars are ordered so that a longer prefix comes before a shorter one.
func describedJars() []describedJar {
	common, hdfs, yarn, mapreduce := []string{"common"}, []string{"hdfs"}, []string{"yarn"}, []string{"mapreduce"}
	return []describedJar{
		{mapreduce, "hadoop-mapreduce-client-app", []string{"mapreduce.v2.app.", "mapred.YarnChild"}},
		{mapreduce, "hadoop-mapreduce-client-core", []string{"mapreduce.", "mapred."}},
		{mapreduce, "hadoop-mapreduce-examples", []string{"examples."}},
		{[]string{"tools/lib"}, "hadoop-streaming", []string{"streaming.", "typedbytes."}},
		{[]string{"tools/lib"}, "hadoop-distcp", []string{"tools."}},
		{yarn, "hadoop-yarn-applications-distributedshell", []string{"yarn.applications.distributedshell."}},
		{yarn, "hadoop-yarn-api", []string{"yarn."}},
		{hdfs, "hadoop-hdfs-client", []string{"hdfs."}},
		{common, "hadoop-common", []string{"conf.", "fs.", "io.", "ipc.", "security.", "service.", "util."}},
		{[]string{"common/lib", "hdfs/lib"}, "slf4j-api", []string{"org.slf4j."}},
	}
}

// usualJar is the name, without version, of the jar in which Apache's tarball has a class.
func usualJar(class string) string {
	rest, isHadoops := strings.CutPrefix(class, "org.apache.hadoop.")
	for _, jar := range describedJars() {
		has := slices.ContainsFunc(jar.classes, func(prefix string) bool { return strings.HasPrefix(rest, prefix) })
		if has && isHadoops == strings.HasPrefix(jar.name, "hadoop-") {
			return jar.name
		}
	}
	return ""
}

// describedIn lists the jars of a folder, which is given relative to Hadoop's home.
func describedIn(folder string) []string {
	var names []string
	for _, jar := range describedJars() {
		if slices.Contains(jar.folders, strings.TrimPrefix(folder, "share/hadoop/")) && strings.HasPrefix(folder, "share/") {
			names = append(names, jar.name+".jar")
		}
	}
	return names
}

// jarIs reports whether a file is the named jar, with or without a version.
func jarIs(file, name string) bool {
	version, ok := strings.CutPrefix(strings.TrimSuffix(path.Base(file), ".jar"), name)
	numbered := len(version) > 1 && version[0] == '-' && version[1] >= '0' && version[1] <= '9'
	return name != "" && ok && (version == "" || numbered) && !strings.HasSuffix(version, "-tests")
}

// need is a class that a main class cannot start without, standing for its whole jar folder.
type need struct {
	class string
	super bool // the JVM misses it while it loads the main class
}

// needsOf knows the main classes that stubs and the built-in master stand in for.
func needsOf(mainClass string) []need {
	const hadoop = "org.apache.hadoop."
	rest := []need{
		{class: hadoop + "yarn.api.ApplicationConstants$Environment"},
		{class: hadoop + "conf.Configuration"},
		{class: "org.slf4j.LoggerFactory"},
	}
	switch {
	case mainClass == MapReduceMaster:
		return append([]need{{hadoop + "service.CompositeService", true}, {class: hadoop + "mapreduce.MRJobConfig"}}, rest...)
	case mainClass == MapReduceTask:
		return append([]need{{class: hadoop + "mapreduce.MRJobConfig"}}, rest...)
	case strings.HasPrefix(mainClass, "org.apache.flink.yarn."):
		return rest[:2]
	}
	return nil
}

// isWitness reports whether a class stands for its jar, so that the jar's name is proof enough.
func isWitness(class string) bool {
	return slices.ContainsFunc(needsOf(MapReduceMaster), func(n need) bool { return n.class == class })
}
