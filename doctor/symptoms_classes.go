package doctor

import (
	"fmt"
	"strings"
)

const (
	shipUserCode  = "Build a jar that holds it and name it in mapreduce.job.jar (Job.setJarByClass finds none when run from an IDE). Ship further jars with -libjars, or Flink's yarn.ship-files."
	removeStale   = "Find the jars that hold the class, uber jars included, and remove or relocate the stale copy. Mark Hadoop and Flink as provided in your build."
	classFileBase = 44 // a class file's version, less this, is Java's
)

// classSymptoms are those of a JVM that lacks a class, or has the wrong one.
func classSymptoms() []symptom {
	return []symptom{
		when("Could not find or load main class ").matching(`main class (\S+)`).explains(missingMainClass),
		when("ClassNotFoundException: ", "NoClassDefFoundError: ", "Cannot load user class: ").
			matching(`(?:ClassNotFoundException: (?:Class )?|NoClassDefFoundError: |user class: )([\w$./]+)(?: not found|\s*$| \(|")`).explains(missingClass),
		when("No Executor found", "No ExecutorFactory found", "HADOOP_CLASSPATH environment variable", "Hadoop is not in the classpath").matching(`No Executor|Exception`).
			means(problem(FrameworkClasspathMissing, certain, "Flink's own client has no Hadoop on its class path.", "Set HADOOP_CLASSPATH to what `hadoop classpath` prints, or submit with bobbin flink, which needs none.")),
		when(`No FileSystem for scheme "hdfs"`, "No FileSystem for scheme: hdfs").
			means(problem(FrameworkClasspathMissing, certain, "The HDFS client is not on the class path.", "Add hadoop-hdfs-client. In an uber jar, merge the META-INF/services files.")),
		when("Cannot initialize Cluster").
			means(problem(FrameworkClasspathMissing, vague, "The client has no provider for mapreduce.framework.name.", "Set the key to yarn or local, and put hadoop-mapreduce-client-jobclient on the client's class path.")),
		when("was not found in the jar file", "Could not load the provided entrypoint class", "Neither a 'Main-Class', nor a 'program-class'", "JAR file does not exist", "Failed to load class ").matching(`jar file|entrypoint|Main-Class|JAR|Error: Failed`).
			means(problem(UserCodeMissing, certain, "The job's jar is missing, or does not hold its main class.", "Check the jar's path and the name given with -c or --class, and rebuild the jar if it lacks the class.")),

		when("NoSuchMethodError", "NoSuchFieldError", "AbstractMethodError").matching(`Error(?:: '?(?:\S+ )?([\w$.]+)\.[\w$<>]+\()?`).explains(func(s sighting) Finding {
			class := s.groups[1]
			if class == "" {
				class = "a class"
			}
			if strings.HasPrefix(class, "java.") {
				return problem(JavaMismatch, certain, "The code was compiled against a newer Java's "+class+".", "Compile with --release set to the nodes' Java.")
			}
			return problem(JarConflict, certain, "The class path has two versions of "+class+", and the wrong one was loaded.", removeStale)
		}),
		when("LinkageError", "IncompatibleClassChangeError", "VerifyError", "IllegalAccessError: tried to access", "cannot be cast to com.google.protobuf", "cannot be cast to class com.google.protobuf", "local class incompatible").
			means(problem(JarConflict, likely, "The class path has two versions of a class, and the wrong one was loaded.", removeStale)),

		when("compiled by a more recent version").matching(`class file version (\d+).*up to (\d+)`).explains(func(s sighting) Finding {
			return tooNew(number(s.groups[1])-classFileBase, number(s.groups[2])-classFileBase)
		}),
		when("UnsupportedClassVersionError", "Unsupported major.minor version", "compiled by a more recent version").
			means(problem(JavaMismatch, certain+1, "A class was compiled for a newer Java than the one that runs it.", "Compile with --release set to the nodes' Java.")),
		when("bin/java: No such file or directory", "bin/java: not found").
			means(problem(JavaMismatch, certain, "The node has no Java at the path in the command: the client's JAVA_HOME was sent, or the node's is not set.", "Take JAVA_HOME out of the job's environment settings, or give it the nodes' path in yarn.app.mapreduce.am.env, mapreduce.map.env and mapreduce.reduce.env.")),
		when("Unrecognized option: --add-", "ADD_OPENS: No such file").
			means(problem(JavaMismatch, certain, "The container's Java, or its NodeManager, is too old for the --add-opens options.", "Run containers on the NodeManager's Java, or leave the options out.").set("mapreduce.jvm.add-opens-as-default", false)),
		when("InaccessibleObjectException", "Unrecognized VM option").
			means(problem(JavaMismatch, likely, "The Java options do not suit the container's Java version.", "Set JAVA_HOME for the containers to a Java that the framework supports, or adapt the options.")),
	}
}

func tooNew(compiledFor, runs int) Finding {
	return problem(JavaMismatch, root, fmt.Sprintf("A class was compiled for Java %d, and the container runs Java %d.", compiledFor, runs),
		fmt.Sprintf("Compile with --release %d, or set JAVA_HOME to a newer Java in yarn.app.mapreduce.am.env, mapreduce.map.env and mapreduce.reduce.env.", runs))
}

func isFrameworkClass(class string) bool {
	for _, own := range []string{".examples.", ".hbase.", ".hive.", ".connector"} {
		if strings.Contains(class, own) {
			return false
		}
	}
	return strings.HasPrefix(class, "org.apache.hadoop.") || strings.HasPrefix(class, "org.apache.flink.") || strings.HasPrefix(class, "org.apache.spark.")
}

// missingMainClass reads the same whether the jars are absent or the class path is in Windows' syntax.
func missingMainClass(s sighting) Finding {
	class := s.groups[1]
	switch {
	case s.has(onWindows) && isFrameworkClass(class) && !s.has(linuxClassPath):
		return windowsSyntax("The node cannot find " + class + ", and the client runs on Windows: it joined the class path with ; and wrote %VARIABLE%.").shownBy(s.clue(onWindows)...)
	case strings.HasPrefix(class, "org.apache.flink.yarn.") && !s.has(linuxClassPath):
		f := windowsSyntax("The node cannot find " + class + ". Flink ships that class itself, so most likely a Windows client joined the class path with ; (FLINK-17858). Otherwise flink-dist was neither shipped nor provided.")
		f.weight, f.Settings = certain, nil
		return f
	}
	f := classNotFound(s, class)
	f.weight++
	return f
}

func missingClass(s sighting) Finding {
	class := strings.ReplaceAll(s.groups[1], "/", ".")
	for _, other := range s.seen {
		// The JVM follows a missing main class with this exception, which is no second cause.
		if strings.Contains(other.evidence.Text, "main class "+class) && len(other.groups) > 1 && missingMainClass(*other).ID == WindowsSyntax {
			return Finding{}
		}
	}
	return classNotFound(s, class)
}

func classNotFound(s sighting, class string) Finding {
	switch {
	case strings.HasPrefix(class, "org.apache.hadoop.streaming."):
		return problem(FrameworkClasspathMissing, likely, "Hadoop's streaming jar is not on the tasks' class path.", "Ship it as the job's jar, or add {{HADOOP_COMMON_HOME}}/share/hadoop/tools/lib/* to mapreduce.application.classpath.")
	case strings.HasPrefix(class, "org.apache.hadoop.mapreduce.v2.app."), strings.HasSuffix(class, ".YarnChild"):
		return noMapredHome("MapReduce's jars are not on the container's class path, usually because containers do not get HADOOP_MAPRED_HOME. A Windows client without mapreduce.app-submission.cross-platform fails alike.")
	case isFrameworkClass(class):
		return problem(FrameworkClasspathMissing, likely, "The framework's class "+class+" is not on the class path.", "For a container, check yarn.application.classpath, that the nodes set its variables, and that flink-dist is shipped or provided. For Flink's own client, set HADOOP_CLASSPATH to what `hadoop classpath` prints.")
	}
	return problem(UserCodeMissing, likely, "No jar on the class path holds "+class+".", shipUserCode).shownBy(s.clue(noJobJar)...)
}

func noMapredHome(cause string) Finding {
	const home = "HADOOP_MAPRED_HOME={{HADOOP_COMMON_HOME}}"
	return problem(FrameworkClasspathMissing, likely, cause, "Set the variable for the master and the tasks. In Apache's layout it equals HADOOP_COMMON_HOME.").
		set("yarn.app.mapreduce.am.env", home).set("mapreduce.map.env", home).set("mapreduce.reduce.env", home)
}
