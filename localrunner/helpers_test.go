package localrunner_test

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/posixtest"
	"github.com/bobbin/bobbin/localrunner"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(posixtest.WithTools(m)) }

const (
	mapred = "org.apache.hadoop.mapred."
	lib    = mapred + "lib."
)

type (
	settings = map[string]string
	files    = map[string]string
)

// trial is a job in a folder of its own.
type trial struct {
	mapreduce.Job
	options localrunner.Options
	t       testing.TB
	dir     string
}

// newTrial has one map for each input file, unless more says otherwise.
func newTrial(t testing.TB, input files, code mapreduce.Streaming, more settings) *trial {
	r := &trial{t: t, dir: t.TempDir()}
	r.Job = mapreduce.Job{Input: []string{r.path("in")}, Output: r.path("out"), Code: code, Settings: settings{"mapreduce.job.maps": "1"}}
	maps.Copy(r.Settings, more)
	r.options.TempDir = r.path("tmp")
	require.NoError(t, os.Mkdir(r.path("in"), 0o700))
	require.NoError(t, os.Mkdir(r.path("tmp"), 0o700))
	for name, content := range input {
		require.NoError(t, os.WriteFile(r.path("in", name), []byte(content), 0o600))
	}
	return r
}

func (r *trial) path(names ...string) string { return filepath.Join(r.dir, filepath.Join(names...)) }

func (r *trial) prepare() (*conf.Conf, []mapreduce.Split) {
	client, err := fs.New(conf.FromMap(r.Settings))
	require.NoError(r.t, err)
	defer client.Close()
	job, err := r.Conf(conf.New(), client)
	require.NoError(r.t, err)
	splits, err := mapreduce.Splits(r.t.Context(), client, job)
	require.NoError(r.t, err)
	return job, splits
}

// run also checks that nothing is left behind.
func (r *trial) run(ctx context.Context) (mapreduce.Result, error) {
	job, splits := r.prepare()
	result, err := localrunner.Run(ctx, job, splits, r.options)
	assert.Empty(r.t, r.read("tmp"))
	if err != nil {
		assert.NoDirExists(r.t, r.path("out"))
	}
	return result, err
}

// succeed returns the part files.
func (r *trial) succeed() (files, mapreduce.Counters) {
	result, err := r.run(r.t.Context())
	require.NoError(r.t, err)
	assert.Equal(r.t, mapreduce.JobSucceeded, result.Status.State)
	parts := r.read("out")
	assert.Contains(r.t, parts, "_SUCCESS")
	delete(parts, "_SUCCESS")
	return parts, result.Counters
}

func (r *trial) fail(message string) mapreduce.Result {
	result, err := r.run(r.t.Context())
	require.ErrorContains(r.t, err, message)
	assert.Equal(r.t, mapreduce.JobFailed, result.Status.State)
	assert.Contains(r.t, result.Status.Diagnostics, message)
	return result
}

func (r *trial) read(dir string) files {
	entries, err := os.ReadDir(r.path(dir))
	require.NoError(r.t, err)
	found := files{}
	for _, entry := range entries {
		content, err := os.ReadFile(r.path(dir, entry.Name()))
		require.NoError(r.t, err)
		found[entry.Name()] = string(content)
	}
	return found
}

// commands runs a function in place of every command.
func (r *trial) commands(run func(ctx context.Context, name string, stdin io.Reader, stdout, stderr io.Writer) error) *trial {
	r.options.InProcess = func(ctx context.Context, command, _ []string, _ string, stdin io.Reader, stdout, stderr io.Writer) error {
		return run(ctx, command[0], stdin, stdout, stderr)
	}
	return r
}

func cat(_ context.Context, _ string, stdin io.Reader, stdout, _ io.Writer) error {
	_, err := io.Copy(stdout, stdin)
	return err
}
