package flink

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// The prefixes of the memory keys, and the keys that both processes have.
const (
	jobManagerMemory  = "jobmanager.memory."
	taskManagerMemory = "taskmanager.memory."

	processSize = "process.size"
	flinkSize   = "flink.size"
)

// times multiplies as MemorySize does: by the factor's decimal form, dropping the fraction of a byte.
func (s size) times(factor float64) size {
	product, _ := new(big.Rat).SetString(strconv.FormatFloat(factor, 'f', -1, 64))
	product.Mul(product, big.NewRat(int64(s), 1))
	whole := new(big.Int).Quo(product.Num(), product.Denom())
	if !whole.IsInt64() {
		return unlimited
	}
	return min(size(whole.Int64()), unlimited)
}

// share is a part of memory that is a fraction of a total, held within limits.
type share struct {
	key      string
	fraction float64
	min, max size
}

func (s share) of(total size) size { return min(max(total.times(s.fraction), s.min), s.max) }

// beside is the share of a total whose other parts are given.
func (s share) beside(others size) size {
	return min(max(others.times(s.fraction/(1-s.fraction)), s.min), s.max)
}

// budget divides the memory of one process, by the rules of ProcessMemoryUtils.
// A process is Flink's own memory, the JVM's metaspace, and the JVM's overhead.
type budget struct {
	*reader
	prefix                       string
	process, metaspace, overhead size
}

func (b *budget) given(name string) bool               { return b.has(b.prefix + name) }
func (b *budget) part(name string, fallback size) size { return b.size(b.prefix+name, fallback) }

func (b *budget) share(name string, least, most size) share {
	s := share{b.prefix + name, b.fraction(b.prefix+name+".fraction", 0.1), b.part(name+".min", least), b.part(name+".max", most)}
	if s.min > s.max {
		b.fail("%s.min (%s) is more than %[1]s.max (%[3]s)", s.key, s.min, s.max)
	}
	return s
}

func (b *budget) mismatch(format string, args ...any) {
	var given []string
	for _, key := range b.Keys() {
		if strings.HasPrefix(key, b.prefix) {
			given = append(given, key+"="+b.Get(key))
		}
	}
	b.fail("the memory settings do not add up (%s): %s", strings.Join(given, ", "), fmt.Sprintf(format, args...))
}

// remainder checks that what is left for a share is within its limits.
func (b *budget) remainder(s share, left size) size {
	if left < s.min || left > s.max {
		b.mismatch("they leave %s for %s, which is not between its min (%s) and its max", left, s.key, s.min)
	}
	return left
}

// settle finds Flink's own memory, and from it the rest. fromParts is that memory if the parts that were given fix it, or 0.
func (b *budget) settle(fromParts size) (flink size) {
	b.metaspace = b.part("jvm-metaspace.size", 256*mebibyte)
	overhead := b.share("jvm-overhead", 192*mebibyte, 1024*mebibyte)
	flink, b.process = b.part(flinkSize, fromParts), b.part(processSize, 0)
	switch fixed := b.given(flinkSize) || fromParts > 0; {
	case fixed && b.given(processSize):
		b.overhead = b.remainder(overhead, b.process-flink-b.metaspace)
	case fixed:
		b.overhead = overhead.beside(flink + b.metaspace)
		b.process = flink + b.metaspace + b.overhead
	case b.given(processSize):
		b.overhead = overhead.of(b.process)
		flink = b.process - b.metaspace - b.overhead
	default:
		b.fail("neither %s%s nor %[1]s%[3]s is set in %s", b.prefix, processSize, flinkSize, cmp.Or(b.file, "the configuration"))
	}
	return flink
}

// heap checks what the other parts leave for the heap.
func (b *budget) heap(left size) size {
	if left <= 0 {
		b.mismatch("the parts beside the heap need %s more than there is", -left)
	}
	return left
}

// jobManagerBudget is the JobManager's memory, which its command line spells out.
type jobManagerBudget struct {
	budget
	heapSize, offHeap size
}

func budgetJobManager(r *reader) jobManagerBudget {
	b := jobManagerBudget{budget: budget{reader: r, prefix: jobManagerMemory}}
	b.heapSize, b.offHeap = b.part("heap.size", 0), b.part("off-heap.size", 128*mebibyte)
	if !b.given("heap.size") {
		b.heapSize = b.heap(b.settle(0) - b.offHeap)
		return b
	}
	left := b.settle(b.heapSize+b.offHeap) - b.heapSize
	if left < 0 || b.given("off-heap.size") && left != b.offHeap {
		b.mismatch("heap and off-heap memory are not %s together", flinkSize)
	}
	b.offHeap = left
	return b
}

func (b jobManagerBudget) jvmOptions() string {
	direct := ""
	if b.bool(jobManagerMemory + "enable-jvm-direct-memory-limit") {
		direct = fmt.Sprintf(" -XX:MaxDirectMemorySize=%d", b.offHeap)
	}
	return fmt.Sprintf("-Xmx%d -Xms%[1]d%s -XX:MaxMetaspaceSize=%d", b.heapSize, direct, b.metaspace)
}

func (b jobManagerBudget) arguments() string {
	return fmt.Sprintf("-D %[1]soff-heap.size=%[2]db -D %[1]sjvm-overhead.min=%[3]db -D %[1]sjvm-metaspace.size=%[4]db "+
		"-D %[1]sheap.size=%[5]db -D %[1]sjvm-overhead.max=%[3]db", jobManagerMemory, b.offHeap, b.overhead, b.metaspace, b.heapSize)
}

// budgetTaskManager checks what the JobManager will work out (TaskExecutorFlinkMemoryUtils), and gives the process's size.
func budgetTaskManager(r *reader, version Version) size {
	b := budget{reader: r, prefix: taskManagerMemory}
	networkMax := 1024 * mebibyte
	if version.AtLeast(1, 17) {
		networkMax = unlimited
	}
	network := b.share("network", 64*mebibyte, networkMax)
	taken := b.part("framework.heap.size", 128*mebibyte) + b.part("framework.off-heap.size", 128*mebibyte) +
		b.part("task.off-heap.size", 0) + b.part("task.heap.size", 0) + b.part("managed.size", 0)
	var fromParts size
	if b.given("task.heap.size") && b.given("managed.size") {
		fromParts = taken + network.beside(taken)
	}
	flink := b.settle(fromParts)
	if !b.given("managed.size") {
		taken += flink.times(b.fraction(taskManagerMemory+"managed.fraction", 0.4))
	}
	if b.given("task.heap.size") {
		b.remainder(network, flink-taken)
	} else {
		b.heap(flink - taken - network.of(flink))
	}
	return b.process
}

// adoptOldMemoryKeys reads the keys from before Flink 1.11, which on YARN mean the whole process.
func adoptOldMemoryKeys(c *Config) {
	for old, prefix := range map[string]string{"jobmanager.heap.size": jobManagerMemory, "taskmanager.heap.size": taskManagerMemory} {
		if c.has(old) {
			c.setDefault(prefix+processSize, c.Get(old))
		}
	}
}
