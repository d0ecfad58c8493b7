//go:build hadoop

package containers

import (
	"archive/zip"
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/launch"
)

const (
	toLogs     = " 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"
	commonJars = "$HADOOP_COMMON_HOME/share/hadoop/common/*:$HADOOP_COMMON_HOME/share/hadoop/common/lib/*:"
	yarnJars   = "$HADOOP_YARN_HOME/share/hadoop/yarn/*:"
	mapredJars = "$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/*"
)

func master(java, classPath string) yarn.LaunchContext {
	return yarn.LaunchContext{Commands: []string{java, launch.MapReduceMaster, toLogs}, Environment: map[string]string{"CLASSPATH": classPath}}
}

// comparable drops from diagnostics what differs from run to run, and stack frames.
func comparable(diagnostics string) string {
	for _, pattern := range []string{
		`\[\d{4}-[^\]]*\]`, `\d{4}-\d\d-\d\dT[^"]*`, `_\d{13}_\d+`, `http://\S+`, `(?m)^\s+(at|\.\.\.) .*\n`, `/\S*/(usercache|userlogs)/`, `line \d\d+`,
	} {
		diagnostics = regexp.MustCompile(pattern).ReplaceAllString(diagnostics, "")
	}
	return diagnostics
}

// diagnosticsOnBoth runs the launch at the same time on both clusters.
func diagnosticsOnBoth(t *testing.T, emulated *clusters.Cluster, context func(*clusters.Cluster) yarn.LaunchContext) (onHadoop, onEmulator string) {
	hadoop := clusters.Real(t)
	first, second := submit(t, hadoop, context(hadoop)), submit(t, emulated, context(emulated))
	want, got := first.awaitEnd(), second.awaitEnd()
	require.Equal(t, yarn.StateFailed, want.State)
	require.Equal(t, yarn.StateFailed, got.State)
	return comparable(want.Diagnostics), comparable(got.Diagnostics)
}

func TestLaunchesEndWithTheSameDiagnostics(t *testing.T) {
	t.Parallel()
	const java = "$JAVA_HOME/bin/java"
	for name, c := range map[string]struct {
		context yarn.LaunchContext
		cause   string
	}{
		"exit 3":              {shell("echo why >&2; exit 3"), "exitCode: 3"},
		"exit 0":              {shell("true"), "exitCode: 0"},
		"not found":           {shell("no-such-command" + toLogs), "exitCode: 127"},
		"terminated":          {shell(`kill \$\$`), "exitCode: 143"},
		"Windows command":     {master("%JAVA_HOME%/bin/java", commonJars+yarnJars+mapredJars), "fg: no job control"},
		"Windows class path":  {master(java, strings.ReplaceAll(commonJars+yarnJars+mapredJars, ":", ";")), "Could not find or load main class"},
		"no MapReduce":        {master(java, commonJars+yarnJars), "Could not find or load main class"},
		"only MapReduce":      {master(java, mapredJars), "NoClassDefFoundError"},
		"the client's Java":   {master("/home/ann/jdk/bin/java", ""), "exitCode: 127"},
		"bad heap":            {master(java+" -Xmx1gb", ""), "Invalid maximum heap size"},
		"unreplaced property": {master(java, "/usr/hdp/${hdp.version}/x.jar"), "bad substitution"},
		"order of variables": {yarn.LaunchContext{
			Commands:    []string{`echo $A \$C '$USER' $HOME $UNSET {{CONTAINER_ID}} <ADD_OPENS> >&2; exit 1`},
			Environment: map[string]string{"A": "{{B}}<CPS>a", "B": "${C}b", "C": "$C:c", "HOME": "ignored"},
		}, ":cb:a $C:c:c "},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, home := range []string{"", t.TempDir()} { // an installed Hadoop, and a described one
				emulated := clusters.Emulator(t, emulator.Config{HadoopHome: home})
				if home != "" {
					assert.Contains(t, submit(t, emulated, c.context).awaitEnd().Diagnostics, c.cause)
					continue
				}
				want, got := diagnosticsOnBoth(t, emulated, func(*clusters.Cluster) yarn.LaunchContext { return c.context })
				assert.Contains(t, want, c.cause)
				assert.Equal(t, want, got)
			}
		})
	}
}

func TestBadResourcesFailAlike(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		file   string
		change func(*yarn.LocalResource)
		cause  string
	}{
		"missing":    {"a", func(r *yarn.LocalResource) { r.URL.Path += "x" }, "java.io.FileNotFoundException: File does not exist: hdfs:"},
		"local":      {"a", func(r *yarn.LocalResource) { r.URL.Scheme = "file" }, " does not exist\njava.io.FileNotFoundException: File file:/"},
		"changed":    {"a", func(r *yarn.LocalResource) { r.Timestamp-- }, ` changed on src filesystem - expected: "", was: ""`},
		"bad tar.gz": {"a.tar.gz", func(*yarn.LocalResource) {}, "Download and unpack failed"},
		"bad zip":    {"a.zip", func(*yarn.LocalResource) {}, "chmod: cannot access"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, got := diagnosticsOnBoth(t, clusters.Emulator(t, emulator.Config{}), func(cluster *clusters.Cluster) yarn.LaunchContext {
				resource := stage(t, cluster, c.file, []byte("text"), yarn.Archive)
				c.change(&resource)
				return yarn.LaunchContext{Commands: []string{"true"}, Resources: map[string]yarn.LocalResource{"r": resource}}
			})
			for _, diagnostics := range []string{want, got} {
				assert.Contains(t, diagnostics, "exitCode: -1000")
				assert.Contains(t, diagnostics, c.cause)
			}
		})
	}
}

func TestContainersFindTheSameFiles(t *testing.T) {
	t.Parallel()
	var jar bytes.Buffer
	w := zip.NewWriter(&jar)
	for _, name := range []string{"META-INF/MANIFEST.MF", "A.class", "lib/b.jar"} {
		_, err := w.Create(name)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	want, got := diagnosticsOnBoth(t, clusters.Emulator(t, emulator.Config{}), func(c *clusters.Cluster) yarn.LaunchContext {
		wrongSize := stage(t, c, "a.txt", []byte("text"), yarn.Archive)
		wrongSize.Size = 99
		return yarn.LaunchContext{
			Commands: []string{`find -L r -type f -perm -u=x ! -perm -u=w ! -name '.*.crc' | LC_ALL=C sort >&2; exit 1`},
			Resources: map[string]yarn.LocalResource{
				"r/text":    wrongSize,
				"r/file":    stage(t, c, "a.jar", jar.Bytes(), yarn.File),
				"r/jar":     stage(t, c, "a.jar", jar.Bytes(), yarn.Archive),
				"r/zip":     stage(t, c, "a.zip", jar.Bytes(), yarn.Archive),
				"r/pattern": stage(t, c, "a.jar", jar.Bytes(), yarn.Pattern),
			},
		}
	})
	assert.Contains(t, want, "r/pattern/lib/b.jar")
	assert.Equal(t, want, got)
}
