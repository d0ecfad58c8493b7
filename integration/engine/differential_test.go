//go:build hadoop

// Package engine compares bobbin's engine with LocalJobRunner.
package engine

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/seqfile"
	"github.com/bobbin/bobbin/localrunner"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random job")
	jobCount  = flag.Int("jobs", 200, "the number of random jobs")
)

func TestRandomJobsGiveWhatLocalJobRunnerGives(t *testing.T) {
	jobs := make([]*randomJob, *jobCount)
	for i := range jobs {
		seed := *firstSeed + uint64(i)
		jobs[i] = newRandomJob(t, rand.New(rand.NewPCG(seed, 0)), filepath.Join(t.TempDir(), strconv.FormatUint(seed, 10)))
	}
	runOnHadoop(t, jobs)
	for _, job := range jobs {
		t.Run(filepath.Base(job.dir), func(t *testing.T) {
			t.Logf("%q", job.arguments())
			want := readReport(t, filepath.Join(job.dir, "report"))
			got, err := runOnBobbin(t, job)
			require.NoError(t, err)
			assert.Equal(t, comparedCounters(want), comparedCounters(got.Counters))
			assert.Equal(t, readParts(t, filepath.Join(job.dir, "hadoop")), readParts(t, job.Output))
		})
	}
}

func (j *randomJob) arguments() (args []string) {
	for _, key := range slices.Sorted(maps.Keys(j.Settings)) {
		args = append(args, "-D", key+"="+j.Settings[key])
	}
	for option, value := range map[string]string{
		"-input": j.Input[0], "-output": filepath.Join(j.dir, "hadoop"), "-inputformat": j.InputFormat, "-outputformat": j.OutputFormat,
		"-mapper": j.code.Mapper, "-combiner": j.code.Combiner, "-reducer": j.code.Reducer, "-partitioner": j.code.Partitioner,
		"-io": j.code.IO, "-inputreader": j.code.InputReader,
	} {
		if value != "" {
			args = append(args, option, value)
		}
	}
	if j.code.LazyOutput {
		args = append(args, "-lazyOutput")
	}
	return args
}

func runOnHadoop(t *testing.T, jobs []*randomJob) {
	dir := t.TempDir()
	var list strings.Builder
	for _, job := range jobs {
		list.WriteString(url.QueryEscape(filepath.Join(job.dir, "report")))
		scratch := []string{"-D", "hadoop.tmp.dir=" + job.dir, "-D", "mapreduce.jobtracker.staging.root.dir=" + job.dir}
		for _, word := range append(scratch, job.arguments()...) {
			list.WriteString(" " + url.QueryEscape(word))
		}
		list.WriteString("\n")
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "jobs"), []byte(list.String()), 0o600))
	cmd := clusters.Command(t, "hadoop", clusters.Path(t, "integration/engine/testdata/RunJobs.java"), filepath.Join(dir, "jobs"))
	cmd.Env = append(cmd.Environ(), "LC_ALL=C.UTF-8", "HADOOP_CLASSPATH="+clusters.HadoopJar(t, "tools/lib/hadoop-streaming-*.jar"))
	cmd.Dir = dir
	t.Logf("%.20000s", clusters.Run(t, cmd).MustSucceed(t).Stderr)
}

func readReport(t *testing.T, name string) (counters mapreduce.Counters) {
	report, err := os.ReadFile(name)
	require.NoError(t, err)
	status, rest, _ := strings.Cut(string(report), "\n")
	require.Equal(t, "0", status, "the job failed on Hadoop")
	for line := range strings.Lines(rest) {
		words := strings.Fields(line)
		value, err := strconv.ParseInt(words[len(words)-1], 10, 64)
		require.NoError(t, err)
		counters.Add(words[0], words[1], value)
	}
	return counters
}

func runOnBobbin(t *testing.T, random *randomJob) (mapreduce.Result, error) {
	site := conf.FromMap(random.Settings)
	files, err := fs.New(site)
	require.NoError(t, err)
	defer files.Close()
	random.Code = random.code
	job, err := random.Conf(site, files)
	require.NoError(t, err)
	splits, err := mapreduce.Splits(t.Context(), files, job)
	require.NoError(t, err)
	env := func(mapreduce.TaskType) []string { return append(os.Environ(), "LC_ALL=C.UTF-8") }
	return localrunner.Run(t.Context(), job, splits, localrunner.Options{FS: files, TaskEnv: env})
}

func comparedCounters(counters mapreduce.Counters) map[string]int64 {
	values := map[string]int64{}
	for name := range strings.FieldsSeq(`MAP_INPUT_RECORDS MAP_OUTPUT_RECORDS MAP_OUTPUT_BYTES MAP_OUTPUT_MATERIALIZED_BYTES
		SPLIT_RAW_BYTES COMBINE_INPUT_RECORDS COMBINE_OUTPUT_RECORDS REDUCE_INPUT_GROUPS REDUCE_SHUFFLE_BYTES
		REDUCE_INPUT_RECORDS REDUCE_OUTPUT_RECORDS SHUFFLED_MAPS`) {
		if value, ok := counters.Lookup(mapreduce.TaskCounters, name); ok {
			values[name] = value
		}
	}
	return values
}

// readParts undoes compression, whose bytes depend on the library, and drops a SequenceFile's random sync marks.
func readParts(t *testing.T, dir string) map[string]string {
	names, err := filepath.Glob(filepath.Join(dir, "[^.]*"))
	require.NoError(t, err)
	parts := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(t, err)
		if format, compressed := codec.ByExtension(name); compressed {
			data, err = io.ReadAll(format.NewReader(bytes.NewReader(data)))
			require.NoError(t, err)
		} else if bytes.HasPrefix(data, []byte(seqfile.Magic)) {
			data = listSequenceFile(t, data)
		}
		parts[filepath.Base(name)] = string(data)
	}
	return parts
}

func listSequenceFile(t *testing.T, data []byte) []byte {
	file, err := seqfile.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	list := fmt.Appendln(nil, file.Header)
	key, value, err := file.Next()
	for ; err == nil; key, value, err = file.Next() {
		list = fmt.Appendf(list, "%q %q\n", key, value)
	}
	require.ErrorIs(t, err, io.EOF)
	return list
}
