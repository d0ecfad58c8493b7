package localrunner_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/racetest"
	"github.com/bobbin/bobbin/localrunner"
)

var catAndCat = mapreduce.Streaming{Mapper: "map", Reducer: "reduce"}

func TestEverySplitSizeReadsEveryRecordOnce(t *testing.T) {
	t.Parallel()
	for delimiter, text := range map[string]string{"": "a\r\nbb\rccc\n\ndddd\r\r\ne", "<|>": "a<|>bb<|>ccc<|><|>dddd<|><|>e"} {
		for size := 1; size <= len(text); size++ {
			more := settings{"fs.local.block.size": strconv.Itoa(size), "textinputformat.record.delimiter": delimiter}
			parts, counters := newTrial(t, files{"a": text}, catAndCat, more).commands(cat).succeed()
			require.GreaterOrEqual(t, counters.Value(mapreduce.TaskCounters, "SHUFFLED_MAPS"), int64(len(text)/size))
			require.Equal(t, "\t\n\t\na\t\nbb\t\nccc\t\ndddd\t\ne\t\n", parts["part-00000"], "splits of %d bytes", size)
		}
	}
}

func TestMemoryStaysWithinTheBudget(t *testing.T) {
	const records, budget = 300_000, 4 << 20
	r := newTrial(t, files{"a": "x"}, catAndCat, settings{"mapreduce.task.io.sort.mb": "4"})
	r.commands(func(_ context.Context, name string, stdin io.Reader, stdout, _ io.Writer) error {
		if name == "reduce" {
			size, err := io.Copy(io.Discard, stdin)
			fmt.Fprintln(stdout, size)
			return err
		}
		oneKey := bytes.Repeat(fmt.Appendf(nil, "key\t%095d\n", 0), 1000)
		for range records / 1000 {
			if _, err := stdout.Write(oneKey); err != nil {
				return err
			}
		}
		return nil
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	parts, _ := r.succeed()
	runtime.ReadMemStats(&after)
	assert.Equal(t, "30000000\t\n", parts["part-00000"])
	most := uint64(2 * budget)
	if racetest.Enabled {
		most += 20 << 20 // pools then drop one item in four, which costs the compressor about 13 MB of tables
	}
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, most, "all that was ever allocated")
}

func TestClassesAreRefusedByName(t *testing.T) {
	t.Parallel()
	for key := range strings.FieldsSeq(`mapred.mapper.class mapred.reducer.class mapred.combiner.class mapred.partitioner.class
		mapred.input.format.class mapred.output.format.class mapred.output.committer.class mapred.map.runner.class
		mapreduce.job.output.key.comparator.class mapreduce.job.output.group.comparator.class mapreduce.map.output.key.class
		mapreduce.output.fileoutputformat.compress.codec mapreduce.map.output.compress.codec io.compression.codecs`) {
		job := conf.FromMap(settings{
			key: "com.example.Own", "mapreduce.job.reduces": "2", "mapreduce.output.fileoutputformat.outputdir": "out",
			"mapreduce.output.fileoutputformat.compress": "true", "mapreduce.map.output.compress": "true",
		})
		err := localrunner.Check(job)
		assert.ErrorIs(t, err, errors.ErrUnsupported, key)
		assert.ErrorContains(t, err, "com.example.Own", key)
	}
}

func TestBadJobsFailWithTheirCause(t *testing.T) {
	t.Parallel()
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	fmt.Fprint(writer, strings.Repeat("a line\n", 1000))
	require.NoError(t, writer.Close())
	text := files{"a": "LongValueSum:n\tmany\n"}
	sequence := newTrial(t, text, catAndCat, nil)
	sequence.InputFormat = "SequenceFileInputFormat"
	fields := func(options string) settings {
		return settings{"mapreduce.job.output.key.comparator.class": lib + "KeyFieldBasedComparator", "mapreduce.partition.keycomparator.options": options}
	}
	for message, r := range map[string]*trial{
		"in/a.gz: ":                newTrial(t, files{"a.gz": packed.String()[:packed.Len()-9]}, catAndCat, nil),
		"not a SequenceFile":       sequence,
		`For input string: "many"`: newTrial(t, text, mapreduce.Streaming{Mapper: "map", Reducer: "aggregate"}, nil),
		"not start with an aggreg": newTrial(t, files{"a": "Sum:n\t1"}, mapreduce.Streaming{Mapper: "map", Reducer: "aggregate"}, nil),
		"Invalid -k argument":      newTrial(t, text, catAndCat, fields("-k1,x")),
		"task.io.sort.mb":          newTrial(t, text, catAndCat, settings{"mapreduce.task.io.sort.mb": "4096"}),
		"0 to 100000 reducers":     newTrial(t, text, catAndCat, settings{"mapreduce.job.reduces": "100001"}),
		"localize missing.txt":     newTrial(t, text, catAndCat, settings{"mapreduce.job.cache.files": "missing.txt"}),
		"cannot be cast":           newTrial(t, text, mapreduce.Streaming{Mapper: "map", Reducer: lib + "LongSumReducer"}, nil),
		"Type mismatch in key from map: expected org.apache.hadoop.io.Text, received org.apache.hadoop.io.LongWritable": newTrial(
			t, text, mapreduce.Streaming{Reducer: "reduce"}, nil),
	} {
		r.commands(cat).fail(message)
	}
}

func TestAFunctionThatMisbehavesFailsItsTask(t *testing.T) {
	t.Parallel()
	for message, misbehave := range map[string]func(stderr io.Writer){
		"localrunner_test.TestAFunctionThatMisbehaves": func(io.Writer) { panic("the stack names this test") },
		"without returning":                            func(io.Writer) { runtime.Goexit() },
		"Too many counters: 121 max=120": func(stderr io.Writer) {
			for i := range 200 {
				fmt.Fprintf(stderr, "reporter:counter:Own,%d,1\n", i)
			}
		},
	} {
		newTrial(t, files{"a": "x"}, catAndCat, nil).commands(func(_ context.Context, _ string, _ io.Reader, _, stderr io.Writer) error {
			misbehave(stderr)
			return nil
		}).fail(message)
	}
}

func TestOutputThatExistsIsNeverOverwritten(t *testing.T) {
	t.Parallel()
	for cluster, message := range map[bool]string{false: "already exists", true: "commit the output"} {
		r := newTrial(t, files{"a": "x\ny\n"}, catAndCat, settings{"mapreduce.job.reduces": "2"}).commands(cat)
		require.NoError(t, os.Mkdir(r.Output, 0o700))
		require.NoError(t, os.WriteFile(r.path("out", "part-00001"), []byte("precious"), 0o600))
		r.options.Cluster = cluster
		job, splits := r.prepare()
		_, err := localrunner.Run(t.Context(), job, splits, r.options)
		assert.ErrorContains(t, err, message)
		assert.Equal(t, files{"part-00001": "precious"}, r.read("out"))
	}
}

func TestOutputThatVanishesFailsTheJob(t *testing.T) {
	t.Parallel()
	r := newTrial(t, files{"a": "x\n"}, catAndCat, settings{"mapreduce.job.reduces": "2", "mapreduce.local.reduce.tasks.maximum": "1"}).commands(cat)
	r.options.OnTask = func(e mapreduce.TaskEvent) {
		if e.Last && e.Attempt.Task.Type == mapreduce.ReduceTask && e.Attempt.Task.Number == 0 {
			assert.NoError(t, os.RemoveAll(r.path("out", "_temporary")))
		}
	}
	r.fail("_r_000000_0 is gone")
}

func TestAFunctionThatIgnoresItsContextDoesNotHoldUpTheEnd(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	_, err := newTrial(t, files{"a": "x"}, catAndCat, nil).commands(func(context.Context, string, io.Reader, io.Writer, io.Writer) error {
		cancel()
		<-t.Context().Done()
		return nil
	}).run(ctx)
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAttemptsOnACluster(t *testing.T) {
	t.Parallel()
	r := newTrial(t, files{"a": "x\n"}, mapreduce.Streaming{Mapper: "map", Reducer: "NONE"}, settings{"mapreduce.map.maxattempts": "2"})
	var runs atomic.Int32
	r.commands(func(_ context.Context, _ string, _ io.Reader, stdout, stderr io.Writer) error {
		fmt.Fprintln(stderr, "reporter:counter:Own,Runs,1")
		fmt.Fprintln(stdout, "run", runs.Add(1))
		if runs.Load() == 1 {
			return errors.New("not yet")
		}
		return nil
	})
	var events []string
	var statuses []mapreduce.Status
	r.options.Cluster = true
	r.options.OnTask = func(e mapreduce.TaskEvent) {
		events = append(events, fmt.Sprintf("%d %s %t", e.Attempt.Number, e.State, e.Last))
	}
	r.options.OnProgress = func(s mapreduce.Status) { statuses = append(statuses, s) }
	r.options.StartAttempt = func(ctx context.Context, id mapreduce.TaskAttemptID) (context.Context, io.WriteCloser, error) {
		if id.Number == 0 {
			return nil, nil, localrunner.ErrKilled
		}
		return ctx, nil, nil
	}
	parts, counters := r.succeed()

	assert.Equal(t, files{"part-00000": "run 2\t\n"}, parts)
	assert.Equal(t, []string{"0 RUNNING false", "0 KILLED false", "1 RUNNING false", "1 FAILED false", "2 RUNNING false", "2 SUCCEEDED true"}, events)
	assert.EqualValues(t, 1, counters.Value("Own", "Runs"))
	for name, want := range map[string]int64{"TOTAL_LAUNCHED_MAPS": 3, "NUM_FAILED_MAPS": 1, "NUM_KILLED_MAPS": 1} {
		assert.Equal(t, want, counters.Value(mapreduce.JobCounters, name), name)
	}
	assert.Equal(t, mapreduce.JobRunning, statuses[0].State)
	assert.True(t, slices.ContainsFunc(statuses, func(s mapreduce.Status) bool { return s.State.Done() && s.MapProgress == 1 }))
}
