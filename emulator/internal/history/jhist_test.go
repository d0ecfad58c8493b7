package history

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

// The files were written by MRAppMaster 3.4.2, for streaming jobs with one map and one reduce.
func readFile(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name + ".jhist")
	require.NoError(t, err)
	return data
}

func TestFailedJob(t *testing.T) {
	job, err := parseHistory(readFile(t, "failed"))
	require.NoError(t, err)
	assert.Equal(t, mapreduce.JobFailed, job.State)
	assert.Contains(t, job.Diagnostics, "Job failed as tasks failed. failedMaps:1")
	task := job.Tasks(mapreduce.MapTask)[0]
	assert.Equal(t, mapreduce.TaskFailed, task.State())
	require.Len(t, task.Attempts, 2)
	assert.Contains(t, task.Attempts[1].Diagnostics, "subprocess failed with code 1")
	assert.Equal(t, mapreduce.TaskKilled, job.Tasks(mapreduce.ReduceTask)[0].State())
}

func TestBothEncodings(t *testing.T) {
	binary := readFile(t, "succeeded")
	parts := bytes.SplitN(binary, []byte("\n"), 3)
	events, err := openEvents(binary)
	require.NoError(t, err)
	text := bytes.NewBufferString("Avro-Json\n" + string(parts[1]) + "\n")
	for event := any(nil); events.Decode(&event) == nil; {
		require.NoError(t, json.NewEncoder(text).Encode(event))
	}
	for _, data := range [][]byte{binary, text.Bytes()} {
		job, err := parseHistory(data)
		require.NoError(t, err)
		assert.Equal(t, "word count", job.Name)
		assert.EqualValues(t, 2, job.Counters().ReduceOutputRecords())
	}
}

func TestBrokenFilesAreRefused(t *testing.T) {
	whole := readFile(t, "succeeded")
	header := bytes.Join(bytes.SplitN(whole, []byte("\n"), 3)[:2], []byte("\n"))
	endless := "Avro-Binary\n" + `{"type":"array","items":"null"}` + "\n\xfe\xff\xff\xff\x0f"
	for _, data := range [][]byte{nil, header, whole[:len(whole)-10], []byte(endless)} {
		_, err := parseHistory(data)
		assert.Error(t, err)
	}
}

func FuzzParseHistory(f *testing.F) {
	f.Add(readFile(f, "failed"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if job, err := parseHistory(data); err == nil {
			assert.NotEmpty(t, describeJob(subject{job: job}))
		}
	})
}
