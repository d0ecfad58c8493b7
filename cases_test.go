//go:build unix

package bobbin

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/cli"
	"github.com/bobbin/bobbin/internal/racetest"
)

func TestMain(m *testing.M) { racetest.Main(m, func() { os.Exit(cli.Main()) }) }

// TestCases holds bobbin to what real Hadoop printed. The cases that call tools which a bare machine may lack are left
// to integration/cases, which runs them all.
func TestCases(t *testing.T) {
	const root = "testdata/cases"
	needsTools := regexp.MustCompile(`python3|bzip2|gzip|tar `)
	scripts, err := filepath.Glob(root + "/*/*/cmd")
	require.NoError(t, err)
	require.NotEmpty(t, scripts)
	for _, script := range scripts {
		text, err := os.ReadFile(script)
		require.NoError(t, err)
		if needsTools.Match(text) {
			continue
		}
		dir := filepath.Dir(script)
		t.Run(strings.TrimPrefix(dir, root+"/"), func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "bobbin", "exec", "--", root+"/run", "bobbin", dir)
			cmd.Env = append(os.Environ(), "HADOOP_HOME=")
			out, err := cmd.CombinedOutput()
			require.NoError(t, err, "%s", out)
		})
	}
}
