//go:build full

package windows

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const text, counts = "b a b\r\n", "a\t1\nb\t2\n"

func TestWindowsBuild(t *testing.T) {
	m := newMachine(t)
	m.install(t, "./cmd/bobbin", "./examples/wordcount", "./examples/flink-windows", "./integration/windows/testdata/words")
	m.write(t, "in put/a.txt", text)

	hadoop, flink := clusters.Real(t), clusters.InstallFlink(t, "1.20.3")
	require.NoError(t, os.CopyFS(m.path("site files"), os.DirFS(hadoop.ConfDir)))
	require.NoError(t, os.CopyFS(m.path("Flink 1.20"), os.DirFS(flink.Home)))
	jar, err := os.ReadFile(flink.Jar)
	require.NoError(t, err)
	m.write(t, "my job.jar", string(jar))
	onYARN := []string{"HADOOP_CONF_DIR=" + home + `\site files`, "HADOOP_USER_NAME=" + conf.User()}
	withFlink := []string{"FLINK_HOME=" + home + `\Flink 1.20`}

	t.Run("streaming with a native mapper", func(t *testing.T) {
		for _, on := range []string{"embedded", "local"} {
			m.run(t, "bobbin", "streaming", "--on", on, "-input", home+`\in put`, "-output", home+`\`+on, "-mapper", "words", "-reducer", "aggregate").MustSucceed(t)
			assert.Equal(t, counts, m.read(t, on+"/part-00000"))
		}
	})
	t.Run("a Go job", func(t *testing.T) {
		m.run(t, "wordcount", "in put", "go").MustSucceed(t)
		assert.Equal(t, counts, m.read(t, "go/part-00000"))
	})
	t.Run("the stub's reproduction", func(t *testing.T) {
		const missing = "Could not find or load main class org.apache.flink.yarn.entrypoint.YarnApplicationClusterEntryPoint"
		shown := m.run(t, "flink-windows").MustSucceed(t).Stdout
		assert.Contains(t, shown, missing)
		assert.Contains(t, shown, "The node found the JobManager's main class.")

		deploy := append(withFlink, "bobbin", "exec", "--stub", "flink", "--", "bobbin", "flink", "run-application")
		m.run(t, slices.Concat(deploy, []string{"my job.jar"})...).MustSucceed(t)
		assert.Contains(t, m.run(t, slices.Concat(deploy, []string{"--mimic-client", "windows", "my job.jar"})...).Stderr, missing)
	})
	t.Run("a real container is refused by name", func(t *testing.T) {
		outcome := m.run(t, append(withFlink, "bobbin", "exec", "--", "bobbin", "flink", "run-application", "my job.jar")...)
		assert.Equal(t, 1, outcome.Status)
		assert.Contains(t, outcome.Stderr, "cannot run on Windows")
	})
	t.Run("streaming on real YARN", func(t *testing.T) {
		dir := hadoop.TempDir(t)
		m.write(t, "words.sh", "#!/bin/sh\ntr -d '\\r' | tr ' ' '\\n' | sed 's/.*/LongValueSum:&\\t1/'\n")
		m.run(t, append(onYARN, "bobbin", "fs", "-put", home+`\in put`, dir.Join("in").String())...).MustSucceed(t)
		m.run(t, append(onYARN, "bobbin", "streaming", "-files", home+`\words.sh`, "-D", "mapreduce.job.maps=1",
			"-input", dir.Join("in").String(), "-output", dir.Join("out").String(), "-mapper", "words.sh", "-reducer", "aggregate")...).MustSucceed(t)
		m.run(t, append(onYARN, "bobbin", "fs", "-get", dir.Join("out").String(), home+`\from yarn`)...).MustSucceed(t)
		assert.Equal(t, counts, m.read(t, "from yarn/part-00000"))
	})
	t.Run("Flink on real YARN", func(t *testing.T) {
		dir := hadoop.Files(t).Qualify(hadoop.TempDir(t))
		deploy := flink.Start("application", "--wait", "-Dyarn.staging-directory="+dir.String(), home+`\my job.jar`, "wordcount", dir.Join("result").String())
		m.run(t, slices.Concat(onYARN, withFlink, []string{"bobbin", "flink"}, deploy)...).MustSucceed(t)
		result, err := hadoop.Files(t).ReadFile(t.Context(), dir.Join("result"))
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(string(result), "bobbin\t100\n"), "%s", result)
	})
}
