package mapreduce

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCombineTableMergesOnlyEqualKeys(t *testing.T) {
	// The second slot size makes the table flush whenever it is crowded.
	for _, slotSize := range []int{1, combineBudget} {
		var written bytes.Buffer
		format, err := newWire[string, string](false, false)
		require.NoError(t, err)
		pairs := &pairWriter[string, string]{wire: format, out: bufio.NewWriter(&written)}
		table := newCombineTable(pairs, func(a, b string) string { return a + b })
		table.slotSize = slotSize

		random, want := rand.New(rand.NewPCG(1, 2)), map[string]string{}
		for i := range 5000 {
			key := strings.Repeat("k", random.IntN(20)) + strings.Repeat("\x00", random.IntN(20))
			want[key] += strconv.Itoa(i)
			require.NoError(t, table.add(key, strconv.Itoa(i)))
		}
		require.NoError(t, table.flush())
		require.NoError(t, pairs.out.Flush())

		got, count := map[string]string{}, 0
		for in := newScanner(&written, scanPair); in.Scan(); {
			key, value := cutPair(in.Bytes())
			got[string(key)] += string(value)
			count++
		}
		assert.True(t, maps.Equal(want, got))
		assert.Equal(t, slotSize == 1, count == len(want))
	}
}

func TestPadKeepsEveryByteOfAShortKey(t *testing.T) {
	const letters = "abcdefghijklmnop"
	for length := range shortKey + 1 {
		var want [shortKey]byte
		copy(want[:], letters[:length])
		assert.Equal(t, keyDigest{binary.LittleEndian.Uint64(want[:]), binary.LittleEndian.Uint64(want[8:])}, pad([]byte(letters[:length])))
	}
}

func TestAMapTakesNoPairsOverWithAnotherMapsTable(t *testing.T) {
	program := &counting{Map: emitWords, Combine: func(a, b int) int { return a + b }}
	var lines strings.Builder
	for i := range 300 {
		fmt.Fprintln(&lines, i, strings.Repeat("long", 5)+strconv.Itoa(i))
	}
	alone := shuffle(t, program, lines.String())
	program.register(registration{tables: new(sync.Pool)})
	for range 5 {
		assert.Equal(t, alone, shuffle(t, program, lines.String()))
	}
}
