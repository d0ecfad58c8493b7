//go:build full

package production

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const versionsPort = 22470

// useHadoop makes a version the one of the stock clients, of new real clusters and of the emulator's nodes.
func useHadoop(t *testing.T, version string) {
	reference := func(args ...string) string {
		return strings.TrimSpace(clusters.Run(t, clusters.Command(t, clusters.Path(t, "scripts/reference/reference"), args...)).MustSucceed(t).Stdout)
	}
	t.Setenv("HADOOP_VERSION", version)
	if version < "3.4" {
		t.Setenv("JAVA_HOME", reference("java8"))
	}
	home := reference("install")
	t.Setenv("HADOOP_HOME", home)
	t.Setenv("PATH", home+"/bin:"+os.Getenv("PATH"))
}

func TestOtherVersions(t *testing.T) {
	for _, version := range []string{"3.3.6", "3.5.0"} {
		t.Run(version, func(t *testing.T) {
			useHadoop(t, version)
			require.Contains(t, clusters.Run(t, clusters.Command(t, "hadoop", "version")).Stdout, "Hadoop "+version)
			t.Run("bobbin on it", func(t *testing.T) {
				countsWords(t, clusters.StartReal(t, versionsPort), func(in, out string) []string {
					return []string{"bobbin", "streaming", "-Dmapreduce.job.maps=1", "-input", in, "-output", out,
						"-mapper", `sed 's/.*/LongValueSum:&\t1/'`, "-reducer", "aggregate"}
				}, "bobbin", "bobbin", "yarn")
			})
			t.Run("its clients on the emulator", func(t *testing.T) {
				countsWords(t, clusters.Emulator(t, emulator.Config{}), func(in, out string) []string {
					return []string{"hadoop", "jar", clusters.HadoopJar(t, "mapreduce/*-examples-*.jar"), "wordcount", in, out}
				}, "hadoop", "yarn")
			})
		})
	}
}

func countsWords(t *testing.T, c *clusters.Cluster, job func(in, out string) []string, hadoop string, yarn ...string) {
	dir := c.TempDir(t)
	require.NoError(t, c.Files(t).WriteFile(t.Context(), dir.Join("in"), []byte("b\na\nb\n"), fs.CreateOptions{}))
	command := job(dir.Join("in").String(), dir.Join("out").String())
	printed := c.Run(t, command[0], command[1:]...).MustSucceed(t).Stderr

	assert.Contains(t, printed, "Map input records=3\n")
	assert.Equal(t, "a\t1\nb\t2\n", c.Run(t, hadoop, "fs", "-cat", dir.String()+"/out/part-*").MustSucceed(t).Stdout)
	id := regexp.MustCompile(`application_\d+_\d+`).FindString(printed)
	assert.Contains(t, c.Run(t, yarn[0], append(yarn[1:], "application", "-list", "-appStates", "ALL")...).MustSucceed(t).Stdout, id)
}
