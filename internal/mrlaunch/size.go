package mrlaunch

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Task is the word for a kind of task in MapReduce's keys.
type Task string

// The kinds of task.
const (
	Map    Task = "map"
	Reduce Task = "reduce"
)

// Key is the task's own variant of a key: Map.Key("memory.mb") is mapreduce.map.memory.mb.
func (t Task) Key(suffix string) string { return "mapreduce." + string(t) + "." + suffix }

// JavaOptions are the administrator's and the job's options for the task's JVM.
func (t Task) JavaOptions(job Settings) string {
	return job.Get("mapreduce.admin."+string(t)+".child.java.opts") + " " + cmp.Or(job.Get(t.Key("java.opts")), job.Get("mapred.child.java.opts"))
}

// MemoryMB is the size of the task's container. Where the job gives none it follows from -Xmx, as in
// JobConf.getMemoryRequired.
func (t Task) MemoryMB(job Settings) int64 {
	for _, key := range []string{t.Key("resource.memory-mb"), t.Key("resource.memory")} {
		if size := megabytes(job.Get(key)); size > 0 {
			return size
		}
	}
	if size := whole(job.Get(t.Key("memory.mb"))); size > 0 {
		return size
	}
	heap := HeapMB(t.JavaOptions(job))
	if heap == 0 {
		return 1024
	}
	ratio, err := strconv.ParseFloat(strings.TrimSpace(job.Get("mapreduce.job.heap.memory-mb.ratio")), 32)
	if err != nil || ratio <= 0 {
		ratio = 0.8
	}
	return int64(math.Ceil(float64(float32(heap) / float32(ratio))))
}

// Cores is the number of cores of the task's container.
func (t Task) Cores(job Settings) int64 {
	return max(1, whole(cmp.Or(job.Get(t.Key("resource.vcores")), job.Get(t.Key("cpu.vcores")))))
}

var heapOption = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s).*(?:^|\s)-Xmx(\d+)([gGmMkK]?)(?:$|\s)`) })

// HeapMB is the last -Xmx among Java options, or 0.
func HeapMB(options string) int64 {
	if !strings.Contains(options, "-Xmx") {
		return 0
	}
	match := heapOption().FindStringSubmatch(options)
	if match == nil {
		return 0
	}
	unit := map[string]float64{"": 1 << 20, "k": 1 << 10, "m": 1, "g": 1.0 / (1 << 10)}[strings.ToLower(match[2])]
	return int64(float64(whole(match[1])) / unit)
}

// megabytes reads an amount in YARN's units, such as 2048, 3G or 2Gi.
func megabytes(amount string) int64 {
	amount = strings.TrimSpace(amount)
	digits := strings.TrimRight(amount, " kKMGTi")
	bytes := map[string]float64{"": 1 << 20, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40}
	return int64(float64(whole(digits)) * bytes[strings.TrimSpace(amount[len(digits):])] / (1 << 20))
}

func whole(text string) int64 {
	n, _ := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n
}
