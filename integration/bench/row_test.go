//go:build hadoop

package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

// median times work a number of times.
func median(runs int, work func() time.Duration) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = work()
	}
	slices.Sort(times)
	return times[len(times)/2]
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// reportTimes reports a row where less is better.
func reportTimes(b *testing.B, work string, hadoop, bobbin time.Duration, goal float64) {
	report(b, work, short(hadoop), short(bobbin), float64(hadoop)/float64(bobbin), goal)
}

// reportRates reports a row where more is better, in a unit such as "/s" or " MB/s".
func reportRates(b *testing.B, work string, hadoop, bobbin float64, unit string, goal float64) {
	report(b, work, fmt.Sprintf("%.0f%s", hadoop, unit), fmt.Sprintf("%.0f%s", bobbin, unit), bobbin/hadoop, goal)
}

// report prints the line that scripts/bench collects.
func report(b *testing.B, work, hadoop, bobbin string, ratio, goal float64) {
	verdict := "met"
	if ratio < goal {
		verdict = "**missed**"
	}
	digits := 0
	if ratio < 20 {
		digits = 1
	}
	b.ReportMetric(0, "ns/op")
	fmt.Printf("\n| %s | %s | %s | %.*f× | %g× | %s |\n", work, hadoop, bobbin, digits, ratio, goal, verdict)
}

func short(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}
