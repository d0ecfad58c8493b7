package clusters

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/submitter/flink"
)

// Flink is a real Flink distribution with a configuration of its own, for a small cluster on loopback.
type Flink struct {
	Version, Home, ConfDir string
	// Jar has the jobs of scripts/flink/Jobs.java.
	Jar          string
	env, options []string
}

// InstallFlink installs the version unless it is cached, and compiles the jobs against it.
func InstallFlink(t testing.TB, version string) *Flink {
	t.Helper()
	reference := func(args ...string) string {
		return strings.TrimSpace(Run(t, Command(t, Path(t, "scripts/reference/reference"), args...)).MustSucceed(t).Stdout)
	}
	dir, javaHome := t.TempDir(), os.Getenv("JAVA_HOME")
	if version < "1.18" {
		javaHome = reference("java8")
	}
	f := &Flink{Version: version, Home: reference("flink", version), ConfDir: filepath.Join(dir, "conf"), Jar: filepath.Join(dir, "jobs.jar")}
	require.NoError(t, os.CopyFS(f.ConfDir, os.DirFS(filepath.Join(f.Home, "conf"))))
	files, err := filepath.Glob(filepath.Join(f.ConfDir, "*conf*.yaml"))
	require.NoError(t, err)
	text, err := os.ReadFile(files[0])
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(files[0], append(text, "\nyarn.properties-file.location: "+dir+"\n"...), 0o600))

	config, err := flink.LoadConfig(flink.Installation{Home: f.Home})
	require.NoError(t, err)
	f.env = []string{
		"FLINK_HOME=" + f.Home, "FLINK_CONF_DIR=" + f.ConfDir, "FLINK_LOG_DIR=" + dir, "JAVA_HOME=" + javaHome,
		"FLINK_ENV_JAVA_OPTS=" + config.Get("env.java.opts.all"), // which these distributions' scripts cannot read themselves
	}
	for _, role := range []string{"master", "taskmanager"} {
		f.options = append(f.options, "-Dcontainerized."+role+".env.JAVA_HOME="+javaHome)
	}
	for _, key := range []string{"jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host", "rest.bind-address"} {
		f.options = append(f.options, "-D"+key+"=127.0.0.1")
	}
	f.options = append(f.options, "-Djobmanager.memory.process.size=1024m", "-Dtaskmanager.memory.process.size=1024m")
	build := Command(t, Path(t, "scripts/flink/build"), f.Home, f.Jar)
	build.Env = append(build.Env, f.env...)
	Run(t, build).MustSucceed(t)
	return f
}

// Start is the start of a command line that deploys a cluster in mode application, per-job or session.
func (f *Flink) Start(mode string, options ...string) []string {
	action := []string{"run", "-t", "yarn-" + mode}
	if mode == "session" {
		action = []string{"session"}
	} else if mode == "application" && f.Version < "2" {
		action[0] = "run-application"
	}
	return slices.Concat(action, f.options, options)
}

// Bobbin is `bobbin flink` with this distribution.
func (f *Flink) Bobbin(t testing.TB, c *Cluster, args ...string) *exec.Cmd {
	cmd := c.Command(t, "bobbin", append([]string{"flink"}, args...)...)
	cmd.Env = append(cmd.Env, f.env...)
	return cmd
}

// Stock is Flink's own command for the same arguments.
func (f *Flink) Stock(t testing.TB, c *Cluster, args ...string) *exec.Cmd {
	cmd := c.Command(t, filepath.Join(f.Home, "bin/flink"), args...)
	if args[0] == "session" {
		cmd = c.Command(t, filepath.Join(f.Home, "bin/yarn-session.sh"), args[1:]...)
	}
	classPath := strings.TrimSpace(c.Run(t, "hadoop", "classpath").MustSucceed(t).Stdout)
	cmd.Env = append(append(cmd.Env, f.env...), "HADOOP_CLASSPATH="+classPath)
	return cmd
}
