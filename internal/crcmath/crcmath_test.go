package crcmath

import (
	"hash/crc32"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestJoinIsTheCRCOfBoth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		polynomial := rapid.SampledFrom([]uint32{crc32.IEEE, crc32.Castagnoli}).Draw(t, "polynomial")
		a, b := rapid.SliceOf(rapid.Byte()).Draw(t, "a"), rapid.SliceOf(rapid.Byte()).Draw(t, "b")
		sum := func(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(polynomial)) }
		require.Equal(t, sum(append(a, b...)), Join(polynomial, sum(a), sum(b), int64(len(b))))
	})
}
