//go:build linux && full

package load

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// sizeVariable makes a benchmark carry its load itself, at that size, as it must to be profiled.
	sizeVariable = "BOBBIN_LOAD_SIZE"
	// patience is how long a load may take before it counts as hung.
	patience = 15 * time.Minute
	mb       = 1 << 20
)

func BenchmarkClusters(b *testing.B) {
	compare(b, "clusters alive at once, a job on each", 1000, func(n int) { manyClusters(b, n) })
}

func BenchmarkJobs(b *testing.B) {
	compare(b, "jobs from 64 clients on one cluster", 10_000, func(n int) { manyJobs(b, 64, n) })
}

func BenchmarkFiles(b *testing.B) {
	compare(b, "files in one folder", 1_000_000, func(n int) { manyFiles(b, n) })
}

func BenchmarkBigFile(b *testing.B) {
	const budget = 256 * mb
	full := compare(b, "GB in one file", 10, func(n int) { bigFile(b, n<<30, budget/4) })
	require.Less(b, full.peak, float64(budget))
}

// cost is that of a whole process: the emulator, its clients and the jobs' commands.
type cost struct {
	wall, cpu time.Duration
	peak      float64 // resident bytes
}

// compare carries a load at a tenth and at its full size, each in a process of its own, and prints the rows.
func compare(b *testing.B, what string, size int, load func(size int)) (full cost) {
	if own, err := strconv.Atoi(os.Getenv(sizeVariable)); err == nil {
		cleanly(b, func() { load(own) })
		return cost{}
	}
	tenth, full := measure(b, size/10), measure(b, size)
	b.ReportMetric(0, "ns/op")
	fmt.Printf("\n| %s | %s | |\n", what, tenth.cells(size/10))
	fmt.Printf("| | %s | %.1f×, %.1f×, %.1f× |\n", full.cells(size),
		full.wall.Seconds()/tenth.wall.Seconds(), full.cpu.Seconds()/tenth.cpu.Seconds(), full.peak/tenth.peak)
	return full
}

func (c cost) cells(size int) string {
	return fmt.Sprintf("%d | %.1f s | %.1f s | %.0f MB", size, c.wall.Seconds(), c.cpu.Seconds(), c.peak/mb)
}

func measure(b *testing.B, size int) cost {
	ctx, cancel := context.WithTimeout(b.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, os.Args[0], "-test.run=^$", "-test.bench=^"+b.Name()+"$", "-test.benchtime=1x")
	cmd.Env = append(os.Environ(), sizeVariable+"="+strconv.Itoa(size))
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGQUIT) } // which prints where it hangs
	started := time.Now()
	output, err := cmd.CombinedOutput()
	require.NoError(b, err, "at size %d:\n%s", size, output)
	state := cmd.ProcessState
	return cost{time.Since(started), state.UserTime() + state.SystemTime(), float64(state.SysUsage().(*syscall.Rusage).Maxrss << 10)}
}
