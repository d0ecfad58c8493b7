//go:build full

package flink

import (
	"bytes"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/submitter/flink"
)

// sent is a submission with the configuration that it ships, less what differs from one run to the next.
type sent struct {
	submission yarn.Submission
	settings   map[string][]string
}

func TestLaunchContextEqualsTheStockClients(t *testing.T) {
	for _, combination := range combinations() {
		t.Run(strings.Join(combination[:], "-"), func(t *testing.T) {
			compare(t, stubbed(t), clusters.InstallFlink(t, combination[0]), combination[1])
		})
	}
}

func TestLaunchContextWithManyOptionsEqualsTheStockClients(t *testing.T) {
	for _, version := range []string{"1.14.4", "2.2.1"} {
		t.Run(version, func(t *testing.T) {
			c, f, extra := stubbed(t), clusters.InstallFlink(t, version), filepath.Join(t.TempDir(), "extra")
			require.NoError(t, os.CopyFS(extra, os.DirFS(clusters.Path(t, "scripts/flink"))))
			const jars = "$HADOOP_COMMON_HOME/share/hadoop/"
			require.NoError(t, os.Remove(filepath.Join(f.ConfDir, "log4j.properties")))
			provided := clusters.Run(t, f.Bobbin(t, c, "provide", "/flink")).MustSucceed(t).Stdout
			compare(t, c, f, "application", "-c", "Jobs", "-p", "3", "-s", "hdfs:///saved", "-n",
				"-Dyarn.provided.lib.dirs="+strings.TrimSpace(provided), "-Dyarn.ship-files="+extra,
				"-Dyarn.ship-archives="+filepath.Join(f.Home, "plugins/metrics-jmx/flink-metrics-jmx-"+version+".jar"),
				"-Dyarn.per-job-cluster.include-user-jar=FIRST", "-Dyarn.application.name=many", "-Dyarn.application.queue=default",
				"-Dyarn.tags=A, b", "-Dyarn.application.priority=2", "-Dyarn.application-attempts=2", "-Dyarn.appmaster.vcores=2",
				"-Dflink.yarn.application.classpath=$HADOOP_CONF_DIR, "+jars+"yarn/*, "+jars+"hdfs/*, "+jars+"common/*, "+jars+"common/lib/*", "-Denv.java.opts.jobmanager=-Dx=y",
				"-Djobmanager.memory.off-heap.size=64m", "-Djobmanager.memory.enable-jvm-direct-memory-limit=true")
		})
	}
}

func stubbed(t *testing.T) *clusters.Cluster {
	return clusters.Emulator(t, emulator.Config{Stubs: []emulator.Stub{{Name: "flink"}}})
}

func compare(t *testing.T, c *clusters.Cluster, f *clusters.Flink, mode string, options ...string) {
	args := f.Start(mode, append(options, "-d")...)
	if mode != "session" {
		args = append(args, f.Jar, "wordcount", "it's a; b")
	}
	stock, ours := capture(t, c, f.Stock(t, c, args...)), capture(t, c, f.Bobbin(t, c, args...))
	assert.Equal(t, stock.submission, ours.submission)
	assert.Equal(t, stock.settings, ours.settings)
}

// capture ends the client once it has submitted, since a stub has no job to tell it about.
func capture(t *testing.T, c *clusters.Cluster, client *exec.Cmd) sent {
	before := len(c.Emulator.Submissions())
	var printed bytes.Buffer
	client.Stderr = &printed
	require.NoError(t, client.Start())
	defer func() {
		_ = client.Process.Signal(syscall.SIGTERM)
		if _ = client.Wait(); t.Failed() {
			t.Log(&printed)
		}
	}()
	require.Eventually(t, func() bool { return len(c.Emulator.Submissions()) > before }, 2*time.Minute, 20*time.Millisecond)
	s := c.Emulator.Submissions()[before].Submission
	rm := resourceManager(t, c)
	report, err := rm.Await(t.Context(), s.ID, func(r yarn.ApplicationReport) bool { return r.State == yarn.StateRunning })
	require.NoError(t, err)
	require.Equal(t, yarn.StateRunning, report.State, report.Diagnostics)
	settings := shippedSettings(t, c, s)
	require.NoError(t, rm.Kill(t.Context(), s.ID, ""))
	return sent{steady(s), settings}
}

func shippedSettings(t *testing.T, c *clusters.Cluster, s yarn.Submission) map[string][]string {
	dir := t.TempDir()
	for _, name := range []string{"flink-conf.yaml", "config.yaml"} {
		if resource, ok := s.Master.Resources[name]; ok {
			data, err := c.Files(t).ReadFile(t.Context(), fs.Path{Path: resource.URL.Path})
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
		}
	}
	config, err := flink.LoadConfig(flink.Installation{ConfDir: dir})
	require.NoError(t, err)
	settings := map[string][]string{}
	for _, key := range config.Keys() {
		config.Set(key, strings.ReplaceAll(config.Get(key), s.ID.String(), "APP"))
		items, err := config.List(key)
		require.NoError(t, err)
		if len(items) > 0 && !restatesADefault(key, items[0]) {
			settings[key] = items
		}
	}
	return settings
}

// restatesADefault finds the keys that Flink's client writes although their value is the one that applies without them.
func restatesADefault(key, value string) bool {
	return strings.HasSuffix(key, ".ignore-unclaimed-state") && value == "false" ||
		key == "execution.state-recovery.claim-mode" && value == "NO_CLAIM"
}

// steady hides ids, times, and the names and sizes of the two files that a client writes itself. It puts the descriptors
// in order, and evens out the spaces in the command.
func steady(s yarn.Submission) yarn.Submission {
	changing := regexp.MustCompile(`(modificationTime'?[=:])\d+`)
	hide := func(text string) string {
		return changing.ReplaceAllString(strings.ReplaceAll(text, s.ID.String(), "APP"), "${1}0")
	}
	env := s.Master.Environment
	for name, r := range s.Master.Resources {
		if name == "job.graph" || name == "config.yaml" || name == "flink-conf.yaml" {
			written := regexp.MustCompile(regexp.QuoteMeta(r.URL.Path) + `'?, ?'?size'?[=:]` + strconv.FormatInt(r.Size, 10))
			env["_CLIENT_SHIP_FILES"] = written.ReplaceAllLiteralString(env["_CLIENT_SHIP_FILES"], "WRITTEN")
			r.URL.Path, r.Size = path.Dir(r.URL.Path), 0
		}
		r.URL.Path, r.Timestamp = hide(r.URL.Path), 0
		s.Master.Resources[name] = r
	}
	for name, value := range env {
		env[name] = hide(value)
	}
	env["_CLIENT_SHIP_FILES"] = strings.Join(slices.Sorted(strings.SplitSeq(env["_CLIENT_SHIP_FILES"], ";")), "\n")
	s.Master.Commands[0] = strings.Join(strings.Fields(s.Master.Commands[0]), " ")
	slices.Sort(s.Tags)
	s.ID = yarn.ApplicationID{}
	return s
}
