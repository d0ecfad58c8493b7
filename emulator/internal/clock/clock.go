// Package clock is a cluster's time: the machine's, plus however far a test has moved it.
package clock

import (
	"sync"
	"sync/atomic"
	"time"
)

// Clock runs with the machine's clock and can be moved forward. The zero value is ready for use.
type Clock struct {
	offset atomic.Int64

	mu     sync.Mutex
	timers map[*Timer]struct{}
}

// Now is the cluster's time.
func (c *Clock) Now() time.Time {
	return time.Now().Add(time.Duration(c.offset.Load()))
}

// Advance moves the clock forward, and returns once the timers that this made due have run.
func (c *Clock) Advance(d time.Duration) {
	c.offset.Add(int64(d))
	for timer := c.nextDue(); timer != nil; timer = c.nextDue() {
		timer.fire()
	}
}

// nextDue returns the earliest timer that is due, and sets the others to the time they have left.
func (c *Clock) nextDue() *Timer {
	c.mu.Lock()
	defer c.mu.Unlock()
	var earliest *Timer
	now := c.Now()
	for timer := range c.timers {
		if left := timer.due.Sub(now); left > 0 {
			timer.real.Reset(left)
		} else if earliest == nil || timer.due.Before(earliest.due) {
			earliest = timer
		}
	}
	return earliest
}

// Timer is a call that waits for its time.
type Timer struct {
	clock *Clock
	due   time.Time
	call  func()
	real  *time.Timer
}

// AfterFunc calls f once d has passed on this clock.
func (c *Clock) AfterFunc(d time.Duration, f func()) *Timer {
	c.mu.Lock()
	defer c.mu.Unlock()
	timer := &Timer{clock: c, due: c.Now().Add(d), call: f}
	timer.real = time.AfterFunc(d, timer.fire)
	if c.timers == nil {
		c.timers = map[*Timer]struct{}{}
	}
	c.timers[timer] = struct{}{}
	return timer
}

// Stop cancels the call, and reports whether it was still to come.
func (t *Timer) Stop() bool {
	t.clock.mu.Lock()
	defer t.clock.mu.Unlock()
	_, waiting := t.clock.timers[t]
	delete(t.clock.timers, t)
	t.real.Stop()
	return waiting
}

func (t *Timer) fire() {
	if t.Stop() {
		t.call()
	}
}
