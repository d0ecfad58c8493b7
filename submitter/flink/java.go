package flink

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
)

// Output takes what a program's main prints on this machine. A nil writer discards it. The two are written concurrently.
type Output struct{ Stdout, Stderr io.Writer }

// Info prints the job's execution plan. It runs the job's main, and so needs Java and the installation, but no cluster.
func (c *Client) Info(ctx context.Context, job Job, output Output) error {
	java, err := c.localFlink(ctx, "info", job)
	if err != nil {
		return err
	}
	defer os.RemoveAll(java.dir)
	cmd := java.command(ctx, []string{"info"}, job)
	cmd.Stdout, cmd.Stderr = output.Stdout, output.Stderr
	return programError(cmd.Run())
}

func programError(err error) error {
	if err != nil {
		return fmt.Errorf("the program failed: %w", err)
	}
	return nil
}

// localFlink is Flink's own command line, in a JVM on this machine.
type localFlink struct {
	java    string
	dir     string // private and temporary: the configuration, and classes of ours
	jar     string
	config  *Config
	version Version
}

func (c *Client) localFlink(ctx context.Context, purpose string, job Job) (*localFlink, error) {
	const why = "%s runs the job's main on this machine, and needs %s: %w"
	jar, err := c.checkJob(ctx, job)
	if err != nil {
		return nil, err
	}
	if !jar.IsLocal() {
		return nil, fmt.Errorf("%s runs the job's main on this machine, where %s is not", purpose, jar)
	}
	l := &localFlink{config: c.config, jar: jar.OSPath()}
	var dist fs.Path
	if dist, err = c.config.localDist(); err != nil {
		return nil, fmt.Errorf(why, purpose, "Flink", err)
	}
	if l.version, err = c.versionOf(ctx, dist); err != nil {
		return nil, err
	}
	java := "java"
	if home := cmp.Or(os.Getenv("JAVA_HOME"), c.config.Get("env.java.home")); home != "" {
		java = filepath.Join(home, "bin", "java")
	}
	if l.java, err = exec.LookPath(java); err != nil {
		return nil, fmt.Errorf(why, purpose, "Java (set JAVA_HOME)", err)
	}
	return l, l.makeDir()
}

func (l *localFlink) makeDir() (err error) {
	name, err := l.config.fileFor(l.version)
	if err != nil {
		return err
	}
	config, err := l.config.marshal(name)
	if err != nil {
		return err
	}
	if l.dir, err = os.MkdirTemp("", "bobbin-flink-"); err != nil {
		return err
	}
	// The command line prints every failure itself, and would log it a second time.
	err = l.write(map[string][]byte{name: config, "log4j2.properties": []byte("rootLogger.level = OFF\n")})
	if err != nil {
		_ = os.RemoveAll(l.dir)
	}
	return err
}

func (l *localFlink) write(files map[string][]byte) error {
	for name, data := range files {
		path := filepath.Join(l.dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

func (l *localFlink) command(ctx context.Context, action []string, job Job) *exec.Cmd {
	args := []string{ignoreUnknownOptions}
	for _, options := range append(javaOptions(l.config, l.version, "client"), os.Getenv("FLINK_ENV_JAVA_OPTS")) {
		args = append(args, strings.Fields(strings.Trim(options, `"`))...) // as Flink's scripts split them
	}
	args = append(args, "-Dbobbin.folder="+l.dir, "-cp", l.classPath(), "org.apache.flink.client.cli.CliFrontend")
	args = append(args, action...)
	if job.MainClass != "" {
		args = append(args, "-c", job.MainClass)
	}
	if job.Parallelism > 0 {
		args = append(args, "-p", strconv.Itoa(job.Parallelism))
	}
	cmd := exec.CommandContext(ctx, l.java, append(append(args, l.jar), job.Args...)...)
	install := l.config.install
	cmd.Env = append(os.Environ(), "FLINK_CONF_DIR="+l.dir, "FLINK_LIB_DIR="+install.LibDir, "FLINK_PLUGINS_DIR="+install.PluginsDir)
	cmd.Cancel = func() error {
		if cmd.Process.Signal(os.Interrupt) != nil { // which lets its shutdown hooks run, but which Windows lacks
			return cmd.Process.Kill()
		}
		return nil
	}
	cmd.WaitDelay = cleanUpTimeout
	return cmd
}

// classPath has flink-dist after the rest of lib, so that a jar there can shadow its classes.
func (l *localFlink) classPath() string {
	entries, dists := []string{l.dir}, []string{}
	_ = filepath.WalkDir(l.config.install.LibDir+string(filepath.Separator), func(path string, _ os.DirEntry, _ error) error {
		if isDist(filepath.Base(path)) {
			dists = append(dists, path)
		} else if filepath.Ext(path) == ".jar" {
			entries = append(entries, path)
		}
		return nil
	})
	entries = append(entries, dists...)
	for _, variable := range []string{"HADOOP_CLASSPATH", "HADOOP_CONF_DIR", "YARN_CONF_DIR"} {
		if value := os.Getenv(variable); value != "" {
			entries = append(entries, value)
		}
	}
	return strings.Join(entries, string(os.PathListSeparator))
}
