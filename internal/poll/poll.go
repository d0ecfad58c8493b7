// Package poll waits for what a server tells only when it is asked.
package poll

import (
	"context"
	"time"
)

// Until calls done until it is true or fails: at once, and then after pauses that double from first to longest.
func Until(ctx context.Context, first, longest time.Duration, done func() (bool, error)) error {
	for pause := first; ; pause = min(2*pause, longest) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
