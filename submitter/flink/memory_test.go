package flink

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func memoryReader(prefix, settings string) *reader {
	r := &reader{Config: &Config{settings: map[string]setting{}}}
	for _, setting := range strings.Fields(settings) {
		key, value, _ := strings.Cut(setting, "=")
		r.Set(prefix+key, value)
	}
	return r
}

// The figures are those of Flink's own client, in 1.14, 1.20 and 2.2 alike.
func TestJobManagerMemory(t *testing.T) {
	for settings, want := range map[string][3]size{ // heap, overhead, MiB in all
		"process.size=1600m":                {1073741824, 201326592, 1600},
		"heap.size=1024m":                   {1073741824, 201326592, 1600},
		"process.size=1GB":                  {469762048, 201326592, 1024},
		"process.size=2500mebibytes":        {1956642813, 262144003, 2500},
		"process.size=4g":                   {3462817376, 429496736, 4096},
		"process.size=16g":                  {15703474176, 1073741824, 16384},
		"flink.size=3g":                     {3087007744, 387740109, 3697},
		"flink.size=1024m heap.size=512m":   {536870912, 201326592, 1472},
		"heap.size=2g off-heap.size=256m":   {2147483648, 298261622, 2844},
		"process.size=1600m heap.size=700m": {734003200, 541065216, 1600},
	} {
		b := budgetJobManager(memoryReader(jobManagerMemory, settings))
		assert.NoError(t, b.err, settings)
		assert.Equal(t, want, [3]size{b.heapSize, b.overhead, b.process / mebibyte}, settings)
	}
	for _, settings := range []string{
		"", "process.size=512m", "process.size=1600m heap.size=2g", "process.size=1600m flink.size=1200m", "process.size=1.5g",
		"flink.size=1g heap.size=512m off-heap.size=128m", "process.size=2g jvm-overhead.fraction=1",
	} {
		assert.ErrorContains(t, budgetJobManager(memoryReader(jobManagerMemory, settings)).err, jobManagerMemory, settings)
	}
}

func TestTaskManagerMemory(t *testing.T) {
	for settings, want := range map[string]size{
		"process.size=1728m": 1728, "flink.size=1280m": 1728, "task.heap.size=384m managed.size=512m": 1728,
		"process.size=900m": 0, "process.size=1728m task.heap.size=1g": 0, "flink.size=1g managed.size=1g": 0,
	} {
		r := memoryReader(taskManagerMemory, settings)
		process := budgetTaskManager(r, Version{1, 20})
		if assert.Equal(t, want == 0, r.err != nil, "%s: %v", settings, r.err) && want > 0 {
			assert.Equal(t, want, process/mebibyte, settings)
		}
	}
}
