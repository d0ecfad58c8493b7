package launch

import (
	"archive/zip"
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type settings map[string]string

func (s settings) Get(key string) string { return s[key] }
func (s settings) Keys() []string        { return slices.Collect(maps.Keys(s)) }

const (
	masterCommand = "{{JAVA_HOME}}/bin/java -Djava.io.tmpdir={{PWD}}/tmp -Xmx1024m <ADD_OPENS> " + MapReduceMaster +
		" 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr "
	commonJars = "$HADOOP_COMMON_HOME/share/hadoop/common/*:$HADOOP_COMMON_HOME/share/hadoop/common/lib/*:"
	yarnJars   = "$HADOOP_YARN_HOME/share/hadoop/yarn/*:"
	mapredJars = "{{HADOOP_MAPRED_HOME}}/share/hadoop/mapreduce/*<CPS>"
	allJars    = commonJars + yarnJars + mapredJars
)

func wellSetUp(software Software) *Node {
	return NewNode(software, settings{whitelistKey: StockWhitelist + ",HADOOP_MAPRED_HOME"})
}

// jarOf takes entries such as "name=content".
func jarOf(t testing.TB, entries ...string) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, entry := range entries {
		name, content, _ := strings.Cut(entry, "=")
		file, err := w.Create(name)
		require.NoError(t, err)
		_, err = file.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return data.Bytes()
}

func container(t testing.TB, command, classPath string) Container {
	return Container{
		Commands: []string{command}, Environment: map[string]string{"CLASSPATH": classPath}, WorkDir: "/work", LogDir: "/logs",
		Files: fstest.MapFS{
			"lib/app.jar":          {Data: jarOf(t, "my/Main.class")},
			"lib/broken.jar":       {Data: []byte("text")},
			"pathing.jar":          {Data: jarOf(t, "META-INF/MANIFEST.MF=Class-Path: pathing.jar li\r\n b/app.jar\r\n")},
			"classes/my/Own.class": {},
		},
	}
}

func TestMasterStarts(t *testing.T) {
	v := wellSetUp(Described()).Judge(container(t, masterCommand, allJars))
	require.True(t, v.Starts(), "%v %s", v.Failure, v.Unjudged)
	assert.Equal(t, "/opt/hadoop/share/hadoop/mapreduce/hadoop-mapreduce-client-app.jar", v.Java.MainSource)
	assert.Equal(t, map[string]string{"java.io.tmpdir": "/work/tmp"}, v.Java.Properties)
	assert.Contains(t, v.Java.Options, "--add-opens=java.base/java.lang=ALL-UNNAMED")
	assert.Equal(t, []string{"/logs/stdout", "/logs/stderr"}, []string{v.Stdout, v.Stderr})
	v.QuickenMapReduce()
	assert.Contains(t, v.Script.String(), `exec /bin/bash -c "$JAVA_HOME/bin/java -XX:TieredStopAtLevel=1 -Djava.io.tmpdir=$PWD/tmp`)
}

func TestStockWhitelistHidesMapReduce(t *testing.T) {
	node, c := NewNode(Described(), settings{}), container(t, masterCommand, allJars)
	assert.ErrorContains(t, node.Judge(c).Failure, "Could not find or load main class "+MapReduceMaster)
	c.Environment["HADOOP_MAPRED_HOME"] = "{{HADOOP_COMMON_HOME}}"
	assert.True(t, node.Judge(c).Starts())
}

func TestMainClassSources(t *testing.T) {
	for _, c := range []struct{ command, classPath, want string }{
		{"java my.Main", "lib/*", "/work/lib/app.jar"},
		{"java my.Main", ":lib/broken.jar:$PWD/lib/app.jar", "/work/lib/app.jar"},
		{"exec java -cp 'lib/*' my/Main", "", "/work/lib/app.jar"},
		{"java -heap -XX:+IgnoreUnrecognizedVMOptions --class-path=lib/app.jar my.Main", "", "/work/lib/app.jar"},
		{"java my.Main", "pathing.jar", "/work/lib/app.jar"},
		{"CLASSPATH=classes java --add-opens a/b=c my.Own", "", "/work/classes"},
	} {
		v := wellSetUp(Described()).Judge(container(t, c.command, c.classPath))
		require.True(t, v.Starts(), "%v: %v %s", c, v.Failure, v.Unjudged)
		assert.Equal(t, c.want, v.Java.MainSource)
	}
}

func TestFailures(t *testing.T) {
	for _, c := range []struct {
		command, classPath string
		exitCode           int
		message            string
	}{
		{"%JAVA_HOME%/bin/java my.Main", "lib/*", 1, "fg: no job control"},
		{"/no/jdk/bin/java my.Main", "lib/*", 127, "/no/jdk/bin/java: No such file or directory"},
		{"java my.Main", "pathing.jar;lib/app.jar", 1, "Could not find or load main class my.Main"},
		{"java my.Main", `lib\app.jar`, 1, "Could not find or load main class my.Main"},
		{"java my.Main", "lib/*.jar", 1, "Could not find or load main class my.Main"},
		{"java -cp lib/* my.Main", "", 1, "Could not find or load main class lib.broken.jar"},
		{"java my.Main", "/usr/hdp/${hdp.version}/x.jar", 1, "/usr/hdp/${hdp.version}/x.jar: bad substitution"},
		{"java -Xmx1gb my.Main", "lib/*", 1, "Invalid maximum heap size: -Xmx1gb"},
		{"java -heap my.Main", "lib/*", 1, "Unrecognized option: -heap"},
		{masterCommand, commonJars + yarnJars, 1, "ClassNotFoundException: " + MapReduceMaster},
		{masterCommand, mapredJars, 1, "NoClassDefFoundError: org/apache/hadoop/service/CompositeService"},
		{masterCommand, commonJars + mapredJars, 1, "NoClassDefFoundError: org/apache/hadoop/yarn/"},
	} {
		v := wellSetUp(Described()).Judge(container(t, c.command, c.classPath))
		require.NotNil(t, v.Failure, c)
		assert.Equal(t, c.exitCode, v.Failure.ExitCode, c)
		assert.Contains(t, v.Failure.Message, c.message)
	}
}

func TestWhatOnlyRunningCanTell(t *testing.T) {
	for _, command := range []string{"", "sleep 1", "cd lib && java my.Main", "java -cp $(hadoop classpath) my.Main", "java -jar a.jar", "java --module=a/b.Main x", "$@", `java "my.Main`} {
		v := wellSetUp(Described()).Judge(container(t, command, ""))
		assert.NotEmpty(t, v.Unjudged, command)
		assert.Nil(t, v.Failure, command)
		assert.False(t, v.Starts(), command)
	}
}

func TestAdminEnvironment(t *testing.T) {
	node := NewNode(Described(), settings{adminEnvKey: "A=$JAVA_HOME/x, CLASSPATH=lib/*", adminEnvKey + ".B": "1,2"})
	v := node.Judge(container(t, "java my.Main", "classes"))
	assert.Subset(t, v.Environment, map[string]string{"A": describedJava + "/x", "B": "1,2", "CLASSPATH": "classes:lib/*"})
}

func FuzzJudge(f *testing.F) {
	f.Add(masterCommand, "CLASSPATH", allJars)
	f.Add(`A=1 java "$B" 2>&1 # x`, "a b", "${x.y}")
	c, node := container(f, "", ""), wellSetUp(Described())
	f.Fuzz(func(t *testing.T, command, name, value string) {
		c.Commands, c.Environment = []string{command}, map[string]string{name: value}
		v := node.Judge(c)
		assert.True(t, v.Starts() || v.Failure != nil || v.Unjudged != "")
	})
}
