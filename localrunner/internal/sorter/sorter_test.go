package sorter

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/racetest"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/localrunner/internal/keys"
)

type pair struct{ key, value string }

func newConfig(t *testing.T, memory, partitions int, options string) Config {
	job := conf.FromMap(map[string]string{
		"comparator": "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator", "mapreduce.partition.keycomparator.options": options,
	})
	order, err := keys.ReadOrder(job.Reader(), "comparator", record.Text)
	require.NoError(t, err)
	partitioner, err := keys.ReadPartitioner(job, job.Reader(), record.Text, partitions)
	require.NoError(t, err)
	dir := t.TempDir()
	return Config{Order: order, Partitioner: partitioner, Memory: memory, Dir: func() (string, error) { return dir, nil }}
}

func sortAll(t *testing.T, s *Sorter, combine Combiner, pairs []pair) Output {
	s.Begin(t.Context(), combine)
	for _, p := range pairs {
		require.NoError(t, s.Add([]byte(p.key), []byte(p.value)))
	}
	output, err := s.Finish()
	require.NoError(t, err)
	return output
}

func merge(t *testing.T, s *Sorter, segments []Segment) (merged []pair) {
	require.NoError(t, s.Merge(t.Context(), segments, func(int) {}, func(in record.Source) error {
		return record.Each(in, func(key, value []byte) error {
			merged = append(merged, pair{string(key), string(value)})
			return nil
		})
	}))
	return merged
}

func randomPairs(random *rand.Rand) []pair {
	pieces := []string{"a", "b", "\x00", "\xff", "1234567", strings.Repeat("long", 50)}
	pairs := make([]pair, random.IntN(2000))
	for i := range pairs {
		for range random.IntN(5) {
			pairs[i].key += pieces[random.IntN(len(pieces))]
		}
		switch pairs[i].value = []string{"", "1", "1", "1", fmt.Sprint(i)}[random.IntN(5)]; random.IntN(300) {
		case 0:
			pairs[i].value = strings.Repeat("v", random.IntN(1500))
		case 1:
			pairs[i].value = strings.Repeat("larger than memory", 500)
		}
	}
	return pairs
}

func TestAnyMemoryGivesTheOrderOfAStableSortFromTheEnd(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		config := newConfig(t, []int{4 << 10, 32 << 10, 1 << 20}[seed%3], 1+random.IntN(3), []string{"", "", "-r"}[random.IntN(3)])
		combine := []Combiner{nil, record.EachValue}[random.IntN(2)]
		s := New(config)
		defer s.Close()
		first, second := randomPairs(random), randomPairs(random)
		segments := append(sortAll(t, s, combine, first).Segments, sortAll(t, s, combine, second).Segments...)

		want := slices.Concat(first, second)
		slices.Reverse(want)
		partitionOf := func(p pair) int { n, _ := config.Partitioner.Of([]byte(p.key)); return n }
		slices.SortStableFunc(want, func(a, b pair) int { return config.Order.Compare([]byte(a.key), []byte(b.key)) })
		for partition := range config.Partitioner.Count {
			got := merge(t, s, slices.DeleteFunc(slices.Clone(segments), func(s Segment) bool { return s.Partition != partition }))
			own := slices.DeleteFunc(slices.Clone(want), func(p pair) bool { return partitionOf(p) != partition })
			require.True(t, slices.Equal(own, got), "seed %d, partition %d", seed, partition)
		}
		assert.LessOrEqual(t, len(s.arena.data)+len(s.spool.memory), config.Memory)
	}
}

func TestRecordsCostNoAllocation(t *testing.T) {
	for _, combine := range []Combiner{nil, record.EachValue} {
		s := New(newConfig(t, 256<<10, 1, ""))
		defer s.Close()
		key := make([]byte, 0, 20)
		allocations := testing.AllocsPerRun(1, func() {
			s.Begin(t.Context(), combine)
			for i := range int64(50_000) {
				key = record.AppendInteger(key[:0], i*7919%5000)
				require.True(t, s.Add(key, key) == nil)
			}
			output, err := s.Finish()
			require.NoError(t, err)
			require.NoError(t, s.Merge(t.Context(), output.Segments, func(int) {}, func(in record.Source) error {
				return record.EachValue(record.NewGrouper(in), func(_, _ []byte) error { return nil })
			}))
		})
		most := 200.0
		if racetest.Enabled {
			most = 500 // pools then drop one item in four
		}
		assert.Less(t, allocations, most)
	}
}

func TestFaultsOfTheDiskAreReported(t *testing.T) {
	many := slices.Repeat([]pair{{"key", "value"}}, 2000)
	config := newConfig(t, 16<<10, 1, "")
	s := New(config)
	segments := sortAll(t, s, nil, many).Segments
	s.Close()
	drain := func(in record.Source) error { return record.Each(in, func(_, _ []byte) error { return nil }) }
	assert.ErrorIs(t, s.Merge(t.Context(), segments, func(int) {}, drain), os.ErrClosed)

	full := errors.New("no space left on device")
	config.Dir = func() (string, error) { return "", full }
	s = New(config)
	s.Begin(context.Background(), nil)
	assert.ErrorIs(t, s.Add(make([]byte, 32<<10), nil), full)
}

func TestALargeSpillIsCompressed(t *testing.T) {
	const memory = 256 << 10
	pairs := make([]pair, 20_000)
	for i := range pairs {
		pairs[i] = pair{fmt.Sprintf("%08d", i), strings.Repeat("value", 20)}
	}
	s := New(newConfig(t, memory, 1, ""))
	defer s.Close()
	segments := sortAll(t, s, nil, pairs).Segments
	assert.Less(t, s.spool.size, int64(3*memory), "for over 2 MB of records")
	assert.True(t, slices.Equal(pairs, merge(t, s, segments)))
}
