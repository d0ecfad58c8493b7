//go:build linux

package load

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"golang.org/x/sys/unix"
)

// heapSlack is for what a process sets up once, and for the runtime's own records of goroutines that have ended.
const heapSlack = 16 << 20

// cleanly fails if work leaves a goroutine, a descriptor, a process, a temporary file or memory behind.
func cleanly(t testing.TB, work func()) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	goroutines, files, heap := goleak.IgnoreCurrent(), openFiles(t), liveHeap()

	work()

	goleak.VerifyNone(t, goroutines)
	assert.Subset(t, files, openFiles(t))
	_, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
	assert.ErrorIs(t, err, unix.ECHILD, "a child is left")
	for _, dir := range targets(t, "/proc/[0-9]*/cwd") {
		assert.NotContains(t, dir, temp, "an orphan is left")
	}
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
	assert.Less(t, liveHeap(), heap+heapSlack)
}

// openFiles lists the process's sockets, pipes and files, without the runtime's own pollers.
func openFiles(t testing.TB) []string {
	return slices.DeleteFunc(targets(t, "/proc/self/fd/*"), func(target string) bool { return strings.HasPrefix(target, "anon_inode:[event") })
}

// targets reads the links that match a pattern.
func targets(t testing.TB, pattern string) (found []string) {
	links, err := filepath.Glob(pattern)
	require.NoError(t, err)
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil {
			found = append(found, target)
		}
	}
	return found
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // pools are emptied in two steps
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
