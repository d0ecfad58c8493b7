package doctor

import (
	"fmt"
	"strings"
)

const chooseQueue = "Set mapreduce.job.queuename (in Flink, yarn.application.queue; in Spark, --queue) to a running leaf queue that is open to the user. bobbin doctor lists them."

// schedulerSymptoms are those of the ResourceManager turning an application away or keeping it waiting.
func schedulerSymptoms() []symptom {
	rejected := func(why string) func(sighting) Finding {
		return func(s sighting) Finding {
			return problem(QueueRejected, certain, fmt.Sprintf("The queue %s %s.", s.groups[1], why), chooseQueue).run("bobbin", "doctor")
		}
	}
	return []symptom{
		when("to unknown queue", "The specified queue '").matching(`(?:unknown queue ?: *|specified queue ')([^\s']*)`).explains(rejected("does not exist")),
		when("to non-leaf queue").matching(`non-leaf queue ?: *(\S*[^\s.])?`).explains(rejected("is a parent, and takes no applications")),
		when(" is STOPPED").matching(`Queue (\S+) is STOPPED`).explains(rejected("is stopped")),
		when("does not have permission to submit", "cannot submit applications to queue").matching(`to queue (\S*[^\s.])`).explains(rejected("is closed to this user")),
		when("cannot accept submission of application").matching(`Queue (\S+) already has`).explains(rejected("has as many applications as it may")),
		when("rejected by placement rules", "rejected by queue placement policy", "queue is null or empty", "is not a leaf queue", "Failed to place application").
			means(problem(QueueRejected, certain, "The scheduler found no queue for the application.", chooseQueue)),

		when("cluster resource is empty").whileWaiting().means(noNodes()),
		when("AM resource limit exceeded", "exceeds maximum AM resource allowed").whileWaiting().
			means(problem(StuckAccepted, certain, "The queue's share for application masters is used up.", "Wait for the queue's other applications or stop them, or raise the share.").
				setOnCluster("yarn.scheduler.capacity.maximum-am-resource-percent", 1).run("bobbin", "yarn", "application", "-list")),
		when("waiting for resources to be assigned for AM").whileWaiting().
			means(problem(StuckAccepted, likely, "No node has room for the application master.", "Wait for other applications or stop them, add a node, or lower yarn.app.mapreduce.am.resource.mb.").run("bobbin", "yarn", "application", "-list")),
		when("Deployment took more than 60 seconds").whileWaiting().explains(func(s sighting) Finding {
			return problem(StuckAccepted, possible, "The application has not left the queue.", "Ask the cluster why.").run("bobbin", "doctor", s.application())
		}),
		when("Running job: job_1", "(state: ACCEPTED)", "waiting for AM container to Register", "State : ACCEPTED").whileWaiting().explains(func(s sighting) Finding {
			return problem(StuckAccepted, vague, "The log ends before the application's master has started.", "If it stays so, ask the cluster why.").run("bobbin", "doctor", s.application()).warning()
		}),

		when("greater than maximum allowed allocation").matching(`type=\[([\w-]+)\].*?<memory:(\d+), vCores:(\d+).*?allocation=<memory:(\d+), vCores:(\d+)`).explains(func(s sighting) Finding {
			if s.groups[1] == "vcores" {
				return aboveLimit("yarn.app.mapreduce.am.resource.cpu-vcores", number(s.groups[3]), number(s.groups[5]))
			}
			return aboveLimit("yarn.app.mapreduce.am.resource.mb", number(s.groups[2]), number(s.groups[4]))
		}),
		when("supported max container capability").matching(`(map|reduce)ResourceRequest: ?<memory:(\d+), vCores:(\d+).*?<memory:(\d+), vCores:(\d+)`).explains(func(s sighting) Finding {
			if asked, limit := number(s.groups[2]), number(s.groups[4]); asked > limit {
				return aboveLimit("mapreduce."+s.groups[1]+".memory.mb", asked, limit)
			}
			return aboveLimit("mapreduce."+s.groups[1]+".cpu.vcores", number(s.groups[3]), number(s.groups[5]))
		}),
		when("InvalidResourceRequestException", "supported max container capability", "does not have the requested resources", "is above the max threshold", "Requested more memory than configured max", "exceeds the maximum number of virtual cores").
			means(problem(RequestAboveLimit, likely, "A container asks for more memory or cores than the cluster gives to one.", "Ask for less, or raise both yarn.scheduler.maximum-allocation-mb and yarn.nodemanager.resource.memory-mb (or their vcores keys).")),
	}
}

func noNodes() Finding {
	return problem(StuckAccepted, certain, "The cluster has no healthy node.", "Start a NodeManager. A node whose disk is over 90% full counts as unhealthy: free space on it.").run("bobbin", "yarn", "node", "-list", "-all")
}

func aboveLimit(key string, asked, limit int) Finding {
	unit, raise := "MB", "yarn.scheduler.maximum-allocation-mb and yarn.nodemanager.resource.memory-mb"
	if strings.HasSuffix(key, "vcores") {
		unit, raise = "cores", "yarn.scheduler.maximum-allocation-vcores and yarn.nodemanager.resource.cpu-vcores"
	}
	return problem(RequestAboveLimit, certain, fmt.Sprintf("A container asks for %d %s, and the cluster gives one at most %d.", asked, unit, limit),
		"Ask for less (this is MapReduce's key), or raise both "+raise+" on the cluster.").set(key, limit)
}
