// Package overlap makes independent calls at once, and gives their answers in order.
package overlap

import (
	"iter"
	"sync"
)

// width is how many calls are under way, and how many answers wait for their turn.
const width = 8

// Map yields what ask gives for each item, in the items' order. It asks ahead of the loop, so ask must change nothing.
// A loop that ends early waits for the calls that have begun.
func Map[T, R any](items []T, ask func(T) (R, error)) iter.Seq2[R, error] {
	type answer struct {
		value R
		err   error
	}
	return func(yield func(R, error) bool) {
		if len(items) == 1 {
			yield(ask(items[0]))
			return
		}
		var askers sync.WaitGroup
		defer askers.Wait()
		ended := make(chan struct{})
		defer close(ended)
		lanes := make([]chan answer, min(width, len(items)))
		for lane := range lanes {
			lanes[lane] = make(chan answer)
			askers.Go(func() {
				for i := lane; i < len(items); i += width {
					value, err := ask(items[i])
					select {
					case lanes[lane] <- answer{value, err}:
					case <-ended:
						return
					}
				}
			})
		}
		for i := range items {
			if next := <-lanes[i%width]; !yield(next.value, next.err) {
				return
			}
		}
	}
}
