//go:build unix

package testcluster_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/integration/testcluster"
	"github.com/bobbin/bobbin/submitter"
)

// TestSubmission is the same for every kind of cluster. integration/docker runs it on the containers.
func TestSubmission(t *testing.T) {
	site := testcluster.StartT(t, testcluster.Config{}).Conf()
	files, err := fs.New(site)
	require.NoError(t, err)
	defer files.Close()
	client, err := submitter.New(site)
	require.NoError(t, err)
	defer client.Close()

	dir := files.Home().Join("submission-suite")
	defer func() { assert.NoError(t, files.Delete(t.Context(), dir, true)) }()
	require.NoError(t, files.WriteFile(t.Context(), dir.Join("in"), []byte("b\na\nb\n"), fs.CreateOptions{}))
	job := func(output, mapper string) *mapreduce.Job {
		return &mapreduce.Job{
			Name: "suite " + output, Input: []string{dir.Join("in").String()}, Output: dir.Join(output).String(),
			Code: mapreduce.Streaming{Mapper: mapper, Reducer: "uniq -c"},
		}
	}

	t.Run("checkSpecs", func(t *testing.T) {
		_, err := client.Submit(t.Context(), job("in", "cat"))
		assert.ErrorIs(t, err, os.ErrExist)
	})

	t.Run("staging and kill", func(t *testing.T) {
		handle, err := client.Submit(t.Context(), job("never", "sleep 600"))
		require.NoError(t, err)
		checkStaged(t, files, fs.Path{Path: site.Get("yarn.app.mapreduce.am.staging-dir")}.Join(files.User(), ".staging", handle.ID().String()))
		require.NoError(t, handle.Kill(t.Context()))
		result, err := handle.Wait(t.Context())
		require.ErrorAs(t, err, new(*submitter.JobError))
		assert.Equal(t, mapreduce.JobKilled, result.Status.State)
	})

	t.Run("result and counters", func(t *testing.T) {
		result, err := client.Run(t.Context(), job("out", "cat"))
		require.NoError(t, err)
		assert.EqualValues(t, 3, result.Counters.MapInputRecords())
		assert.EqualValues(t, 2, result.Counters.ReduceOutputRecords())
		counts, err := files.ReadFile(t.Context(), dir.Join("out/part-00000"))
		require.NoError(t, err)
		assert.Equal(t, []string{"1", "a", "2", "b"}, strings.Fields(string(counts)))
	})
}

func checkStaged(t *testing.T, files *fs.Client, dir fs.Path) {
	for _, folder := range []fs.Path{dir, dir.Parent()} {
		status, err := files.Stat(t.Context(), folder)
		require.NoError(t, err)
		assert.Equal(t, "rwx------", status.Permission.String(), folder)
	}
	text, err := files.ReadFile(t.Context(), dir.Join("job.xml"))
	require.NoError(t, err)
	staged := conf.New()
	require.NoError(t, staged.AddXML("job.xml", text))
	assert.Equal(t, "suite never", staged.Get("mapreduce.job.name"))
	splits, err := mapreduce.ReadSplits(t.Context(), files, staged, dir)
	require.NoError(t, err)
	require.Len(t, splits, 2)
	assert.EqualValues(t, 6, splits[0].Length()+splits[1].Length())
}
