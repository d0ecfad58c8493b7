//go:build hadoop

package bench

import (
	"testing"
	"time"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func BenchmarkDoctor(b *testing.B) {
	cluster := clusters.Real(b)
	command := func(name string, args ...string) func() time.Duration {
		return func() time.Duration { return cluster.Run(b, name, args...).MustSucceed(b).Took }
	}
	hadoop, bobbin := warmMedian(5, command("yarn", "application", "-list")), warmMedian(15, command("bobbin", "doctor"))
	reportTimes(b, "`doctor` on healthy real Hadoop, against `yarn application -list`", hadoop, bobbin, 10)
}
