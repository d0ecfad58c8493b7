package mapreduce

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

// A task's command line is PROGRAM taskFlag NUMBER STEP, where NUMBER is the program's place in the call of Main.
const taskFlag = "--bobbin-task"

// TaskProgram is the name under which tasks find a Go job's program.
const TaskProgram = "bobbin-task"

// Program is a job's code that is written in Go. Only *Go implements it; its methods are for package submitter.
type Program interface {
	Code
	// RunTask does what the task's command does, in this process.
	RunTask(ctx context.Context, command, env []string, dir string, stdin io.Reader, stdout, stderr io.Writer) error
	// SourceDir is the folder in which the caller of Main was compiled.
	SourceDir() string

	register(registration)
}

// registration is what Main tells a program.
type registration struct {
	number    int // from 1
	sourceDir string
	tables    *sync.Pool // empty combine tables, which maps in one process hand on
}

func (r *registration) register(given registration) { *r = given }

// SourceDir is the folder in which the caller of Main was compiled.
func (r *registration) SourceDir() string { return r.sourceDir }

// Main lets this executable serve as the tasks of its own jobs. Call it first thing in main or TestMain, always with
// the same programs in the same order. In a task it runs the task and exits; anywhere else it returns at once.
func Main(programs ...Program) {
	_, caller, _, _ := runtime.Caller(1)
	for i, program := range programs {
		program.register(registration{number: i + 1, sourceDir: filepath.Dir(caller), tables: new(sync.Pool)})
	}
	if len(os.Args) != 4 || os.Args[1] != taskFlag {
		return
	}
	if err := runTask(programs); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func runTask(programs []Program) error {
	number, err := strconv.Atoi(os.Args[2])
	if err != nil || number < 1 || number > len(programs) {
		return fmt.Errorf("the job is program number %s, and this executable gave %d to mapreduce.Main", os.Args[2], len(programs))
	}
	records := os.Stdout
	os.Stdout = os.Stderr // or a stray fmt.Println would corrupt the records
	return programs[number-1].RunTask(context.Background(), os.Args, os.Environ(), ".", os.Stdin, records, os.Stderr)
}

// Go is a job's code as Go functions. Maps emit pairs of K and V; reduces emit pairs of OutK and OutV, which become
// lines of tab-separated text.
//
// The four types are strings, numbers, bools, or slices, arrays or structs of those. Keys sort as their values do, a
// struct field by field; the tag `mapreduce:"desc"` reverses a field. Tasks run side by side, and on a cluster in other
// processes, so the functions must share nothing that changes. An error or a panic fails the task.
type Go[K, V, OutK, OutV any] struct {
	// Map is called for each line of input. Where the input format has keys, a line is the key, a tab and the value.
	Map func(task *Task, line string, emit func(K, V)) error
	// Combine merges two values of one key, so that less is shuffled. It may be called any number of times, in any order.
	Combine func(a, b V) V
	// Reduce is called for each key, in order. Without it, or in a map-only job, the maps' pairs are the output.
	Reduce func(task *Task, key K, values *Values[V], emit func(OutK, OutV)) error

	// Partition chooses a key's reducer, from 0 to reducers-1. The default goes by a hash of the key.
	Partition func(key K, reducers int) int
	// SortValues makes each key's values reach Reduce in order: a secondary sort.
	SortValues bool

	registration
}

// routed reports whether keys end in bytes that say where they go.
func (g *Go[K, V, OutK, OutV]) routed() bool { return g.Partition != nil || g.SortValues }

// configure makes a streaming job whose commands are the program, with raw bytes between them.
func (g *Go[K, V, OutK, OutV]) configure(s *settings) error {
	if g.number == 0 {
		return errors.New("a Go job's program must be passed to mapreduce.Main, first thing in main or TestMain, so that it can run as a task")
	}
	if g.Map == nil {
		return errors.New("a Go job needs a Map function")
	}
	_, wireErr := newWire[K, V](g.routed(), g.SortValues)
	mapOutput, mapErr := newLineWriter[K, V](nil)
	reduceOutput, reduceErr := newLineWriter[OutK, OutV](nil)
	if err := cmp.Or(wireErr, mapErr, reduceErr); err != nil {
		return fmt.Errorf("a Go job cannot have this type of key or value: %w", err)
	}
	framing := reduceOutput.framing()
	if s.mapOnly() || g.Reduce == nil {
		framing = mapOutput.framing()
	}
	s.setGoFraming(framing)
	if g.routed() {
		if err := s.routeByKeySuffix(); err != nil {
			return err
		}
	}
	command := fmt.Sprintf("%s %s %d ", TaskProgram, taskFlag, g.number)
	return Streaming{Mapper: command + "map", Reducer: command + "reduce"}.configure(s)
}

// setGoFraming overrides all that a site or a job could have set about the commands' pipes.
func (s *settings) setGoFraming(output string) {
	s.set("stream.map.input", "text")
	s.set("stream.map.input.ignoreKey", strconv.FormatBool(!hasKeys(s.job.InputFormat)))
	s.set("stream.non.zero.exit.is.failure", "true")
	s.set("stream.stderr.reporter.prefix", "reporter:")
	s.Unset("stream.jobconf.truncate.limit")
	if s.mapOnly() {
		s.set("stream.map.output", output)
		return
	}
	s.set("stream.map.output", "rawbytes")
	s.set("stream.reduce.input", "rawbytes")
	s.set("stream.reduce.output", output)
}

// hasKeys tells the formats whose keys are data from those whose keys are offsets.
func hasKeys(inputFormat string) bool {
	return strings.Contains(inputFormat, "KeyValue") || strings.Contains(inputFormat, "SequenceFile")
}
