//go:build unix

package localrunner_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/localrunner"
)

// BenchmarkRun times the library on inputs of several shapes. integration/bench times the command beside Hadoop.
func BenchmarkRun(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	words := rand.NewZipf(random, 1.1, 2, 200_000)
	sort := mapreduce.Streaming{Mapper: "cat", Reducer: "cat"}
	padded := func(width int) func([]byte) []byte {
		return func(text []byte) []byte { return fmt.Appendf(text, "%016x\t%*d\n", random.Uint64(), width-18, 0) }
	}
	byFields := settings{
		"stream.num.map.output.key.fields": "2", "mapreduce.partition.keycomparator.options": "-k1,1 -k2,2nr",
		"mapreduce.job.output.key.comparator.class": lib + "KeyFieldBasedComparator",
	}
	for _, shape := range []struct {
		name        string
		files, size int
		line        func([]byte) []byte
		code        mapreduce.Streaming
		settings    settings
	}{
		{"tiny", 1, 100, padded(100), sort, nil},
		{"sort", 4, 32 << 20, padded(100), sort, nil},
		{"small files", 500, 1000, padded(100), sort, nil},
		{"long lines", 4, 32 << 20, padded(1 << 19), sort, nil},
		{"one key", 4, 32 << 20, func(text []byte) []byte { return fmt.Appendf(text, "the one key\t%087d\n", random.Uint64()) }, sort, nil},
		{"key fields", 4, 8 << 20, func(text []byte) []byte {
			return fmt.Appendf(text, "user-%d\t%d\tvalue\n", words.Uint64(), random.IntN(1e6))
		}, sort, byFields},
		{"aggregate", 4, 16 << 20, func(text []byte) []byte {
			return fmt.Appendf(text, "LongValueSum:word%d\t%d\n", words.Uint64(), random.IntN(100))
		}, mapreduce.Streaming{Mapper: "cat", Reducer: "aggregate"}, nil},
	} {
		b.Run(shape.name, func(b *testing.B) {
			r := newTrial(b, nil, shape.code, shape.settings)
			for i := range shape.files {
				var text []byte
				for len(text) < shape.size {
					text = shape.line(text)
				}
				require.NoError(b, os.WriteFile(r.path("in", strconv.Itoa(i)), text, 0o600))
			}
			job, splits := r.prepare()
			b.SetBytes(int64(shape.files * shape.size))
			b.ReportAllocs()
			for b.Loop() {
				_, err := localrunner.Run(b.Context(), job, splits, r.options)
				require.NoError(b, err)
				require.NoError(b, os.RemoveAll(r.Output))
			}
		})
	}
}
