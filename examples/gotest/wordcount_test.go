//go:build unix

// Package gotest_test shows a Go test that runs a job on a private cluster and looks at what was submitted.
package gotest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
)

func TestWordCount(t *testing.T) {
	t.Parallel()
	cluster := emulator.StartT(t, emulator.Config{})
	files, err := fs.New(cluster.Conf())
	require.NoError(t, err)
	defer files.Close()
	client, err := submitter.New(cluster.Conf())
	require.NoError(t, err)
	defer client.Close()
	require.NoError(t, files.WriteFile(t.Context(), fs.Path{Path: "/in/words"}, []byte("to be\nor not to be\n"), fs.CreateOptions{}))

	result, err := client.Run(t.Context(), &mapreduce.Job{
		Name: "word count", Input: []string{"/in"}, Output: "/out",
		Code: mapreduce.Streaming{Mapper: `awk '{ for (i = 1; i <= NF; i++) print "LongValueSum:" $i "\t1" }'`, Reducer: "aggregate"},
	})
	require.NoError(t, err)

	counts, err := files.ReadFile(t.Context(), fs.Path{Path: "/out/part-00000"})
	require.NoError(t, err)
	assert.Equal(t, "be\t2\nnot\t1\nor\t1\nto\t2\n", string(counts))
	assert.EqualValues(t, 2, result.Counters.MapInputRecords())
	submissions := cluster.Submissions()
	require.Len(t, submissions, 1)
	assert.Equal(t, "word count", submissions[0].Name)
	assert.Contains(t, submissions[0].Master.Resources, "job.xml")
}
