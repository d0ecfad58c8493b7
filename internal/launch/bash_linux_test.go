package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fakeJava prints its arguments and the variables under test.
const fakeJava = "#!/bin/sh\nprintf '%s\\n' \"$@\" \"$A\" \"$B\"\n"

func withFakeJava(t *testing.T) *Node {
	software := Described()
	software.Variables["JAVA_HOME"] = t.TempDir()
	java := filepath.Join(software.Variables["JAVA_HOME"], "bin", "java")
	require.NoError(t, os.Mkdir(filepath.Dir(java), 0o700))
	require.NoError(t, os.WriteFile(java, []byte(fakeJava), 0o700))
	return wellSetUp(software)
}

func runScript(t *testing.T, workDir string, s *Script) (exitCode int) {
	script := filepath.Join(workDir, ScriptName)
	require.NoError(t, os.WriteFile(script, []byte(s.String()), 0o600))
	bash := exec.Command("/bin/bash", script)
	bash.Dir = workDir
	for name, value := range s.Environ {
		bash.Env = append(bash.Env, name+"="+value)
	}
	_ = bash.Run()
	return bash.ProcessState.ExitCode()
}

func TestVerdictAgreesWithBash(t *testing.T) {
	node := withFakeJava(t)
	const start, logs = "$JAVA_HOME/bin/java jdk.Main ", " 1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"
	for _, c := range []Container{
		{Commands: []string{start, `'a b' \"c d\" -Dx="<LOG_DIR>/y" \$A {1,2} *.sh`, logs}, Environment: map[string]string{"A": "{{B}}<CPS>${Z:-z}", "B": "$PWD"}},
		{Commands: []string{start, `one "two three" four`}, Environment: map[string]string{"A": "$A:x", "B": `a\b\\c 'd'`}},
		{Commands: []string{start, "$A &><LOG_DIR>/all"}, Environment: map[string]string{"A": "1  2"}},
		{Commands: []string{"%JAVA_HOME%/bin/java x", logs}},
		{Commands: []string{"/none/java x", logs}},
		{Commands: []string{start, "-Dv=${hdp.version}", logs}},
		{Commands: []string{start}, Environment: map[string]string{"A": "/a/${hdp.version}/b"}},
		{Commands: []string{start}, Environment: map[string]string{"a.b": "c"}},
	} {
		c.WorkDir, c.LogDir = t.TempDir(), t.TempDir()
		c.Files = os.DirFS(c.WorkDir)
		require.NoError(t, os.WriteFile(filepath.Join(c.WorkDir, ScriptName), nil, 0o600)) // for *.sh to find
		v := node.Judge(c)
		require.Empty(t, v.Unjudged, c.Commands)

		exitCode := runScript(t, c.WorkDir, v.Script)
		stdout, _ := os.ReadFile(v.Stdout)
		stderr, _ := os.ReadFile(v.Stderr)
		if v.Failure != nil {
			assert.Equal(t, exitCode, v.Failure.ExitCode, c.Commands)
			assert.Equal(t, string(stderr), v.Failure.Message)
			continue
		}
		judged := strings.Join(append(v.Command[1:], v.Environment["A"], v.Environment["B"]), "\n") + "\n"
		assert.Equal(t, strings.TrimPrefix(string(stdout), "Setting up env variables\nLaunching container\n"), judged)
	}
}

func TestInstalledHadoopAndTheClientsDisk(t *testing.T) {
	home, elsewhere := t.TempDir(), t.TempDir()
	require.NoError(t, os.MkdirAll(home+"/share/hadoop/common", 0o700))
	require.NoError(t, os.WriteFile(home+"/share/hadoop/common/hadoop-common-3.4.2.jar", jarOf(t, "vendor/Tool.class"), 0o600))
	require.NoError(t, os.WriteFile(elsewhere+"/mine.jar", jarOf(t, "my/Main.class"), 0o600))
	node := wellSetUp(Local(home))
	assert.True(t, node.Judge(container(t, "java vendor.Tool", commonJars)).Starts())
	assert.False(t, node.Judge(container(t, masterCommand, allJars)).Starts(), "this Hadoop has no MapReduce")

	unshipped := container(t, "java my.Main", elsewhere+"/*")
	assert.Contains(t, node.Judge(unshipped).Failure.Hint, "--shared-disk")
	node.SharedDisk = true
	assert.True(t, node.Judge(unshipped).Starts())
}

func TestARealJVMGetsNoEntryThatOnlyTheClientHas(t *testing.T) {
	node, entries := withFakeJava(t), "a.jar:"+t.TempDir()+"/*:lib/*"
	for _, start := range []string{
		"A=1 $JAVA_HOME/bin/java -cp " + entries, "A=1 $JAVA_HOME/bin/java -Djava.class.path=$B", "A=1 CLASSPATH=$B $JAVA_HOME/bin/java",
	} {
		c := Container{
			Commands:    []string{start, `jdk.Main 'a b' '\$c' 1><LOG_DIR>/stdout 2>&1`},
			Environment: map[string]string{"B": entries}, WorkDir: t.TempDir(), LogDir: t.TempDir(),
		}
		c.Files = os.DirFS(c.WorkDir)
		v := node.Judge(c)
		v.HideClientFiles()
		require.Zero(t, runScript(t, c.WorkDir, v.Script))
		stdout, err := os.ReadFile(c.LogDir + "/stdout")
		require.NoError(t, err)
		assert.Contains(t, string(stdout), "-cp\na.jar:lib/*\njdk.Main\na b\n$c\n1\n", start)
	}
}
