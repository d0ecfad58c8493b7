package ordered

import (
	"bytes"
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

type sample struct {
	Flag  bool
	Word  string `mapreduce:"desc"`
	Small int8
	Tags  []string
	Score float64 `mapreduce:"desc"`
	Pair  [2]uint16
	Tail  []byte
}

func (a sample) compare(b sample) int {
	rank := map[bool]int{true: 1}
	return cmp.Or(rank[a.Flag]-rank[b.Flag], cmp.Compare(b.Word, a.Word), cmp.Compare(a.Small, b.Small), slices.Compare(a.Tags, b.Tags),
		cmp.Compare(b.Score, a.Score), slices.Compare(a.Pair[:], b.Pair[:]), bytes.Compare(a.Tail, b.Tail))
}

// samples come from few values, so that later fields often decide.
func samples() *rapid.Generator[sample] {
	words := rapid.SampledFrom([]string{"", "\x00", "\x00\x01", "a", "a\x00", "a\xff"})
	return rapid.Custom(func(t *rapid.T) sample {
		return sample{
			Flag: rapid.Bool().Draw(t, "flag"), Word: words.Draw(t, "word"), Small: rapid.Int8Range(-1, 1).Draw(t, "small"),
			Tags: rapid.SliceOfN(words, 0, 2).Draw(t, "tags"), Score: rapid.Float64().Draw(t, "score"),
			Pair: [2]uint16{0, rapid.Uint16().Draw(t, "pair")}, Tail: []byte(words.Draw(t, "tail")),
		}
	})
}

func TestBytesSortAsValuesDoAndDecodeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		codec, err := New[sample](rapid.Bool().Draw(t, "last"))
		require.NoError(t, err)
		values := rapid.SliceOfN(samples(), 20, 20).Draw(t, "values")
		for _, a := range values {
			encoded := codec.Append(nil, a)
			decoded, rest, err := codec.Decode(encoded)
			require.NoError(t, err)
			require.Empty(t, rest)
			require.Zero(t, a.compare(decoded))
			for _, b := range values {
				require.Equal(t, a.compare(b), bytes.Compare(encoded, codec.Append(nil, b)))
			}
		}
	})
}

func TestLastStringIsItsOwnBytes(t *testing.T) {
	codec, err := New[string](true)
	require.NoError(t, err)
	assert.Equal(t, "a\x00b", string(codec.Append(nil, "a\x00b")))
}

func TestColumns(t *testing.T) {
	codec, err := New[sample](true)
	require.NoError(t, err)
	columns := codec.AppendColumns(nil, sample{true, "w", -3, []string{"x", "y"}, 0.5, [2]uint16{1, 2}, []byte("z")})
	assert.Equal(t, "\ttrue\tw\t-3\tx\ty\t0.5\t1\t2\tz", string(columns))
}

type tree struct{ Children []tree }

func TestRefusedTypes(t *testing.T) {
	_, err := New[map[string]int](true)
	assert.ErrorContains(t, err, "map[string]int is not a string")
	_, err = New[time.Time](true)
	assert.ErrorContains(t, err, "of time.Time is not exported")
	_, err = New[tree](true)
	assert.ErrorContains(t, err, "contains itself")
	_, err = New[struct {
		N int `mapreduce:"down"`
	}](true)
	assert.ErrorContains(t, err, `"down"`)
}

func FuzzDecode(f *testing.F) {
	codec, err := New[sample](false)
	require.NoError(f, err)
	f.Add(codec.Append(nil, sample{Word: "a\x00", Tags: []string{"b"}, Tail: []byte{0}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		value, _, err := codec.Decode(data)
		if err != nil {
			return
		}
		again, _, err := codec.Decode(codec.Append(nil, value))
		require.NoError(t, err)
		require.Zero(t, value.compare(again))
	})
}
