package submitter

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

func TestAJobThatDoesNotStartIsExplainedOnce(t *testing.T) {
	for diagnostics, want := range map[string]string{
		"Application is added to the scheduler and is not yet activated. Queue's AM resource limit exceeded.": "[stuck-accepted]",
		"nothing that the doctor knows": "has not started yet: nothing that the doctor knows",
	} {
		var log strings.Builder
		m := monitor{Handle: &Handle{client: &Client{options: options{log: &log}}}}
		status := mapreduce.Status{State: mapreduce.JobPrep, Diagnostics: diagnostics}

		m.report(t.Context(), status, time.Second)
		assert.Empty(t, log.String())
		m.report(t.Context(), status, time.Minute)
		m.report(t.Context(), status, time.Hour)

		assert.Equal(t, 1, strings.Count(log.String(), want), log.String())
	}
}
