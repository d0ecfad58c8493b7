package hugepage

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMakeGivesZerosOfEverySize(t *testing.T) {
	for _, length := range []int{0, 1, pageSize/4 - 1, pageSize / 4, pageSize + 3} {
		assert.True(t, slices.Equal(make([]uint64, length), Make[uint64](length)), length)
	}
}

func TestLendGivesZerosEvenAfterARelease(t *testing.T) {
	for _, size := range []int{0, 1, 2 * pageSize, 2*pageSize + 3, 2 * pageSize} {
		block, release := Lend(size)
		assert.True(t, bytes.Equal(make([]byte, size), block), size)
		copy(block, "used")
		release()
	}
}
