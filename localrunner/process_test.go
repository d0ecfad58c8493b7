package localrunner_test

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

func shell(script string) string { return "sh -c '" + script + "'" }

func TestFailedCommands(t *testing.T) {
	t.Parallel()
	big := strings.Repeat("a line\n", 100_000)
	for name, test := range map[string]struct {
		code    mapreduce.Streaming
		message string
	}{
		"exit":         {mapreduce.Streaming{Mapper: shell("echo no luck >&2; exit 3")}, "failed with code 3\nThe end of its standard error:\nno luck"},
		"missing":      {mapreduce.Streaming{Mapper: "no-such-mapper"}, `Cannot run program "no-such-mapper": error=2, `},
		"unread input": {mapreduce.Streaming{Mapper: shell("read -r line")}, "Broken pipe"},
		"combiner":     {mapreduce.Streaming{Mapper: "cat", Combiner: shell("echo spoilt >&2; exit 4")}, "code 4\nThe end of its standard error:\nspoilt"},
		"reducer":      {mapreduce.Streaming{Mapper: "cat", Reducer: shell("cat; exit 5")}, "code 5"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			newTrial(t, files{"a": big}, test.code, nil).fail(test.message)
		})
	}
}

func TestEnvironment(t *testing.T) {
	t.Parallel()
	code := mapreduce.Streaming{Mapper: shell("echo $INHERITED $my_key $mapred_task_is_map $map_input_length $ADDED"), Env: []string{"ADDED=a=b c"}}
	r := newTrial(t, files{"a": "12\n"}, code, settings{"my.key": "part-${mapreduce.task.partition}"})
	r.options.TaskEnv = func(kind mapreduce.TaskType) []string { return append(os.Environ(), "INHERITED="+string(kind)) }
	parts, _ := r.succeed()
	assert.Equal(t, "MAP part-0 true 3 a=b\t\n", parts["part-00000"])
}

func TestASilentTaskTimesOutOnACluster(t *testing.T) {
	t.Parallel()
	r := newTrial(t, files{"a": "x\n"}, mapreduce.Streaming{Mapper: "sleep 600"}, settings{"mapreduce.task.timeout": "30", "mapreduce.map.maxattempts": "2"})
	r.options.Cluster, r.options.Stderr = true, io.Discard
	result := r.fail("_m_000000_1 Timed out after 0 secs")
	assert.EqualValues(t, 2, result.Counters.Value(mapreduce.JobCounters, "NUM_FAILED_MAPS"))
}

func TestTasksReadSideFiles(t *testing.T) {
	t.Parallel()
	r := newTrial(t, files{"a": "x\n"}, mapreduce.Streaming{Mapper: shell("cat >/dev/null; cat word; cat folder/inner")}, nil)
	require.NoError(t, os.Mkdir(r.path("side"), 0o700))
	require.NoError(t, os.WriteFile(r.path("side", "inner"), []byte("warp\n"), 0o600))
	side := fs.LocalPath(r.path("side"))
	r.Settings["mapreduce.job.cache.files"] = side.Join("inner").String() + "#word," + side.String() + "#folder"
	parts, _ := r.succeed()
	assert.Equal(t, "warp\t\nwarp\t\n", parts["part-00000"])
}
