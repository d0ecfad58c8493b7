// Package limittest is for tests that try input past a limit.
package limittest

import (
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/racetest"
)

// The caps are far above what a refusal takes on a busy machine, and far below what the input would.
const (
	maxAllocated = 64 << 20
	maxTime      = 30 * time.Second
)

// Cap fails the test if the process allocates or takes more than the caps from now to the test's end. The test must not
// be a parallel one.
func Cap(t *testing.T) {
	bytes, patience := uint64(maxAllocated), maxTime
	if racetest.Enabled { // the detector turns off savings of the compiler and of pools, and is far slower
		bytes, patience = 2*bytes, 4*patience
	}
	start, before := time.Now(), allocated()
	t.Cleanup(func() {
		assert.Less(t, allocated()-before, bytes, "bytes allocated")
		assert.Less(t, time.Since(start), patience)
	})
}

func allocated() uint64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.TotalAlloc
}

// Grow makes a file, or pads one, to a size, without writing the zeros.
func Grow(t *testing.T, name string, size int64) {
	file, err := os.OpenFile(name, os.O_CREATE|os.O_WRONLY, 0o600)
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, file.Truncate(size))
}
