package mapreduce

import (
	"fmt"
	"strings"
)

// The Java classes of the splits that bobbin reads and writes.
const (
	oldFileSplit     = "org.apache.hadoop.mapred.FileSplit"
	newFileSplit     = "org.apache.hadoop.mapreduce.lib.input.FileSplit"
	oldCombinedSplit = "org.apache.hadoop.mapred.lib.CombineFileSplit"
	newCombinedSplit = "org.apache.hadoop.mapreduce.lib.input.CombineFileSplit"
)

// Split is the input of one map task.
type Split struct {
	// Class is the Java class that job.split names. Empty stands for the old API's FileSplit.
	Class string `json:"class"`
	// Ranges has one element, unless the split is a combined one.
	Ranges []FileRange `json:"ranges"`
	// Hosts are the machines that hold the data.
	Hosts []string `json:"hosts,omitempty"`
}

// FileRange is a run of bytes in one file.
type FileRange struct {
	// Path is the file's full name, in the form that fs.ParsePath reads.
	Path   string `json:"path"`
	Start  int64  `json:"start"`
	Length int64  `json:"length"`
}

// Length is the number of bytes in all of the split's ranges.
func (s Split) Length() int64 {
	var total int64
	for _, r := range s.Ranges {
		total += r.Length
	}
	return total
}

// Combined reports whether the split is a CombineFileSplit.
func (s Split) Combined() bool {
	return s.Class == oldCombinedSplit || s.Class == newCombinedSplit
}

// String lists the ranges as PATH:START+LENGTH.
func (s Split) String() string {
	ranges := make([]string, len(s.Ranges))
	for i, r := range s.Ranges {
		ranges[i] = fmt.Sprintf("%s:%d+%d", r.Path, r.Start, r.Length)
	}
	return strings.Join(ranges, ",")
}
