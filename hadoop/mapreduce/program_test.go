package mapreduce

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type counting = Go[string, int, string, int]

func emitWords(_ *Task, line string, emit func(string, int)) error {
	for word := range strings.FieldsSeq(line) {
		emit(word, 1)
	}
	return nil
}

func sum(_ *Task, word string, counts *Values[int], emit func(string, int)) error {
	total := 0
	for count := range counts.All() {
		total += count
	}
	emit(word, total)
	return nil
}

func runStep(t testing.TB, program Program, step string, in []byte, out io.Writer) error {
	return program.RunTask(t.Context(), []string{step}, []string{"mapreduce_job_reduces=1"}, "", bytes.NewReader(in), out, io.Discard)
}

// shuffle sorts a map's output by its keys' bytes, which is all that Hadoop does between the two steps.
func shuffle(t testing.TB, program Program, input string) []byte {
	var mapped bytes.Buffer
	require.NoError(t, runStep(t, program, "map", []byte(input), &mapped))
	var records [][2][]byte
	in := newScanner(&mapped, scanPair)
	for in.Scan() {
		pair := bytes.Clone(in.Bytes())
		key, _ := cutPair(pair)
		records = append(records, [2][]byte{key, pair})
	}
	require.NoError(t, in.Err())
	slices.SortStableFunc(records, func(a, b [2][]byte) int { return bytes.Compare(a[0], b[0]) })
	var sorted []byte
	for _, record := range records {
		sorted = append(sorted, record[1]...)
	}
	return sorted
}

func output(t *testing.T, program Program, input string) string {
	var out strings.Builder
	require.NoError(t, runStep(t, program, "reduce", shuffle(t, program, input), &out))
	return out.String()
}

func TestEachWayToCountAgrees(t *testing.T) {
	add := func(a, b int) int { return a + b }
	for name, program := range map[string]*counting{
		"reduce":      {Map: emitWords, Reduce: sum},
		"combine":     {Map: emitWords, Combine: add},
		"both":        {Map: emitWords, Combine: add, Reduce: sum},
		"sorted":      {Map: emitWords, Reduce: sum, SortValues: true},
		"partitioned": {Map: emitWords, Combine: add, Partition: func(string, int) int { return 0 }},
	} {
		assert.Equal(t, "a\t3\na\x00\t1\nab\t2\n", output(t, program, "ab a a\x00\n\na ab a"), name)
	}
	assert.Equal(t, "a\t1\na\t1\nb\t1\n", output(t, &counting{Map: emitWords}, "a b a"))
}

func TestCombineCopiesValuesAndSurvivesAFullTable(t *testing.T) {
	reused := make([]byte, combineBudget/5)
	program := &Go[int, []byte, int, string]{
		Map: func(_ *Task, line string, emit func(int, []byte)) error {
			reused[0] = line[0]
			emit(1, reused)
			return nil
		},
		Combine: func(a, b []byte) []byte { return append(append(bytes.TrimRight(a, "\x00"), b[0]), 0) },
		Reduce: func(_ *Task, key int, values *Values[[]byte], emit func(int, string)) error {
			for value := range values.All() {
				emit(key, string(bytes.TrimRight(value, "\x00")))
			}
			return nil
		},
	}
	assert.Equal(t, "1\tabc\n1\tde\n", output(t, program, "a\nb\nc\nd\ne\n"))
}

func TestNoAllocationForARecord(t *testing.T) {
	var input strings.Builder
	const records = 20_000
	for i := range records {
		fmt.Fprintf(&input, "w%d the\n", i)
	}
	program := &counting{Map: emitWords, Reduce: sum}
	lines, sorted := []byte(input.String()), shuffle(t, program, input.String())
	for _, program.Combine = range []func(a, b int) int{nil, func(a, b int) int { return a + b }} {
		assert.Less(t, testing.AllocsPerRun(1, func() { require.NoError(t, runStep(t, program, "map", lines, io.Discard)) }), records/50.0)
	}
	assert.Less(t, testing.AllocsPerRun(1, func() { require.NoError(t, runStep(t, program, "reduce", sorted, io.Discard)) }), records/50.0)
}

func TestRouteLeadsToItsPartition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		reducers := rapid.IntRange(1, maxRouted).Draw(t, "reducers")
		partition := rapid.IntRange(0, reducers-1).Draw(t, "partition")
		require.Equal(t, partition, partitionByHash(appendRoute(nil, partition, reducers), reducers))
	})
}

func TestTaskFailures(t *testing.T) {
	mapping := func(do func(*Task, func(string, int))) *counting {
		return &counting{Map: func(task *Task, _ string, emit func(string, int)) error { do(task, emit); return nil }}
	}
	for want, program := range map[string]*counting{
		"TestTaskFailures":            mapping(func(*Task, func(string, int)) { panic("the stack names this test") }),
		"a counter cannot be called":  mapping(func(task *Task, _ func(string, int)) { task.Count("g", "a,b", 1) }),
		"Illegal partition for x (1)": {Map: emitWords, Partition: func(string, int) int { return 1 }},
		"no good":                     {Map: func(*Task, string, func(string, int)) error { return errors.New("no good") }},
	} {
		assert.ErrorContains(t, runStep(t, program, "map", []byte("x\n"), io.Discard), want)
	}
	twoLines := mapping(func(_ *Task, emit func(string, int)) { emit("a\nb", 1) })
	sorted := shuffle(t, twoLines, "x")
	assert.ErrorContains(t, runStep(t, twoLines, "reduce", sorted, io.Discard), "cannot hold a line end")
	assert.ErrorIs(t, runStep(t, twoLines, "reduce", sorted[:len(sorted)-1], io.Discard), io.ErrUnexpectedEOF)
}

func TestRefusedPrograms(t *testing.T) {
	_, err := configure(t, Job{Code: &counting{Map: emitWords}})
	assert.ErrorContains(t, err, "mapreduce.Main")

	pointers := &Go[string, *int, string, int]{Map: func(*Task, string, func(string, *int)) error { return nil }}
	Main(pointers)
	_, err = configure(t, Job{Code: pointers})
	assert.ErrorContains(t, err, "*int is not a string")
}

func FuzzReduceInput(f *testing.F) {
	f.Add(shuffle(f, &counting{Map: emitWords, SortValues: true}, "a b a"), true)
	f.Fuzz(func(t *testing.T, data []byte, sorted bool) {
		if err := runStep(t, &counting{Reduce: sum, SortValues: sorted}, "reduce", data, io.Discard); err != nil {
			require.NotContains(t, err.Error(), "panic:")
		}
	})
}
