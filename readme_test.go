//go:build unix

package bobbin

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/manual"
	"github.com/bobbin/bobbin/submitter"
)

func TestTheWordCountInGo(t *testing.T) {
	for page, line := range map[string]string{"README.md": "Apache\t4", "docs/go-jobs.md": `\w+\t\d+`} {
		output := filepath.Join(t.TempDir(), "counts")
		cmd := exec.CommandContext(t.Context(), "sh", "-c", strings.Replace(manual.Find(t, page, "go run"), "counts", `"$0"`, 1), output)
		cmd.Env = append(os.Environ(), "HADOOP_CONF_DIR=", "YARN_CONF_DIR=", "HADOOP_HOME=")

		printed, err := cmd.CombinedOutput()

		require.NoError(t, err, "%s", printed)
		counts, err := os.ReadFile(filepath.Join(output, "part-00000"))
		require.NoError(t, err)
		assert.Regexp(t, "(?m)^"+line+"$", string(counts))
	}
}

func TestErrorReport(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Load: "testdata/hdfs"}) // a private cluster, stopped with the test
	client, err := submitter.New(c.Conf())                          // the same call takes production's site files
	require.NoError(t, err)
	defer client.Close()

	result, err := client.Run(t.Context(), &mapreduce.Job{
		Input: []string{"/logs"}, Output: "/errors", Code: mapreduce.Streaming{Mapper: "sed -n /ERROR/p"},
	})
	require.NoError(t, err)
	require.EqualValues(t, 2, result.Counters.MapOutputRecords())
	require.Equal(t, "default", c.Submissions()[0].Queue)
}
