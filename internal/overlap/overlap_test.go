package overlap

import (
	"io"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
)

func numbers(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func TestAnswersAndErrorsComeInOrder(t *testing.T) {
	for _, n := range []int{0, 1, 2, width, 5*width + 3} {
		got := []int{}
		for value, err := range Map(numbers(n), func(i int) (int, error) { return i, []error{nil, io.EOF}[i%2] }) {
			assert.Equal(t, value%2 == 1, err != nil)
			got = append(got, value)
		}
		assert.Equal(t, numbers(n), got)
	}
}

func TestCallsOverlapAndEndWithTheLoop(t *testing.T) {
	var begun, ended atomic.Int32
	allBegun := make(chan struct{})
	for range Map(numbers(100), func(i int) (int, error) {
		defer ended.Add(1)
		if begun.Add(1) == width {
			close(allBegun)
		}
		<-allBegun
		return i, nil
	}) {
		break
	}
	assert.EqualValues(t, width+1, begun.Load())
	assert.EqualValues(t, width+1, ended.Load())
}
