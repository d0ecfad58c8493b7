package scheduler

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestQueuesAreMadeOnDemandUpToTheLimit(t *testing.T) {
	limittest.Cap(t)
	c := newCluster(t, 1, halves(".root.b.auto-queue-creation-v2.enabled=true")...)
	for i := range maxQueues {
		q, err := c.findOrMakeQueue(fmt.Sprint("root.b.q", i))
		require.NoError(t, err)
		require.NotNil(t, q)
	}
	q, _ := c.findOrMakeQueue("root.b.further")
	assert.Nil(t, q)
}
