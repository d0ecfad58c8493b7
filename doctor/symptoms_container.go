package doctor

import (
	"fmt"
	"path"
	"strings"
)

// containerSymptoms are those of a container that does not start, or dies.
func containerSymptoms() []symptom {
	return []symptom{
		when("fg: no job control", "%JAVA_HOME%").means(windowsSyntax("The launch command has Windows' %VARIABLE% syntax, which bash takes for a job number.")),
		when("CLASSPATH", "application.classpath=").matching(`(?:(?:export |^\s*)_?(?:FLINK_)?CLASSPATH ?[=:].*|application\.classpath=\S*)(?:%\w+%|[\w*/];[\w$%/.])`).
			means(windowsSyntax("The class path has Windows' ; or %VARIABLE% syntax, so the node's Java reads it as one entry.")),
		when("Illegal character in opaque part at index 2", "No FileSystem for scheme \"C\"", "No FileSystem for scheme: C", "Pathname /C:").
			means(problem(WindowsSyntax, root, `A Windows path such as C:\dir was read as a URI.`, "Write it as file:///C:/dir, with forward slashes.")),

		when("bad substitution", "Unable to parse '", "Illegal character in path").matching(`\$\{([\w-]+[.-][\w.-]+)\}`).explains(func(s sighting) Finding { return unresolved(s.groups[1]) }),
		when("bad substitution").means(problem(UnresolvedVariable, certain, "The launch script has a ${name} that Hadoop could not expand and that is no shell variable.", "Define the property with -D, or write its value into the site files. bobbin doctor names it.")),

		when("beyond the 'VIRTUAL' memory limit", "beyond virtual memory limits", "exitCode: -103", "Exit status: -103").
			means(problem(ContainerMemoryKill, root, "The NodeManager killed a container for its virtual memory, which a JVM reserves freely without using it.", "Turn the check off, or raise yarn.nodemanager.vmem-pmem-ratio.").setOnCluster("yarn.nodemanager.vmem-check-enabled", false)),
		when("beyond the 'PHYSICAL' memory limit", "beyond physical memory limits", "exitCode: -104", "Exit status: -104", "killed by YARN for exceeding").
			means(problem(ContainerMemoryKill, root, "The NodeManager killed a container that used more memory than it had asked for.", "Enlarge the container (mapreduce.map.memory.mb, mapreduce.reduce.memory.mb or yarn.app.mapreduce.am.resource.mb), or keep -Xmx under 80% of it.")),

		when("subprocess failed with code ").matching(`failed with code (\d+)`).explains(commandFailed),
		when("Cannot run program \"").matching(`Cannot run program "([^"]+)"(?:.*error=(\d+))?`).explains(cannotRun),
		when("Task failed task_").explains(func(s sighting) Finding {
			if !s.has(streamingJob) {
				return Finding{}
			}
			return problem(StreamingCommandFailed, vague, "A task of a streaming job failed, and this log does not say why.", "Read the task's standard error.").run("bobbin", "doctor", s.application())
		}),

		when("InvalidAuxServiceException", "auxService:mapreduce_shuffle does not exist").means(noShuffle()),

		when("Failed to connect to driver").means(driverUnreachable()),
		when("Failed to connect to ").matching(`IOException: Failed to connect to \S*[/:]`).explains(func(s sighting) Finding {
			if !s.has(sparkCallsDriver) {
				return Finding{}
			}
			return driverUnreachable()
		}),
	}
}

func windowsSyntax(cause string) Finding {
	return problem(WindowsSyntax, root, cause, "For MapReduce, ask for a portable launch context. For Flink, submit with bobbin or from Linux. In site files, write {{VARIABLE}} and <CPS>.").
		set("mapreduce.app-submission.cross-platform", true)
}

func unresolved(name string) Finding {
	return problem(UnresolvedVariable, root, "Nothing defines ${"+name+"}; a vendor's scripts usually do.", "Define it with the cluster's value, or write that value into the site files.").set(name, "VALUE")
}

func noShuffle() Finding {
	return problem(ShuffleServiceMissing, certain, "The NodeManagers do not run MapReduce's shuffle service.", "Add it on every node and restart the NodeManagers.").setOnCluster("yarn.nodemanager.aux-services", "mapreduce_shuffle")
}

func driverUnreachable() Finding {
	return problem(ClientUnreachable, certain, "In Spark's client mode the cluster connects back to the driver, and it cannot reach the address that the driver gave.", "Use --deploy-mode cluster, or set spark.driver.host and spark.driver.port to an address that the nodes can reach.")
}

func commandFailed(s sighting) Finding {
	cause, cure := "The streaming command exited with status "+s.groups[1]+".", "Its standard error says why. Try it alone on a sample of the input, then correct it."
	switch s.groups[1] {
	case "127":
		cause, cure = "The streaming command calls a program that the node lacks (status 127).", shipScripts
	case "126":
		cause, cure = "The streaming command calls a file that the node cannot execute (status 126).", shipScripts
	}
	f := problem(StreamingCommandFailed, likely, cause, cure).shownBy(s.clue(scriptError)...)
	if !s.has(scriptError) && s.has(hasApplication) {
		f = f.run("bobbin", "yarn", "logs", "-applicationId", s.application())
	}
	return f
}

const shipScripts = "Ship scripts with -files, name an interpreter that the nodes have, and save scripts with LF line ends."

func cannotRun(s sighting) Finding {
	program := s.groups[1]
	// Streaming gives the full path only of a program that it found.
	if strings.Contains(program, "/./") && s.groups[2] == "2" {
		return badInterpreter(path.Base(program))
	}
	return problem(StreamingCommandFailed, likely+1, fmt.Sprintf("The node cannot run %s.", program), shipScripts)
}

func badInterpreter(script string) Finding {
	return problem(StreamingCommandFailed, likely+1, script+" was shipped, but the interpreter on its #! line was not found. A CRLF line end does that.", "Save it with LF line ends, and name an interpreter that the nodes have.").
		run("perl", "-pi", "-e", `s/\r$//`, script)
}
