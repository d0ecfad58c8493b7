package shuffle

import (
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzIndex(f *testing.F) {
	f.Add(make([]byte, 2*indexEntrySize), uint32(1))
	dir := f.TempDir()
	require.NoError(f, os.MkdirAll(filepath.Join(dir, "output", "m"), 0o700))
	root, err := os.OpenRoot(dir)
	require.NoError(f, err)
	defer root.Close()
	f.Fuzz(func(t *testing.T, entries []byte, reduce uint32) {
		require.NoError(t, root.WriteFile("output/m/file.out.index", binary.BigEndian.AppendUint64(entries, uint64(crc32.ChecksumIEEE(entries))), 0o600))
		_, err := findSegment(root, "m", int64(reduce))
		assert.Equal(t, int64(reduce) < int64(len(entries)/indexEntrySize), err == nil)
	})
}
