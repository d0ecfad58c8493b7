// Package clusters gives integration tests real Hadoop and the emulator behind one type, with the stock clients and
// the bobbin command to drive them. scripts/with-hadoop sets up what it needs.
package clusters

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
)

// Cluster is real Hadoop or an emulator.
type Cluster struct {
	// ConfDir has the site files, and Conf is what they say.
	ConfDir string
	Conf    *conf.Conf
	// Emulator is nil for real Hadoop.
	Emulator *emulator.Cluster
}

// OnBoth runs one test body on the emulator and on real Hadoop.
func OnBoth(t *testing.T, test func(*testing.T, *Cluster)) {
	t.Run("emulator", func(t *testing.T) { test(t, Emulator(t, emulator.Config{})) })
	t.Run("hadoop", func(t *testing.T) { test(t, Real(t)) })
}

// Emulator starts a private emulator whose nodes have Java and Hadoop.
func Emulator(t testing.TB, config emulator.Config) *Cluster {
	t.Helper()
	require.NotEmpty(t, os.Getenv("HADOOP_HOME"), "run this under scripts/with-hadoop")
	started := emulator.StartT(t, config)
	dir, err := started.ConfDir()
	require.NoError(t, err)
	return &Cluster{ConfDir: dir, Conf: started.Conf(), Emulator: started}
}

// Real is the real Hadoop that all tests share. A test keeps to its own folders and applications there.
func Real(t testing.TB) *Cluster {
	t.Helper()
	dir := os.Getenv("BOBBIN_REFERENCE")
	require.NotEmpty(t, dir, "run this under scripts/with-hadoop")
	return load(t, dir)
}

// StartReal starts a private real Hadoop with further KEY=VALUE settings, on the 20 ports from the given one. That
// takes 20 seconds.
func StartReal(t testing.TB, port int, settings ...string) *Cluster {
	t.Helper()
	dir := t.TempDir()
	reference := Path(t, "scripts/reference/reference")
	t.Cleanup(func() { cleanUp(t, reference, "stop", dir) })
	Run(t, Command(t, reference, append([]string{"start", dir, strconv.Itoa(port)}, settings...)...)).MustSucceed(t)
	return load(t, dir)
}

func load(t testing.TB, dir string) *Cluster {
	t.Helper()
	dir = filepath.Join(dir, "conf")
	site, err := conf.Load(dir)
	require.NoError(t, err)
	return &Cluster{ConfDir: dir, Conf: site}
}

// URL is the ResourceManager's web address.
func (c *Cluster) URL() string {
	return "http://" + c.Conf.Get("yarn.resourcemanager.webapp.address")
}

// Files is a client of the cluster's HDFS for the length of the test.
func (c *Cluster) Files(t testing.TB, options ...fs.Option) *fs.Client {
	t.Helper()
	files, err := fs.New(c.Conf, options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, files.Close()) })
	return files
}

// TempDir makes a folder on HDFS that is removed after the test.
func (c *Cluster) TempDir(t testing.TB) fs.Path {
	t.Helper()
	files := c.Files(t)
	dir := fs.Path{Path: "/test-" + strings.ToLower(rand.Text()[:10])}
	require.NoError(t, files.Mkdirs(t.Context(), dir, 0o755))
	t.Cleanup(func() { require.NoError(t, files.Delete(context.Background(), dir, true)) })
	return dir
}
