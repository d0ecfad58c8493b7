//go:build unix

package localrunner_test

import (
	"bytes"
	"context"
	"os"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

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

func TestASignalOrAMissingProgramFailsTheTask(t *testing.T) {
	t.Parallel()
	newTrial(t, files{"a": "x\n"}, mapreduce.Streaming{Mapper: shell("kill -9 $$")}, nil).fail("failed with code 137")
	newTrial(t, files{"a": "x\n"}, mapreduce.Streaming{Mapper: "no-such-mapper"}, nil).fail("error=2, No such file or directory")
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
