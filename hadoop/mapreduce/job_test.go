package mapreduce

import (
	"archive/zip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
)

func configure(t *testing.T, job Job) (*conf.Conf, error) {
	site := conf.FromMap(map[string]string{"fs.defaultFS": "hdfs://nn:8020"})
	files, err := fs.New(site, fs.WithUser("ada"))
	require.NoError(t, err)
	defer files.Close()
	return job.Conf(site, files)
}

func assertKeys(t *testing.T, job Job, want map[string]string) {
	t.Helper()
	settings, err := configure(t, job)
	require.NoError(t, err)
	for key, value := range want {
		assert.Equal(t, value, settings.Get(key), key)
	}
}

func TestStreamingKeys(t *testing.T) {
	assertKeys(t, Job{Input: []string{"in", "/a,b"}, Output: "out", Reducers: 3, Code: Streaming{Mapper: "tr a-z A-Z", Reducer: "aggregate", Env: []string{"A=b"}}},
		map[string]string{
			inputKey: `hdfs://nn:8020/user/ada/in,hdfs://nn:8020/a\,b`, outputKey: "hdfs://nn:8020/user/ada/out", reducesKey: "3",
			"mapred.mapper.class": streamingPackage + "PipeMapper", "stream.map.streamprocessor": "tr+a-z+A-Z",
			"mapred.combiner.class": oldPackage + "lib.aggregate.ValueAggregatorCombiner", "stream.addenvironment": "HADOOP_ROOT_LOGGER= A=b",
			"mapred.mapper.new-api": "false", "mapred.reducer.new-api": "false", "mapreduce.job.output.key.class": "",
		})
	assertKeys(t, Job{Code: Streaming{Mapper: "wc.R", Reducer: "NONE", IO: "rawbytes", LazyOutput: true}}, map[string]string{
		reducesKey: "0", "stream.map.streamprocessor": "wc.R", "mapreduce.job.output.value.class": "org.apache.hadoop.io.BytesWritable",
		"mapreduce.output.lazyoutputformat.outputformat": oldPackage + "TextOutputFormat",
	})
}

func TestJavaKeysInBothAPIs(t *testing.T) {
	assertKeys(t, Job{Code: Java{Mapper: "M", Reducer: "R"}}, map[string]string{
		"mapreduce.job.map.class": "M", "mapreduce.job.reduce.class": "R", "mapred.mapper.new-api": "true", "mapred.reducer.new-api": "true",
	})
	assertKeys(t, Job{Code: Java{Mapper: "M", OldAPI: true}}, map[string]string{
		"mapred.mapper.class": "M", "mapred.mapper.new-api": "false", "mapred.reducer.new-api": "false",
	})
}

func TestClassesAreFoundInLibJars(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my lib.jar")
	file, err := os.Create(path)
	require.NoError(t, err)
	jar := zip.NewWriter(file)
	_, err = jar.Create("com/example/Cut.class")
	require.NoError(t, err)
	require.NoError(t, jar.Close())
	require.NoError(t, file.Close())
	for _, libJar := range []string{path, filepath.Join(filepath.Dir(path), "*")} {
		assertKeys(t, Job{LibJars: []string{libJar}, Code: Streaming{Mapper: "com.example.Cut", Reducer: "com.example.Other"}},
			map[string]string{"mapred.mapper.class": "com.example.Cut", "stream.reduce.streamprocessor": "com.example.Other"})
	}
}

func TestRefusedJobs(t *testing.T) {
	for want, job := range map[string]Job{
		"mapred.mapper.class is incompatible with new map API mode.": {
			Settings: map[string]string{"mapred.mapper.class": "M", "mapred.mapper.new-api": "true"},
		},
		"mapreduce.job.reduce.class is incompatible with reduce compatibility mode.": {
			Code: Streaming{}, Settings: map[string]string{"mapreduce.job.reduce.class": "R"},
		},
		"-partitioner : class not found : com.example.P": {Code: Streaming{Partitioner: "com.example.P"}},
		"cannot be negative":                             {Reducers: -1},
		"cannot have 2 reducers":                         {Reducers: 2, MapOnly: true},
		"empty string":                                   {Input: []string{""}},
		"stay in the task's folder":                      {Files: []string{"a#../b"}},
	} {
		_, err := configure(t, job)
		assert.ErrorContains(t, err, want)
	}
}

func TestSideFileURIs(t *testing.T) {
	for given, want := range map[string]string{
		"hdfs://nn:1/a b,c#d e": "hdfs://nn:1/a%20b%2Cc#d%20e",
		"file:///a%20b":         "file:/a%20b",
		"file:/100%":            "file:/100%25",
		"hdfs://nn/libjars/*":   "hdfs://nn/libjars/*",
	} {
		file, err := ParseSideFile(given)
		require.NoError(t, err)
		assert.Equal(t, want, file.String())
	}
}

func FuzzSideFile(f *testing.F) {
	f.Add("a b,c%zz#d")
	f.Fuzz(func(t *testing.T, name string) {
		file, err := ParseSideFile("hdfs://nn/" + name)
		if err != nil {
			return
		}
		again, err := ParseSideFile(file.String())
		require.NoError(t, err)
		require.Equal(t, file, again)
	})
}
