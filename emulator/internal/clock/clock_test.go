package clock

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAdvanceRunsDueTimersInOrder(t *testing.T) {
	var c Clock
	var fired []string
	c.AfterFunc(2*time.Hour, func() { fired = append(fired, "second") })
	c.AfterFunc(time.Hour, func() { fired = append(fired, "first") })
	stopped := c.AfterFunc(time.Hour, func() { fired = append(fired, "stopped") })
	later := c.AfterFunc(4*time.Hour, func() { fired = append(fired, "later") })
	assert.True(t, stopped.Stop())

	c.Advance(3 * time.Hour)

	assert.Equal(t, []string{"first", "second"}, fired)
	assert.WithinDuration(t, time.Now().Add(3*time.Hour), c.Now(), time.Minute)
	assert.True(t, later.Stop())
}

func TestAdvanceShortensTheWaitOfOtherTimers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c Clock
		start := time.Now()
		fired := make(chan time.Duration)
		c.AfterFunc(time.Hour, func() { fired <- time.Since(start) })

		c.Advance(45 * time.Minute)

		assert.Equal(t, 15*time.Minute, <-fired)
	})
}
