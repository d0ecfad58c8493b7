package hugepage

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMakeGivesZerosOfEverySize(t *testing.T) {
	for _, length := range []int{0, 1, pageSize/4 - 1, pageSize / 4, pageSize + 3} {
		assert.True(t, slices.Equal(make([]uint64, length), Make[uint64](length)), length)
	}
}
