//go:build unix

package bobbin

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
)

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(text)
}

func block(t *testing.T, start string) string {
	found := regexp.MustCompile("(?s)```\\w+\n(" + start + ".*?)```").FindStringSubmatch(read(t, "README.md"))
	require.NotNil(t, found, start)
	return found[1]
}

func TestReadmeJobs(t *testing.T) {
	for _, job := range []struct{ start, output, line string }{
		{"go run", "counts", "Apache\t4"},
		{"bobbin streaming", "words", " *4 Apache\t"},
	} {
		output := filepath.Join(t.TempDir(), job.output)
		script := `bobbin() { go run ./cmd/bobbin "$@"; }; ` + strings.Replace(block(t, job.start), job.output, `"$0"`, 1)
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script, output)
		cmd.Env = append(os.Environ(), "HADOOP_CONF_DIR=", "YARN_CONF_DIR=", "HADOOP_HOME=")

		printed, err := cmd.CombinedOutput()

		require.NoError(t, err, "%s", printed)
		assert.Regexp(t, "(?m)^"+job.line+"$", read(t, filepath.Join(output, "part-00000")))
	}
}

func TestReadmeTest(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Load: "testdata/hdfs"}) // a private cluster, stopped with the test
	client, err := submitter.New(c.Conf())                          // the same call takes production's site files
	require.NoError(t, err)
	defer client.Close()

	result, err := client.Run(t.Context(), &mapreduce.Job{
		Input: []string{"/logs"}, Output: "/errors", Code: mapreduce.Streaming{Mapper: "sed -n /ERROR/p"},
	})
	require.NoError(t, err)
	assert.EqualValues(t, 2, result.Counters.MapOutputRecords())
	assert.Equal(t, "default", c.Submissions()[0].Queue)

	assert.Contains(t, strings.ReplaceAll(read(t, "readme_test.go"), "\n\t", "\n"), block(t, "c := "))
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("docs/*.md")
	require.NoError(t, err)
	for _, page := range append(pages, "README.md", "ARCHITECTURE.md") {
		for _, link := range regexp.MustCompile(`]\(([\w./-]+)[#)]`).FindAllStringSubmatch(read(t, page), -1) {
			_, err := os.Stat(filepath.Join(filepath.Dir(page), link[1]))
			assert.NoError(t, err, page)
		}
	}
}
