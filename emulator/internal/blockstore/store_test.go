package blockstore

import (
	"io"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newStore(t *testing.T, budget int64) (*Store, string) {
	dir := t.TempDir()
	return New(budget, func() (string, error) { return dir, nil }), dir
}

func create(t *testing.T, s *Store, id uint64) *Writer {
	s.Allocate(id)
	w, err := s.Create(id, 1, Checksum{})
	require.NoError(t, err)
	t.Cleanup(func() { w.Close() })
	return w
}

func readAll(t *testing.T, s *Store, id uint64) []byte {
	r, err := s.Open(id)
	require.NoError(t, err)
	defer r.Close()
	data, err := io.ReadAll(io.NewSectionReader(r, 0, r.Length+1))
	require.NoError(t, err)
	return data
}

func TestBytesComeBackWhereverTheyAreKept(t *testing.T) {
	random, data := rand.New(rand.NewPCG(1, 1)), make([]byte, 3*segmentSize+77)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for budget, files := range map[int64]int{0: 2, segmentSize + 1000: 2, 1 << 30: 0} {
		s, dir := newStore(t, budget)
		w := create(t, s, 1)
		for end := 0; end < len(data); {
			start := max(0, end-random.IntN(600)) // overlapping, as after a flush
			end = min(len(data), end+random.IntN(200_000))
			require.NoError(t, w.Put(int64(start), data[start:end]))
		}
		require.NoError(t, w.Finalize())
		assert.True(t, s.Finalized(1, int64(len(data))))

		r, err := s.Open(1)
		require.NoError(t, err)
		for range 50 {
			offset := random.IntN(len(data) - 300_000)
			view, err := r.View(int64(offset), 300_000)
			require.NoError(t, err)
			require.Equal(t, data[offset:offset+300_000], view)
		}
		r.Close()
		require.NoError(t, s.CopyPrefix(1, 2, 1, 2*segmentSize+1))
		assert.Equal(t, data[:2*segmentSize+1], readAll(t, s, 2))
		assert.LessOrEqual(t, s.inMemory.Load(), budget)
		spilled, _ := os.ReadDir(dir)
		assert.Len(t, spilled, files)

		s.Delete(1)
		s.Delete(2)
		spilled, _ = os.ReadDir(dir)
		assert.Empty(t, spilled)
		assert.Zero(t, s.Used()+s.inMemory.Load())
	}
}

func TestRecoveryCutsOffTheWriter(t *testing.T) {
	s, _ := newStore(t, 100)
	old := create(t, s, 1)
	require.NoError(t, old.Put(0, []byte("kept")))
	assert.ErrorContains(t, old.Put(5, []byte("gap")), "out-of-sequence")
	_, err := s.Create(1, 1, Checksum{})
	assert.ErrorIs(t, err, errExists)

	assert.EqualValues(t, 4, s.Recover(1, 2))
	assert.ErrorIs(t, old.Put(4, []byte(" late")), errReplaced)
	assert.ErrorIs(t, old.Finalize(), errReplaced)
	_, err = s.Reopen(1, 1, 4, 4)
	assert.ErrorContains(t, err, "generation stamp")
	_, err = s.Reopen(1, 2, 3, 3)
	assert.ErrorContains(t, err, "Unmatched length")

	next, err := s.Reopen(1, 3, 4, 4)
	require.NoError(t, err)
	require.NoError(t, next.Put(4, []byte(" on")))
	assert.Equal(t, "kept on", string(readAll(t, s, 1)))
}

func TestADeletedBlockKeepsNothing(t *testing.T) {
	s, _ := newStore(t, 100)
	w := create(t, s, 1)
	require.NoError(t, w.Put(0, []byte("before")))
	s.Delete(1)
	require.NoError(t, w.Put(6, []byte("after")))
	assert.Zero(t, s.Used())
	_, err := s.Open(1)
	assert.ErrorIs(t, err, ErrNotFound)
}

func TestAWholeReplicaHoldsLittleMoreThanItsLength(t *testing.T) {
	const length = segmentSize + 1000
	s := New(2*segmentSize, nil)
	s.Allocate(1)
	w, err := s.Create(1, 1, Checksum{})
	require.NoError(t, err)
	_, err = w.Write(make([]byte, length))
	require.NoError(t, err)
	require.NoError(t, w.Finalize())
	segments := s.replicas[1].contents.segments
	require.Len(t, segments, 2)
	assert.InDelta(t, length, cap(segments[0])+cap(segments[1]), 200)
}

func TestBlocksOutlastTheirCachePages(t *testing.T) {
	s, _ := newStore(t, 0)
	s.used.Store(cachedSpill)
	for id := range uint64(3) {
		w := create(t, s, id)
		require.NoError(t, w.Put(0, []byte("warp")))
		require.NoError(t, w.Finalize())
		assert.Equal(t, "warp", string(readAll(t, s, id)))
		assert.Equal(t, "warp", string(readAll(t, s, id)))
		s.Delete(id) // so that the next finds the last file gone
	}
	assert.NotNil(t, s.lastPassed.Load())
}
