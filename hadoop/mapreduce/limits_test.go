package mapreduce

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestSplitFilesPastTheLimitsAreNotRead(t *testing.T) {
	limittest.Cap(t)
	files, err := fs.New(conf.New())
	require.NoError(t, err)
	defer files.Close()
	dir := t.TempDir()
	staged, err := fs.ParsePath(filepath.ToSlash(dir))
	require.NoError(t, err)
	limittest.Grow(t, filepath.Join(dir, SplitFile), maxSplitFile+1)
	for size, want := range map[int64]string{1: "larger than the limit of 1 GB", 10_000_001: "Split metadata size exceeded 10000000"} {
		limittest.Grow(t, filepath.Join(dir, SplitMetaFile), size)
		_, err = ReadSplits(t.Context(), files, conf.New(), staged)
		assert.ErrorContains(t, err, want)
	}
}

func TestAMistypedSplitSizeIsRefused(t *testing.T) {
	limittest.Cap(t)
	files := inputFolder(t, map[string]string{"in": string(make([]byte, maxSplits+1))})
	for _, format := range []string{"", newInputPackage + "CombineTextInputFormat"} {
		_, err := describeSplits(t, files, Job{
			Input: []string{"in"}, Output: "out", InputFormat: format, Code: Java{}, Settings: map[string]string{splitKeys + "maxsize": "1"},
		})
		assert.ErrorContains(t, err, "more than 2000000 splits", format)
	}
}
