//go:build hadoop && full && unix

package mapreduce

import (
	"testing"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestHandMadeJobsOnMRAppMaster(t *testing.T) {
	real := clusters.Real(t)
	for name, job := range handMadeJobs() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			job.check(t, real.Conf, real.TempDir(t))
		})
	}
}
