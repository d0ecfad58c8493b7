package submitter_test

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

var countWords = &mapreduce.Go[string, int, string, int]{
	Map: func(_ *mapreduce.Task, line string, emit func(string, int)) error {
		for word := range strings.FieldsSeq(line) {
			emit(word, 1)
		}
		return nil
	},
	Combine: func(a, b int) int { return a + b },
}

var misbehave = &mapreduce.Go[string, int, string, int]{
	Map: func(_ *mapreduce.Task, line string, _ func(string, int)) error { panic("cannot take " + line) },
}

var tagLines = &mapreduce.Go[string, struct{}, string, struct{}]{
	Map: func(task *mapreduce.Task, line string, emit func(string, struct{})) error {
		tag, err := mapreduce.ReadSideFile(task, "tag", func(content []byte) (string, error) { return string(content), nil })
		task.Count("lines", "tagged", 1)
		emit(fmt.Sprint(tag, task.Setting("my.glue"), path.Base(task.InputFile()), ":", line), struct{}{})
		return err
	},
}

type score struct {
	Points int `mapreduce:"desc"`
}

var sortScores = &mapreduce.Go[int, score, int, []score]{
	Map: func(_ *mapreduce.Task, line string, emit func(int, score)) error {
		n, err := strconv.Atoi(line)
		emit(n%3, score{n})
		return err
	},
	Partition:  func(key, reducers int) int { return max(0, key) % reducers },
	SortValues: true,
	Reduce: func(_ *mapreduce.Task, key int, values *mapreduce.Values[score], emit func(int, []score)) error {
		var scores []score
		for value := range values.All() {
			scores = append(scores, value)
		}
		emit(key, scores)
		return nil
	},
}

func TestGoJobWithPartitionsAndSecondarySort(t *testing.T) {
	onBothFrameworks(t, func(f *fixture) {
		f.write("in", "4\n-1\n10\n3\n-7\n300\n1\n2\n")
		job := f.job()
		job.Code, job.Reducers = sortScores, 2
		_, err := f.client().Run(f.Context(), job)
		require.NoError(f, err)
		assert.Equal(f, "-1\t-1\t-7\n0\t300\t3\n2\t2\n", f.read("out/part-00000"))
		assert.Equal(f, "1\t10\t4\t1\n", f.read("out/part-00001"))
	})
}

func TestGoJobWithSideFileSettingAndCounter(t *testing.T) {
	onBothFrameworks(t, func(f *fixture) {
		job := f.job()
		job.Code, job.MapOnly, job.Files = tagLines, true, []string{localFile(f.T, "tag v2", "new") + "#tag"}
		job.Settings = map[string]string{"my.glue": "-", "mapreduce.job.maps": "1"}
		result, err := f.client().Run(f.Context(), job)
		require.NoError(f, err)
		assert.Equal(f, "new-in:warp weft\nnew-in:warp\n", f.read("out/part-00000"))
		assert.EqualValues(f, 2, result.Counters.Value("lines", "tagged"))
	})
}

func TestAPanicFailsTheTaskWithItsStack(t *testing.T) {
	onBothFrameworks(t, func(f *fixture) {
		job := f.job()
		job.Code, job.Settings = misbehave, map[string]string{"mapreduce.job.maps": "1", "mapreduce.map.maxattempts": "1"}
		_, err := f.client().Run(f.Context(), job)
		assert.ErrorContains(f, err, "panic: cannot take warp weft")
		assert.ErrorContains(f, err, "program_test.go:")
	})
}
