package mapreduce_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

func TestCountersPrintAsHadoopPrintsThem(t *testing.T) {
	var counters mapreduce.Counters
	counters.Add(mapreduce.InputCounters, "BYTES_READ", 9)
	counters.Add("Loom", "Weft", 1)
	counters.Add("Loom", "Warp", 2)
	counters.Add(mapreduce.TaskCounters, "COMBINE_INPUT_RECORDS", 3)
	counters.Add("org.apache.hadoop.mapred.Task$Counter", "MAP_INPUT_RECORDS", 4)
	counters.Add(mapreduce.FileSystemCounters, "HDFS_BYTES_READ", 5)
	counters.Add(mapreduce.FileSystemCounters, "FILE_BYTES_WRITTEN", 6)
	before := counters.Clone()
	counters.Merge(mapreduce.Counters{{Name: "Loom", Counters: []mapreduce.Counter{{Name: "Warp", Value: 5}}}})

	assert.Equal(t, "Counters: 7"+
		"\n\tFile System Counters\n\t\tFILE: Number of bytes written=6\n\t\tHDFS: Number of bytes read=5"+
		"\n\tMap-Reduce Framework\n\t\tMap input records=4\n\t\tCombine input records=3"+
		"\n\tLoom\n\t\tWarp=7\n\t\tWeft=1"+
		"\n\tFile Input Format Counters \n\t\tBytes Read=9", counters.String())
	assert.EqualValues(t, 2, before.Value("Loom", "Warp"))
	assert.EqualValues(t, 4, counters.MapInputRecords())
}

func TestIDsAreTextInJSON(t *testing.T) {
	job := mapreduce.JobID{Cluster: "local7", Number: 12}
	event := mapreduce.TaskEvent{Attempt: mapreduce.TaskAttemptID{Task: mapreduce.TaskID{Job: job, Type: mapreduce.ReduceTask, Number: 3}, Number: 1}}
	text, err := json.Marshal(event)
	require.NoError(t, err)
	assert.Contains(t, string(text), `"attempt_local7_0012_r_000003_1"`)
	var again mapreduce.TaskEvent
	require.NoError(t, json.Unmarshal(text, &again))
	assert.Equal(t, event, again)

	for _, bad := range []string{"", "job_1", "job_1_x", "job_1_-2", "job_1_2_m", "task_1_2"} {
		_, err := mapreduce.ParseJobID(bad)
		assert.EqualError(t, err, "JobId string : "+bad+" is not properly formed")
	}
}

func FuzzParseTaskAttemptID(f *testing.F) {
	f.Add("attempt_1700000000000_0001_m_000000_0")
	f.Fuzz(func(t *testing.T, text string) {
		if id, err := mapreduce.ParseTaskAttemptID(text); err == nil {
			again, err := mapreduce.ParseTaskAttemptID(id.String())
			require.NoError(t, err)
			require.Equal(t, id, again)
		}
	})
}
