package mapreduce

import (
	"cmp"
	"strings"
	"sync"
)

// currentGroupName maps the group names of Hadoop 1, which Hadoop still accepts, to today's.
func currentGroupName(name string) string {
	switch name {
	case "org.apache.hadoop.mapred.Task$Counter":
		return TaskCounters
	case "org.apache.hadoop.mapred.JobInProgress$Counter":
		return JobCounters
	case "FileSystemCounters":
		return FileSystemCounters
	}
	return name
}

// groupRank puts the framework's three groups before all others, as AbstractCounters does.
func groupRank(name string) int {
	if name == FileSystemCounters || name == JobCounters || name == TaskCounters {
		return 0
	}
	return 1
}

// groupDisplayName keeps the trailing spaces of Hadoop's resource bundles.
func groupDisplayName(name string) string {
	switch name {
	case FileSystemCounters:
		return "File System Counters"
	case JobCounters:
		return "Job Counters "
	case TaskCounters:
		return "Map-Reduce Framework"
	case InputCounters:
		return "File Input Format Counters "
	case OutputCounters:
		return "File Output Format Counters "
	}
	return name
}

// counterDescription is how a counter is shown, and where in its group.
type counterDescription struct {
	scheme  string
	rank    int
	display string
}

func (d counterDescription) compare(other counterDescription) int {
	return cmp.Or(cmp.Compare(d.scheme, other.scheme), cmp.Compare(d.rank, other.rank), cmp.Compare(d.display, other.display))
}

func describeCounter(group, name string) counterDescription {
	if group == FileSystemCounters {
		scheme, kind, _ := strings.Cut(name, "_")
		if known, ok := knownCounters()[group][kind]; ok {
			return counterDescription{scheme: scheme, rank: known.rank, display: scheme + ": " + known.display}
		}
	} else if known, ok := knownCounters()[group][name]; ok {
		return known
	}
	return counterDescription{display: name}
}

var knownCounters = sync.OnceValue(func() map[string]map[string]counterDescription {
	inOrder := func(table string) map[string]counterDescription {
		group := map[string]counterDescription{}
		for rank, line := range strings.Split(table, "\n") {
			name, display, _ := strings.Cut(line, "=")
			group[name] = counterDescription{rank: rank + 1, display: cmp.Or(display, name)}
		}
		return group
	}
	return map[string]map[string]counterDescription{
		FileSystemCounters: inOrder(fileSystemCounterNames),
		JobCounters:        inOrder(jobCounterNames),
		TaskCounters:       inOrder(taskCounterNames),
		InputCounters:      inOrder("BYTES_READ=Bytes Read"),
		OutputCounters:     inOrder("BYTES_WRITTEN=Bytes Written"),
	}
})

const fileSystemCounterNames = `BYTES_READ=Number of bytes read
BYTES_WRITTEN=Number of bytes written
READ_OPS=Number of read operations
LARGE_READ_OPS=Number of large read operations
WRITE_OPS=Number of write operations
BYTES_READ_EC=Number of bytes read erasure-coded`

const jobCounterNames = `NUM_FAILED_MAPS=Failed map tasks
NUM_FAILED_REDUCES=Failed reduce tasks
NUM_KILLED_MAPS=Killed map tasks
NUM_KILLED_REDUCES=Killed reduce tasks
TOTAL_LAUNCHED_MAPS=Launched map tasks
TOTAL_LAUNCHED_REDUCES=Launched reduce tasks
OTHER_LOCAL_MAPS=Other local map tasks
DATA_LOCAL_MAPS=Data-local map tasks
RACK_LOCAL_MAPS=Rack-local map tasks
SLOTS_MILLIS_MAPS=Total time spent by all maps in occupied slots (ms)
SLOTS_MILLIS_REDUCES=Total time spent by all reduces in occupied slots (ms)
FALLOW_SLOTS_MILLIS_MAPS=Total time spent by all maps waiting after reserving slots (ms)
FALLOW_SLOTS_MILLIS_REDUCES=Total time spent by all reduces waiting after reserving slots (ms)
TOTAL_LAUNCHED_UBERTASKS
NUM_UBER_SUBMAPS
NUM_UBER_SUBREDUCES
NUM_FAILED_UBERTASKS
TASKS_REQ_PREEMPT=Tasks that have been asked to preempt
CHECKPOINTS=Number of checkpoints reported
CHECKPOINT_BYTES=Total amount of bytes in checkpoints
CHECKPOINT_TIME=Total time spent checkpointing (ms)
MILLIS_MAPS=Total time spent by all map tasks (ms)
MILLIS_REDUCES=Total time spent by all reduce tasks (ms)
VCORES_MILLIS_MAPS=Total vcore-milliseconds taken by all map tasks
VCORES_MILLIS_REDUCES=Total vcore-milliseconds taken by all reduce tasks
MB_MILLIS_MAPS=Total megabyte-milliseconds taken by all map tasks
MB_MILLIS_REDUCES=Total megabyte-milliseconds taken by all reduce tasks`

const taskCounterNames = `MAP_INPUT_RECORDS=Map input records
MAP_OUTPUT_RECORDS=Map output records
MAP_SKIPPED_RECORDS=Map skipped records
MAP_OUTPUT_BYTES=Map output bytes
MAP_OUTPUT_MATERIALIZED_BYTES=Map output materialized bytes
SPLIT_RAW_BYTES=Input split bytes
COMBINE_INPUT_RECORDS=Combine input records
COMBINE_OUTPUT_RECORDS=Combine output records
REDUCE_INPUT_GROUPS=Reduce input groups
REDUCE_SHUFFLE_BYTES=Reduce shuffle bytes
REDUCE_INPUT_RECORDS=Reduce input records
REDUCE_OUTPUT_RECORDS=Reduce output records
REDUCE_SKIPPED_GROUPS=Reduce skipped groups
REDUCE_SKIPPED_RECORDS=Reduce skipped records
SPILLED_RECORDS=Spilled Records
SHUFFLED_MAPS=Shuffled Maps 
FAILED_SHUFFLE=Failed Shuffles
MERGED_MAP_OUTPUTS=Merged Map outputs
GC_TIME_MILLIS=GC time elapsed (ms)
CPU_MILLISECONDS=CPU time spent (ms)
PHYSICAL_MEMORY_BYTES=Physical memory (bytes) snapshot
VIRTUAL_MEMORY_BYTES=Virtual memory (bytes) snapshot
COMMITTED_HEAP_BYTES=Total committed heap usage (bytes)
MAP_PHYSICAL_MEMORY_BYTES_MAX=Peak Map Physical memory (bytes)
MAP_VIRTUAL_MEMORY_BYTES_MAX=Peak Map Virtual memory (bytes)
REDUCE_PHYSICAL_MEMORY_BYTES_MAX=Peak Reduce Physical memory (bytes)
REDUCE_VIRTUAL_MEMORY_BYTES_MAX=Peak Reduce Virtual memory (bytes)`
