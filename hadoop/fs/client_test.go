package fs_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newClient(t *testing.T, site *conf.Conf, options ...fs.Option) *fs.Client {
	files, err := fs.New(site, options...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, files.Close()) })
	return files
}

func parse(t *testing.T, text string) fs.Path {
	p, err := fs.ParsePath(text)
	require.NoError(t, err)
	return p
}

func TestQualify(t *testing.T) {
	site := conf.FromMap(map[string]string{"fs.defaultFS": "nn:9000"})
	files := newClient(t, site, fs.WithUser("ann"))
	for text, want := range map[string]string{
		"in": "hdfs://nn:9000/user/ann/in", "../x": "hdfs://nn:9000/user/x", "hdfs:///a": "hdfs://nn:9000/a",
		"hdfs://other": "hdfs://other/user/ann", "s3a://bucket/a": "s3a://bucket/a",
	} {
		assert.Equal(t, want, files.Qualify(parse(t, text)).String())
	}
	assert.Equal(t, "hdfs://nn:9000/work/in", newClient(t, site, fs.WithWorkingDir(parse(t, "/work"))).Qualify(parse(t, "in")).String())
	assert.Equal(t, fs.LocalPath("in"), newClient(t, conf.New()).Qualify(parse(t, "in")))
}

func TestRefusals(t *testing.T) {
	files := newClient(t, conf.FromMap(map[string]string{"dfs.ha.namenodes.prod": "a"}))
	for text, cause := range map[string]string{
		"hdfs:///a": "Incomplete HDFS URI", "hdfs://prod/a": "dfs.namenode.rpc-address.prod.a", "hdfs://nn/a:b": "not a valid DFS filename",
		"hdfs://prod:8020/a": "dfs.namenode.rpc-address.prod.a",
	} {
		_, err := files.Stat(t.Context(), parse(t, text))
		assert.ErrorContains(t, err, cause)
	}
	_, err := files.Stat(t.Context(), parse(t, "s3a://bucket/a"))
	assert.ErrorIs(t, err, errors.ErrUnsupported)
	assert.ErrorContains(t, err, `No FileSystem for scheme "s3a"`)
	_, err = fs.New(conf.FromMap(map[string]string{"fs.defaultFS": "/data"}))
	assert.ErrorContains(t, err, "No scheme in default FS")
}

func TestWithoutLocalDisk(t *testing.T) {
	dir := t.TempDir()
	files := newClient(t, conf.New(), fs.WithoutLocalDisk())
	_, err := files.Stat(t.Context(), fs.LocalPath(dir))
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorContains(t, files.WriteFile(t.Context(), fs.LocalPath(dir).Join("f"), nil, fs.CreateOptions{}), "Mkdirs failed")
	require.NoError(t, files.Delete(t.Context(), fs.LocalPath(dir), true))
	assert.DirExists(t, dir)
}

func TestHadoopsChecksumFilesAreHiddenAndNeverStale(t *testing.T) {
	dir, files := t.TempDir(), newClient(t, conf.New())
	for _, name := range []string{"f", ".f.crc"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("old"), 0o644))
	}
	entries, err := files.List(t.Context(), fs.LocalPath(dir))
	require.NoError(t, err)
	require.Len(t, entries, 1)
	require.NoError(t, files.WriteFile(t.Context(), entries[0].Path, []byte("new"), fs.CreateOptions{Overwrite: true}))
	assert.NoFileExists(t, filepath.Join(dir, ".f.crc"))
}
