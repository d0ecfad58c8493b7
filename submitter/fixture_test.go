package submitter_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/posixtest"
	"github.com/bobbin/bobbin/submitter"
)

const stagingArea = "/tmp/hadoop-yarn/staging/ada/.staging"

func TestMain(m *testing.M) {
	mapreduce.Main(countWords, misbehave, tagLines, sortScores)
	goleak.VerifyTestMain(posixtest.WithTools(m))
}

// fixture is a place to run jobs as the user ada, whose working folder holds the file "in".
type fixture struct {
	*testing.T
	cluster *emulator.Cluster // nil for the local framework
	site    *conf.Conf
	files   *fs.Client
}

func onEmulator(t *testing.T, settings map[string]string) *fixture {
	t.Parallel()
	f := &fixture{T: t, cluster: emulator.StartT(t, emulator.Config{Settings: settings})}
	f.site = f.cluster.Conf()
	if runtime.GOOS != "linux" { // or each Go job would compile these tests again
		f.site.Set("bobbin.go.linux-build", "none")
	}
	f.files = f.connect()
	for _, folder := range []string{"/tmp", "/work"} {
		require.NoError(t, f.files.Mkdirs(t.Context(), fs.Path{Path: folder}, 0))
		require.NoError(t, f.files.SetPermission(t.Context(), fs.Path{Path: folder}, 0o777))
	}
	f.files = f.connect(fs.WithWorkingDir(fs.Path{Path: "/work"}))
	f.write("in", "warp weft\nwarp\n")
	return f
}

func locally(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, site: conf.New()}
	f.files = f.connect(fs.WithWorkingDir(fs.LocalPath(t.TempDir())))
	f.write("in", "warp weft\nwarp\n")
	return f
}

func onBothFrameworks(t *testing.T, test func(*fixture)) {
	t.Parallel()
	t.Run("yarn", func(t *testing.T) { test(onEmulator(t, nil)) })
	t.Run("local", func(t *testing.T) { test(locally(t)) })
}

func (f *fixture) connect(options ...fs.Option) *fs.Client {
	files, err := fs.New(f.site, options...)
	require.NoError(f, err)
	f.Cleanup(func() { files.Close() })
	return files
}

func (f *fixture) client(options ...submitter.Option) *submitter.Client {
	client, err := submitter.New(f.site, append([]submitter.Option{submitter.WithUser("ada")}, options...)...)
	require.NoError(f, err)
	f.Cleanup(func() { require.NoError(f, client.Close()) })
	return client
}

func (f *fixture) path(name string) string { return f.files.Qualify(fs.Path{Path: name}).String() }

// job copies the lines of "in" to "out", with no command, so that it runs on any system.
func (f *fixture) job() *mapreduce.Job {
	return &mapreduce.Job{Input: []string{f.path("in")}, Output: f.path("out"), Code: mapreduce.Streaming{}, Settings: map[string]string{}}
}

func (f *fixture) write(name, content string) {
	require.NoError(f, f.files.WriteFile(f.Context(), fs.Path{Path: name}, []byte(content), fs.CreateOptions{Overwrite: true}))
}

func (f *fixture) read(name string) string {
	content, err := f.files.ReadFile(f.Context(), fs.Path{Path: name})
	require.NoError(f, err)
	return string(content)
}

// names lists a folder, which need not exist.
func (f *fixture) names(folder string) (names []string) {
	entries, err := f.files.Glob(f.Context(), fs.Path{Path: folder + "/*"})
	require.NoError(f, err)
	for _, entry := range entries {
		names = append(names, entry.Path.Name())
	}
	return names
}

// localFile makes a file on this machine.
func localFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func classPath(environment map[string]string) []string {
	return strings.Split(environment["CLASSPATH"], "<CPS>")
}
