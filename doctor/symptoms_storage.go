package doctor

import (
	"fmt"
	"strings"
)

const publishDataNode = "Publish the DataNode's transfer port (9866) under the same number, set dfs.datanode.hostname to a name that the client reaches, and set dfs.client.use.datanode.hostname to true to dial that name, or false to dial the IP address."

// storageSymptoms are those of HDFS and of the job's files.
func storageSymptoms() []symptom {
	return []symptom{
		when("could only be written to 0", "replicated to 0 nodes").matching(`(?:written|replicated) to 0(?:.*There are (\d+) datanode)?`).explains(noDataNode),
		when("Exception in createBlockOutputStream", "Could not obtain block", "BlockMissingException", "No live nodes contain").
			means(dataNodeOutOfReach()),
		when(":9866", ":50010", "the DataNode at ").matching(`dial tcp|no such host|cannot reach|closed the connection|connection reset|broken pipe|wsa(recv|send): |was silent`).
			means(dataNodeOutOfReach()),

		when("Permission denied: user=").matching(`user=([^,\s]+), access=(\w+), inode="([^"]*)"`).explains(func(s sighting) Finding {
			return denied(s.groups[1], s.groups[2], s.groups[3])
		}),
		when("The ownership on the staging directory").matching(`directory (?:\w+://[^/]*)?(\S+) is not as expected(?:.*submitter (\S+))?`).explains(func(s sighting) Finding {
			return foreignStaging(s.groups[2], s.groups[1])
		}),

		when("Name node is in safe mode", "SafeModeException").explains(func(s sighting) Finding {
			switch {
			case s.has(safeModeLacksDisk):
				return problem(SafeMode, root, "The NameNode is in safe mode because its disk is nearly full.", "Free space on the NameNode, then leave safe mode.").shownBy(s.clue(safeModeLacksDisk)...).run("hdfs", "dfsadmin", "-safemode", "leave")
			case s.has(manualSafeMode):
				return problem(SafeMode, root, "Someone put the NameNode in safe mode.", "When they are done, leave it.").shownBy(s.clue(manualSafeMode)...).run("hdfs", "dfsadmin", "-safemode", "leave")
			case s.has(safeModeLacksBlocks):
				return problem(SafeMode, root, "The NameNode is in safe mode until DataNodes report the missing blocks.", "Start the DataNodes that are down, then wait.").shownBy(s.clue(safeModeLacksBlocks)...).run("hdfs", "dfsadmin", "-safemode", "wait")
			}
			return inSafeMode()
		}),

		when("Output directory ").matching(`Output directory (.+?) already exists`).explains(func(s sighting) Finding { return outputExists(s.groups[1]) }),
		when("Input path does not exist: ", "Input Pattern ", "Path does not exist: ").matching(`(?:does not exist: |Input Pattern )(\S+)`).explains(func(s sighting) Finding {
			path := s.groups[1]
			if strings.HasPrefix(path, "file:") && s.has(javaLocalJob) {
				return problem(ConfigNotLoaded, likely, "The input was looked for on the local disk, as "+path+", by a job that runs inside the client: either no site file was read, or the path is wrong.", loadSiteFiles).shownBy(s.clue(javaLocalJob)...)
			}
			if strings.HasPrefix(path, "file:") && s.has(meantForYARN) {
				return problem(ConfigNotLoaded, likely, "A job for YARN looked for its input on the local disk, as "+path+". Paths without a scheme do that when core-site.xml is not read.", loadSiteFiles)
			}
			return inputMissing(path)
		}),
		when("Not a file: ").means(problem(JobPaths, possible, "An input folder holds a subfolder.", "Name the files with a glob, or read folders recursively.").set("mapreduce.input.fileinputformat.input.dir.recursive", true)),

		when("changed on src filesystem").matching(`(?:Resource (\S+) )?changed on src`).explains(func(s sighting) Finding {
			return problem(ResourceChanged, certain, strings.TrimSpace(s.groups[1]+" was overwritten after the job was submitted, or differs between machines."), "Submit again. Stage files for each application, or give shared ones versioned names and never overwrite them.")
		}),
		when("File does not exist: ").matching(`File does not exist: (hdfs:\S+)`).explains(func(s sighting) Finding {
			if !s.has(localizationFailed) {
				return Finding{}
			}
			return problem(ResourceChanged, possible, s.groups[1]+" was gone when a node came to fetch it.", "Submit again, and keep the file until the application has ended.")
		}),
	}
}

func noDataNode(s sighting) Finding {
	switch {
	case s.groups[1] == "0":
		return noDataNodeRuns()
	case s.has(dataNodeRefused):
		return problem(DataNodeUnreachable, certain, "The client cannot reach any DataNode at the address that the NameNode gives out.", publishDataNode).shownBy(s.clue(dataNodeRefused)...)
	}
	return problem(DataNodeUnreachable, certain, "No DataNode took the block. The log shows no failed connection, so they are probably too full for a block of dfs.blocksize.",
		"Free space or lower dfs.blocksize. If they have room: "+publishDataNode).run("hdfs", "dfsadmin", "-report")
}

func noDataNodeRuns() Finding {
	return problem(DataNodeUnreachable, certain, "No DataNode is running.", "Start one. If it stops again, its log says why.").run("hdfs", "--daemon", "start", "datanode")
}

func dataNodeOutOfReach() Finding {
	return problem(DataNodeUnreachable, likely+1, "The client cannot reach a DataNode at the address that the NameNode gives out.", publishDataNode)
}

func denied(user, access, inode string) Finding {
	cause := fmt.Sprintf("%s has no %s access to %s.", user, access, inode)
	switch {
	case inode == "/user":
		home := "/user/" + user
		return problem(StagingDenied, certain, user+" has no home folder on HDFS, and may not make one.", "As the HDFS superuser, make it.").
			run("bobbin", "fs", "-mkdir", "-p", home).run("bobbin", "fs", "-chown", user, home)
	case strings.HasPrefix("/tmp/hadoop-yarn/staging", inode) && inode != "/":
		// The default staging path is shared by all users.
		return problem(StagingDenied, certain, cause, "As the HDFS superuser, open the shared folder; or set yarn.app.mapreduce.am.staging-dir to a folder that the user can write.").
			run("bobbin", "fs", "-chmod", "1777", inode)
	}
	return problem(StagingDenied, certain, cause, "Have its owner grant the access, or use another folder: for staging, set yarn.app.mapreduce.am.staging-dir (in Flink, yarn.staging-directory). With simple authentication, HADOOP_USER_NAME chooses the user.").
		run("bobbin", "fs", "-ls", "-d", inode)
}

func foreignStaging(user, dir string) Finding {
	f := problem(StagingDenied, certain, "The staging folder "+dir+" belongs to another user.", "As the HDFS superuser, give it to the user who submits.")
	if user == "" {
		return f
	}
	return f.run("bobbin", "fs", "-chown", "-R", user, dir)
}

func inSafeMode() Finding {
	return problem(SafeMode, root, "The NameNode is in safe mode, so nothing can be written.", "If it has just started, wait. Otherwise restore the DataNodes or free its disk; if someone turned safe mode on, use -safemode leave.").
		run("hdfs", "dfsadmin", "-safemode", "wait")
}

// outputExists does not outweigh other causes: a first attempt that failed for one of them leaves the folder behind.
func outputExists(path string) Finding {
	return problem(JobPaths, possible+1, "The output folder "+path+" exists already.", "Choose another, or move this one aside.").run("bobbin", "fs", "-mv", path, path+".old")
}

func inputMissing(path string) Finding {
	if strings.HasPrefix(path, "file:") {
		return problem(JobPaths, likely-1, "The input "+path+" does not exist.", "Correct the path.")
	}
	return problem(JobPaths, likely, "The input "+path+" does not exist.", "A path without a scheme is on the cluster, and a relative one starts at the HDFS home folder. Correct it, or upload the input with bobbin fs -put.")
}
