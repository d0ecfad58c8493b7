//go:build full

package production

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// doctorCuresEachFault starts with three faults at once, and follows the doctor until a job runs. The cluster's
// protection must not be privacy.
func doctorCuresEachFault(t *testing.T, cluster *clusters.Production) {
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "cache"))
	options := []string{"-Dhadoop.security.authentication=simple", "-Dhadoop.rpc.protection=privacy"}
	bobbin := func(command string, args ...string) clusters.Outcome {
		return cluster.Run(t, "bobbin", slices.Concat([]string{command}, options, args)...)
	}
	for _, cause := range []string{"simple mode", "no valid Kerberos ticket", "no protection level in common"} {
		job := bobbin("streaming", "-input", "/tmp", "-output", "/tmp/never", "-mapper", "cat")
		require.NotZero(t, job.Status)
		require.Contains(t, job.Stderr, "error [kerberos]")
		require.Contains(t, job.Stderr, cause)

		visit := bobbin("doctor", "--json")
		var answer struct{ Findings doctor.Findings }
		require.NoError(t, json.Unmarshal([]byte(visit.Stdout), &answer), visit.Stderr)
		require.NotEmpty(t, answer.Findings)
		finding := answer.Findings[0]
		require.Equal(t, doctor.Kerberos, finding.ID, visit.Stdout)
		require.Contains(t, finding.Cause, cause, visit.Stdout)

		for _, setting := range finding.Settings {
			options = append(options, "-D"+setting.Key+"="+setting.Value)
		}
		if len(finding.Settings) == 0 {
			require.Equal(t, []string{"kinit"}, finding.Commands)
			cluster.Run(t, "kinit", "-k", "-t", cluster.File("keytabs/alice.keytab"), "alice").MustSucceed(t) // alice has no password
		}
	}
	require.NotContains(t, bobbin("doctor").MustSucceed(t).Stdout, "[kerberos]")
	runsAJob(t, cluster, options...)
}
