package nodemanager

import (
	"archive/zip"
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gorilla/mux"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/bobbin/bobbin/emulator/internal/clock"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/scratch"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/launch"
	"github.com/bobbin/bobbin/internal/token"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// bench is one node on the local disk, and stands for its ResourceManager and its network.
type bench struct {
	*NodeManager
	t          *testing.T
	secret     token.Secret
	count      int64
	ended      chan outcome
	aggregated chan error
}

type outcome struct {
	exitStatus  int
	diagnostics string
}

func (b *bench) Secrets() (_, _ *token.Secret)                         { return &b.secret, &b.secret }
func (b *bench) ContainerStarted(yarn.ContainerID)                     {}
func (b *bench) Attempt(yarn.AttemptID) env.Attempt                    { return nil }
func (b *bench) LogsAggregated(_ yarn.ApplicationID, _ int, err error) { b.aggregated <- err }
func (b *bench) Advertised(env.Endpoint) env.Address {
	return env.Address{Host: "localhost", Port: 8041}
}
func (b *bench) Dial(context.Context, string, string) (net.Conn, error) {
	return nil, net.ErrClosed
}

func (b *bench) ContainerEnded(_ yarn.ContainerID, exitStatus int, diagnostics string) {
	b.ended <- outcome{exitStatus, diagnostics}
}

func newBench(t *testing.T, settings map[string]string, runners ...env.Runner) *bench {
	b := &bench{t: t, secret: token.NewSecret(), ended: make(chan outcome, 10), aggregated: make(chan error, 1)}
	site := conf.FromMap(settings)
	site.Set("yarn.nodemanager.env-whitelist", launch.StockWhitelist+",HADOOP_MAPRED_HOME")
	e := &env.Env{
		Conf: site, Site: site.Clone, SharedDisk: true, Clock: &clock.Clock{}, Log: slog.New(slog.DiscardHandler),
		Scratch: &scratch.Folder{}, Network: b,
	}
	machine, err := NewMachine(e, "", nil)
	require.NoError(t, err)
	b.NodeManager, err = New(e, 0, b, machine, runners)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, b.Close())
		assert.NoError(t, e.Scratch.Remove())
	})
	return b
}

func testApplication() yarn.ApplicationID { return yarn.ApplicationID{ClusterTimestamp: 1, Number: 1} }

func (b *bench) nextID() yarn.ContainerID {
	b.count++
	return yarn.ContainerID{Attempt: yarn.AttemptID{Application: testApplication(), Number: 1}, Number: b.count}
}

func (b *bench) begin(context yarn.LaunchContext) yarn.ContainerID {
	id := b.nextID()
	b.StartMaster(env.Container{ID: id, User: "Ann Lee", Resource: yarn.Resource{MemoryMB: 1, VCores: 1}, Launch: context})
	return id
}

func (b *bench) await() outcome {
	select {
	case ended := <-b.ended:
		return ended
	case <-time.After(time.Minute):
		require.FailNow(b.t, "the container did not end")
		return outcome{}
	}
}

func (b *bench) run(context yarn.LaunchContext) outcome {
	b.begin(context)
	return b.await()
}

func (b *bench) get(path string) *httptest.ResponseRecorder {
	router, response := mux.NewRouter().SkipClean(true), httptest.NewRecorder()
	b.Routes(router)
	router.ServeHTTP(response, httptest.NewRequest(http.MethodGet, path, nil))
	return response
}

func (b *bench) log(name string) string {
	return b.get(fmt.Sprintf("/node/containerlogs/container_1_0001_01_%06d/ann/%s", b.count, name)).Body.String()
}

func resourceAt(t *testing.T, name string, kind yarn.ResourceType) yarn.LocalResource {
	info, err := os.Stat(name)
	require.NoError(t, err)
	return yarn.LocalResource{
		URL: yarn.URL{Scheme: "file", Path: fs.LocalPath(name).Path}, Timestamp: info.ModTime().UnixMilli(),
		Type: kind, Visibility: yarn.Application, Pattern: "lib/.*",
	}
}

func textFile(t *testing.T, name string) string {
	name = filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(name, []byte("text"), 0o600))
	return name
}

func zipFile(t *testing.T, name string, entries ...string) string {
	file, err := os.Create(filepath.Join(t.TempDir(), name))
	require.NoError(t, err)
	w := zip.NewWriter(file)
	for _, entry := range entries {
		_, err := w.Create(entry)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	require.NoError(t, file.Close())
	return file.Name()
}

func master(resources map[string]yarn.LocalResource) yarn.LaunchContext {
	return yarn.LaunchContext{
		Commands: []string{"{{JAVA_HOME}}/bin/java", launch.MapReduceMaster, "1><LOG_DIR>/stdout 2><LOG_DIR>/stderr"},
		Environment: map[string]string{"CLASSPATH": "$HADOOP_HOME/share/hadoop/common/*:$HADOOP_HOME/share/hadoop/common/lib/*:" +
			"$HADOOP_HOME/share/hadoop/yarn/*:$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/*"},
		Resources: resources,
	}
}

type runnerFunc func(*env.Launched) (env.Run, string)

func (f runnerFunc) Take(_ context.Context, launched *env.Launched) (env.Run, string) {
	return f(launched)
}

func TestRunnerGetsALocalizedContainer(t *testing.T) {
	b := newBench(t, nil, runnerFunc(func(launched *env.Launched) (env.Run, string) {
		for _, name := range []string{"d/a.txt", "plain.zip", "z/A.class", "job.jar/job.jar", "job.jar/lib/b.jar", "folder/f", "starred", "text", tokensName} {
			_, err := os.Stat(filepath.Join(launched.WorkDir, name))
			assert.NoError(t, err)
		}
		assert.NoFileExists(t, filepath.Join(launched.WorkDir, "job.jar/A.class"))
		assert.FileExists(t, filepath.Join(launched.Environment["HADOOP_CONF_DIR"], "yarn-site.xml"))
		assert.Equal(t, "Ann Lee", launched.Environment["USER"])
		assert.NotNil(t, launched.Judge([]string{"java", launch.MapReduceTask}, nil).Failure)
		return func(context.Context) int { fmt.Fprint(launched.Stderr, "it broke"); return 3 }, ""
	}))
	ended := b.run(master(map[string]yarn.LocalResource{
		"d/a.txt":   resourceAt(t, textFile(t, "a"), yarn.File),
		"plain.zip": resourceAt(t, zipFile(t, "a.zip"), yarn.File),
		"z":         resourceAt(t, zipFile(t, "a.zip", "A.class"), yarn.Archive),
		"job.jar":   resourceAt(t, zipFile(t, "job.jar", "A.class", "lib/b.jar"), yarn.Pattern),
		"folder":    resourceAt(t, filepath.Dir(textFile(t, "f")), yarn.File),
		"libjars/*": resourceAt(t, filepath.Dir(textFile(t, "starred")), yarn.File),
		"text":      resourceAt(t, textFile(t, "a.txt"), yarn.Archive),
	}))
	assert.Equal(t, 3, ended.exitStatus)
	assert.Contains(t, ended.diagnostics, "Last 4096 bytes of stderr :\nit broke\n")
}

func TestLocalizationFailures(t *testing.T) {
	b := newBench(t, nil)
	good := resourceAt(t, textFile(t, "a"), yarn.File)
	changed, missing := good, good
	changed.Timestamp++
	missing.URL.Path += "x"
	for want, resources := range map[string]map[string]yarn.LocalResource{
		"changed on src filesystem - expected": {"a": changed},
		"java.io.FileNotFoundException: File":  {"a": missing},
		"Download and unpack failed":           {"a": resourceAt(t, textFile(t, "a.tar.gz"), yarn.Archive)},
		"chmod: cannot access":                 {"a": resourceAt(t, textFile(t, "a.zip"), yarn.Archive)},
		"outside of the folder":                {"a": resourceAt(t, zipFile(t, "a.zip", "../x"), yarn.Archive)},
		`name "../a" does not lie inside`:      {"../a": good},
		`name "/a" does not lie inside`:        {"/a": good},
		"Null resource type":                   {"a": {URL: good.URL}},
	} {
		ended := b.run(master(resources))
		assert.Equal(t, yarn.ExitInvalid, ended.exitStatus)
		assert.Contains(t, ended.diagnostics, want)
	}
}

func TestJudgedFailureLeavesTheJVMsLog(t *testing.T) {
	b, context := newBench(t, nil), master(nil)
	context.Environment["CLASSPATH"] = "%HADOOP_CONF_DIR%;job.jar/*"
	ended := b.run(context)
	assert.Equal(t, 1, ended.exitStatus)
	assert.Contains(t, ended.diagnostics, "Please check whether your <HADOOP_HOME>/etc/hadoop/mapred-site.xml")
	assert.Contains(t, b.log("stderr"), "Error: Could not find or load main class "+launch.MapReduceMaster)
}

func TestJavaWithNoHadoopSaysWhatIsMissing(t *testing.T) {
	b := newBench(t, nil, runnerFunc(func(*env.Launched) (env.Run, string) { return nil, "the mapper is a Java class" }))
	ended := b.run(master(nil))
	assert.Equal(t, yarn.ExitInvalid, ended.exitStatus)
	assert.Regexp(t, "the mapper is a Java class; and .*MRAppMaster needs a real (JVM.*set HADOOP_HOME|container.*Windows)", ended.diagnostics)
}

func TestJarsMayBeWildcards(t *testing.T) {
	jar := textFile(t, "a.jar")
	wildcard := func(file string) string { return filepath.Join(filepath.Dir(file), "*") }
	machine, err := NewMachine(nil, "", []string{wildcard(jar), wildcard(textFile(t, "a.txt")), ""})
	require.NoError(t, err)
	assert.Equal(t, []string{jar}, machine.jars)
}
