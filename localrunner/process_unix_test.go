//go:build unix

package localrunner_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

func shell(script string) string { return "sh -c '" + script + "'" }

func TestCommandsCountWords(t *testing.T) {
	t.Parallel()
	sum := `awk '{ n[$1] += $2 } END { for (w in n) print w "\t" n[w] | "sort" }'`
	code := mapreduce.Streaming{Mapper: `awk '{ for (i = 1; i <= NF; i++) print $i "\t1" }'`, Combiner: sum, Reducer: sum}
	parts, counters := newTrial(t, files{"a": "a b a c\nb a d\n", "b": "c a\n"}, code, settings{"mapreduce.job.reduces": "2"}).succeed()
	assert.Equal(t, files{"part-00000": "a\t4\nc\t2\n", "part-00001": "b\t2\nd\t1\n"}, parts)
	assert.Equal(t, []int64{3, 9, 9, 6, 4, 6, 4}, []int64{
		counters.MapInputRecords(), counters.MapOutputRecords(), counters.CombineInputRecords(), counters.CombineOutputRecords(),
		counters.ReduceInputGroups(), counters.ReduceInputRecords(), counters.ReduceOutputRecords(),
	})
}

func TestFailedCommands(t *testing.T) {
	t.Parallel()
	big := strings.Repeat("a line\n", 100_000)
	for name, test := range map[string]struct {
		code    mapreduce.Streaming
		message string
	}{
		"exit":         {mapreduce.Streaming{Mapper: shell("echo no luck >&2; exit 3")}, "failed with code 3\nThe end of its standard error:\nno luck"},
		"signal":       {mapreduce.Streaming{Mapper: shell("kill -9 $$")}, "failed with code 137"},
		"missing":      {mapreduce.Streaming{Mapper: "no-such-mapper"}, `Cannot run program "no-such-mapper": error=2, No such file or directory`},
		"unread input": {mapreduce.Streaming{Mapper: "head -n 1"}, "Broken pipe"},
		"combiner":     {mapreduce.Streaming{Mapper: "cat", Combiner: shell("echo spoilt >&2; exit 4")}, "code 4\nThe end of its standard error:\nspoilt"},
		"reducer":      {mapreduce.Streaming{Mapper: "cat", Reducer: shell("cat; exit 5")}, "code 5"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newTrial(t, files{"a": big}, test.code, nil).fail(test.message)
		})
	}
}

type writerFunc func([]byte)

func (f writerFunc) Write(data []byte) (int, error) {
	f(data)
	return len(data), nil
}

func TestCancellingEndsEveryProcess(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := newTrial(t, files{"a": "x\n"}, mapreduce.Streaming{Mapper: "cat", Reducer: shell("cat; echo $$ >&2; sleep 600")}, nil)
	var pid int
	r.options.Stderr = writerFunc(func(line []byte) {
		pid, _ = strconv.Atoi(string(bytes.TrimSpace(line)))
		cancel()
	})
	result, err := r.run(ctx)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, mapreduce.JobKilled, result.Status.State)
	require.Positive(t, pid)
	assert.ErrorIs(t, syscall.Kill(pid, 0), syscall.ESRCH)
}

func TestEnvironment(t *testing.T) {
	t.Parallel()
	code := mapreduce.Streaming{Mapper: shell("echo $INHERITED $my_key $mapred_task_is_map $map_input_length $ADDED"), Env: []string{"ADDED=a=b c"}}
	r := newTrial(t, files{"a": "12\n"}, code, settings{"my.key": "part-${mapreduce.task.partition}"})
	r.options.TaskEnv = func(kind mapreduce.TaskType) []string { return []string{"INHERITED=" + string(kind)} }
	parts, _ := r.succeed()
	assert.Equal(t, "MAP part-0 true 3 a=b\t\n", parts["part-00000"])
}

func TestFilesThatTasksPutInTheirOutputFolderAreCommitted(t *testing.T) {
	t.Parallel()
	script := `dir=${mapreduce_task_output_dir#file:}/side; mkdir -p $dir; cat >$dir/$mapreduce_task_partition`
	r := newTrial(t, files{"a": "long\n", "b": "x\n"}, mapreduce.Streaming{Mapper: shell(script)}, nil)
	_, err := r.run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, files{"0": "long\n", "1": "x\n"}, r.read("out/side"))
}

func TestSideFilesLeaveTheWorkingFolderAsItWas(t *testing.T) {
	r := newTrial(t, files{"a": "x\n"}, mapreduce.Streaming{Mapper: "run"}, nil)
	require.NoError(t, os.WriteFile(r.path("script"), []byte("cat own; echo made >note"), 0o600))
	require.NoError(t, os.Mkdir(r.path("work"), 0o700))
	require.NoError(t, os.WriteFile(r.path("work", "own"), []byte("mine\n"), 0o600))
	t.Chdir(r.path("work"))
	r.Settings["mapreduce.job.cache.files"] = r.path("script") + "#run"
	parts, _ := r.succeed()
	assert.Equal(t, "mine\t\n", parts["part-00000"])
	assert.Equal(t, files{"own": "mine\n", "note": "made\n"}, r.read("work"))
}

func TestASilentTaskTimesOutOnACluster(t *testing.T) {
	t.Parallel()
	r := newTrial(t, files{"a": "x\n"}, mapreduce.Streaming{Mapper: "sleep 600"}, settings{"mapreduce.task.timeout": "30", "mapreduce.map.maxattempts": "2"})
	r.options.Cluster, r.options.Stderr = true, io.Discard
	result := r.fail("_m_000000_1 Timed out after 0 secs")
	assert.EqualValues(t, 2, result.Counters.Value(mapreduce.JobCounters, "NUM_FAILED_MAPS"))
}
