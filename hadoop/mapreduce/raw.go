package mapreduce

import (
	"context"

	"github.com/bobbin/bobbin/hadoop/conf"
)

// RawFunctions stand in for a streaming job's commands when the job runs in-process. Each function gets the keys and
// values that its command would read, and emits those that Hadoop would parse from its output, all without separators
// or lengths. Formats, partitioner and comparator come from the job's configuration, as they do for commands.
//
// A nil function leaves its command in place. Functions run concurrently, one call for each task; Combine is called
// for each sorted partition of a map's output. A panic fails the task with its stack.
type RawFunctions struct {
	Map     func(ctx context.Context, task RawTask, in RawRecords, emit RawEmit) error
	Combine func(ctx context.Context, task RawTask, in RawGroups, emit RawEmit) error
	Reduce  func(ctx context.Context, task RawTask, in RawGroups, emit RawEmit) error
}

// RawRecords are a map's input. A record's bytes are valid until the next call.
type RawRecords interface {
	// Next returns false at the end, and also when reading has failed, which fails the task.
	Next() (key, value []byte, ok bool)
}

// RawGroups are sorted records, grouped by identical keys.
type RawGroups interface {
	// NextKey skips what is left of the current group. The key is valid until the next call of NextKey.
	NextKey() (key []byte, ok bool)
	// NextValue returns false at the end of the group. The value is valid until the next call of either method.
	NextValue() (value []byte, ok bool)
}

// RawEmit takes one record, and does not keep its bytes. Only one goroutine may call it at a time.
type RawEmit = func(key, value []byte) error

// RawTask is the task attempt that calls a function. Its methods are safe for concurrent use.
type RawTask interface {
	// Conf is the job's configuration with the task's own keys, such as mapreduce.map.input.file.
	Conf() *conf.Conf
	// Dir is the folder that holds the job's side files.
	Dir() string
	// Count raises a counter.
	Count(group, name string, amount int64)
	// SetStatus sets the attempt's status message, and shows that it is alive.
	SetStatus(message string)
}
