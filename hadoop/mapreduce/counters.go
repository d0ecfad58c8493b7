package mapreduce

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// The names of Hadoop's own counter groups.
const (
	FileSystemCounters = "org.apache.hadoop.mapreduce.FileSystemCounter"
	JobCounters        = "org.apache.hadoop.mapreduce.JobCounter"
	TaskCounters       = "org.apache.hadoop.mapreduce.TaskCounter"
	InputCounters      = "org.apache.hadoop.mapreduce.lib.input.FileInputFormatCounter"
	OutputCounters     = "org.apache.hadoop.mapreduce.lib.output.FileOutputFormatCounter"
)

// Counters are the counters of a job or a task, in the order in which Hadoop prints them. The zero value is empty.
type Counters []CounterGroup

// CounterGroup is a named set of counters.
type CounterGroup struct {
	Name        string    `json:"name"`
	DisplayName string    `json:"displayName"`
	Counters    []Counter `json:"counters"`
}

// Counter is one named number.
type Counter struct {
	Name        string `json:"name"`
	DisplayName string `json:"displayName"`
	Value       int64  `json:"value"`
}

// Add raises a counter by amount, and makes it if it is new. Hadoop's own counters get their usual display names.
func (c *Counters) Add(group, name string, amount int64) {
	c.counter(group, "", name, "").Value += amount
}

// Merge adds all of other, which may be in any order, and keeps its display names.
func (c *Counters) Merge(other Counters) {
	for _, group := range other {
		for _, counter := range group.Counters {
			c.counter(group.Name, group.DisplayName, counter.Name, counter.DisplayName).Value += counter.Value
		}
	}
}

// Clone returns a copy that shares nothing with c.
func (c Counters) Clone() Counters {
	clone := slices.Clone(c)
	for i := range clone {
		clone[i].Counters = slices.Clone(clone[i].Counters)
	}
	return clone
}

func (c *Counters) counter(groupName, groupDisplay, name, display string) *Counter {
	groupName = currentGroupName(groupName)
	g, found := slices.BinarySearchFunc(*c, groupName, func(g CounterGroup, name string) int {
		return cmp.Or(cmp.Compare(groupRank(g.Name), groupRank(name)), cmp.Compare(g.Name, name))
	})
	if !found {
		*c = slices.Insert(*c, g, CounterGroup{Name: groupName, DisplayName: cmp.Or(groupDisplay, groupDisplayName(groupName))})
	}
	group := &(*c)[g]
	if i := slices.IndexFunc(group.Counters, func(c Counter) bool { return c.Name == name }); i >= 0 {
		return &group.Counters[i]
	}
	added := describeCounter(groupName, name)
	i, _ := slices.BinarySearchFunc(group.Counters, added, func(c Counter, added counterDescription) int {
		return describeCounter(groupName, c.Name).compare(added)
	})
	group.Counters = slices.Insert(group.Counters, i, Counter{Name: name, DisplayName: cmp.Or(display, added.display)})
	return &group.Counters[i]
}

// Lookup returns a counter's value, and whether the counter exists.
func (c Counters) Lookup(group, name string) (int64, bool) {
	group = currentGroupName(group)
	for _, g := range c {
		if g.Name != group {
			continue
		}
		for _, counter := range g.Counters {
			if counter.Name == name {
				return counter.Value, true
			}
		}
	}
	return 0, false
}

// Value returns a counter's value, or 0 if there is no such counter.
func (c Counters) Value(group, name string) int64 {
	value, _ := c.Lookup(group, name)
	return value
}

// Len is the number of counters in all groups.
func (c Counters) Len() int {
	total := 0
	for _, group := range c {
		total += len(group.Counters)
	}
	return total
}

// String lays the counters out as Hadoop prints them at the end of a job.
func (c Counters) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Counters: %d", c.Len())
	for _, group := range c {
		fmt.Fprintf(&text, "\n\t%s", group.DisplayName)
		for _, counter := range group.Counters {
			fmt.Fprintf(&text, "\n\t\t%s=%d", counter.DisplayName, counter.Value)
		}
	}
	return text.String()
}

// MapInputRecords is the number of records that the maps read.
func (c Counters) MapInputRecords() int64 { return c.Value(TaskCounters, "MAP_INPUT_RECORDS") }

// MapOutputRecords is the number of records that the maps emitted.
func (c Counters) MapOutputRecords() int64 { return c.Value(TaskCounters, "MAP_OUTPUT_RECORDS") }

// CombineInputRecords is the number of records that the combiner read.
func (c Counters) CombineInputRecords() int64 { return c.Value(TaskCounters, "COMBINE_INPUT_RECORDS") }

// CombineOutputRecords is the number of records that the combiner emitted.
func (c Counters) CombineOutputRecords() int64 {
	return c.Value(TaskCounters, "COMBINE_OUTPUT_RECORDS")
}

// ReduceInputGroups is the number of distinct keys that the reduces read.
func (c Counters) ReduceInputGroups() int64 { return c.Value(TaskCounters, "REDUCE_INPUT_GROUPS") }

// ReduceInputRecords is the number of records that the reduces read.
func (c Counters) ReduceInputRecords() int64 { return c.Value(TaskCounters, "REDUCE_INPUT_RECORDS") }

// ReduceOutputRecords is the number of records that the reduces emitted.
func (c Counters) ReduceOutputRecords() int64 { return c.Value(TaskCounters, "REDUCE_OUTPUT_RECORDS") }
