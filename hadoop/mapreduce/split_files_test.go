package mapreduce

import (
	"encoding/hex"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sampleSplits() []Split {
	return []Split{
		{Class: oldFileSplit, Ranges: []FileRange{{"hdfs://nn:8020/in/ü b", 10, 200}}, Hosts: []string{"a", "b"}},
		{Class: newFileSplit, Ranges: []FileRange{{"file:/empty", 0, 0}}},
		{Class: newCombinedSplit, Ranges: []FileRange{{"file:/x", 0, 1}, {"file:/y", 2, 3}}},
	}
}

func TestSplitFilesHoldWhatHadoopWrote(t *testing.T) {
	const b, a = "hdfs://127.0.0.1:22100/in/b.txt", "hdfs://127.0.0.1:22100/in/a.txt"
	hosts := []string{"127.0.0.1"}
	data, meta := EncodeSplits([]Split{
		{Ranges: []FileRange{{b, 0, 10}}, Hosts: hosts}, {Ranges: []FileRange{{a, 0, 8}}, Hosts: hosts}, {Ranges: []FileRange{{b, 10, 2}}, Hosts: hosts},
	})
	first := "SPL\x00\x00\x00\x01\x22" + oldFileSplit + "\x1f" + b + strings.Repeat("\x00", 15) + "\x0a"
	assert.Equal(t, first, string(data[:len(first)]))
	host := "0109" + hex.EncodeToString([]byte(hosts[0]))
	assert.Equal(t, "4d4554412d53504c0103"+host+"070a"+host+"5a08"+host+"8fad02", hex.EncodeToString(meta))
}

func TestSplitsSurviveTheirFiles(t *testing.T) {
	parsed, err := ParseSplits(EncodeSplits(sampleSplits()))
	require.NoError(t, err)
	assert.Equal(t, sampleSplits(), parsed)
}

func TestDamagedSplitFiles(t *testing.T) {
	data, meta := EncodeSplits(sampleSplits())
	for end := range len(data) {
		_, err := ParseSplits(data[:end], meta)
		assert.Error(t, err, "job.split cut at %d", end)
	}
	for end := range len(meta) {
		_, err := ParseSplits(data, meta[:end])
		assert.Error(t, err, "job.splitmetainfo cut at %d", end)
	}
	_, err := ParseSplits(data, []byte("META-SPL\x01\x03"+strings.Repeat("\x00\x07\x00", 3)+"..."))
	assert.NoError(t, err, "three short splits fit in the file")
	_, err = ParseSplits(data, []byte("META-SPL\x01\x09"+strings.Repeat("\x00\x07\x00", 9)))
	assert.ErrorContains(t, err, "overlaps")
}

func TestUnknownSplitClassIsRefusedByName(t *testing.T) {
	_, err := ParseSplits(EncodeSplits([]Split{{Class: "com.example.TableSplit", Ranges: []FileRange{{}}}}))
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorContains(t, err, "com.example.TableSplit")
}

func FuzzParseSplits(f *testing.F) {
	data, meta := EncodeSplits(sampleSplits())
	f.Add(data, meta)
	f.Fuzz(func(t *testing.T, data, meta []byte) {
		splits, err := ParseSplits(data, meta)
		if err != nil {
			return
		}
		again, err := ParseSplits(EncodeSplits(splits))
		require.NoError(t, err)
		require.Equal(t, splits, again)
	})
}
