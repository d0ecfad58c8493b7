//go:build hadoop

package bench

import (
	"bufio"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

var shrink = flag.Int("shrink", 1, "divides the sizes of the engine's inputs, to try its benchmarks out")

const megabyte = 1 << 20

// tuned gives LocalJobRunner the slots that the engine has on two cores, and keeps it from sleeping at the end.
var tuned = []string{
	"-D", "mapreduce.local.map.tasks.maximum=2", "-D", "mapreduce.local.reduce.tasks.maximum=2",
	"-D", "mapreduce.client.progressmonitor.pollinterval=50", "-D", "mapreduce.client.completion.pollinterval=50",
}

// generate fills a folder with files that each have a number of pieces.
func generate(b *testing.B, files, pieces int, piece func(io.Writer)) string {
	dir := b.TempDir()
	for i := range files {
		file, err := os.Create(filepath.Join(dir, strconv.Itoa(i)))
		require.NoError(b, err)
		buffered := bufio.NewWriterSize(file, megabyte)
		for range pieces {
			piece(buffered)
		}
		require.NoError(b, buffered.Flush())
		require.NoError(b, file.Sync()) // so that no run competes with the writing
		require.NoError(b, file.Close())
	}
	return dir
}

// randomLines writes lines of the given width with keys that all differ.
func randomLines(width int) func(io.Writer) {
	random, value := rand.New(rand.NewPCG(1, 2)), strings.Repeat("v", width-18)
	return func(w io.Writer) { fmt.Fprintf(w, "%016x\t%s\n", random.Uint64(), value) }
}

func sortInput(b *testing.B, megabytes int) string {
	return generate(b, 4, megabytes*megabyte/4/100 / *shrink, randomLines(100))
}

// digest covers the parts in the order of their names, and removes them.
func digest(b *testing.B, output string) string {
	parts, err := filepath.Glob(filepath.Join(output, "part-*"))
	require.NoError(b, err)
	require.NotEmpty(b, parts)
	sum := sha256.New()
	for _, part := range parts {
		file, err := os.Open(part)
		require.NoError(b, err)
		_, err = io.Copy(sum, file)
		require.NoError(b, err)
		require.NoError(b, file.Close())
	}
	require.NoError(b, os.RemoveAll(output))
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// race runs Hadoop's command once and bobbin's several times. Each must write the same to the folder out.
func race(b *testing.B, work string, goal float64, runs int, hadoop, bobbin []string) {
	dir := b.TempDir()
	run := func(words []string) (time.Duration, string) {
		cmd := clusters.Command(b, words[0], words[1:]...)
		cmd.Dir = dir
		return clusters.Run(b, cmd).MustSucceed(b).Took, digest(b, filepath.Join(dir, "out"))
	}
	hadoopTook, want := run(hadoop)
	bobbinTook := median(runs, func() time.Duration {
		took, got := run(bobbin)
		require.Equal(b, want, got)
		return took
	})
	reportTimes(b, work, hadoopTook, bobbinTook, goal)
}

func raceStreaming(b *testing.B, work string, goal float64, runs int, input, reducer string) {
	job := []string{"-input", input, "-output", "out", "-mapper", "cat", "-reducer", reducer}
	race(b, work, goal, runs, slices.Concat([]string{"mapred", "streaming"}, tuned, job), append([]string{"bobbin", "streaming", "--on", "local"}, job...))
}

// goSources joins the Go distribution's source files, over and over, into four files.
func goSources(b *testing.B, size int) string {
	root := strings.TrimSpace(clusters.Run(b, clusters.Command(b, "go", "env", "GOROOT")).MustSucceed(b).Stdout)
	var names []string
	require.NoError(b, filepath.WalkDir(filepath.Join(root, "src")+"/", func(name string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasSuffix(name, ".go") {
			names = append(names, name)
		}
		return err
	}))
	next := 0
	return generate(b, 4, 1, func(w io.Writer) {
		for left := size / 4; left > 0; next++ {
			text, err := os.ReadFile(names[next%len(names)])
			require.NoError(b, err)
			n, _ := io.WriteString(w, strings.ToValidUTF8(string(text), "?")) // Hadoop's example decodes its input
			left -= n
		}
	})
}

func BenchmarkEngineWordCount(b *testing.B) {
	input, program := goSources(b, 256*megabyte / *shrink), filepath.Join(b.TempDir(), "wordcount")
	clusters.Run(b, clusters.Command(b, "go", "build", "-o", program, clusters.Path(b, "examples/wordcount"))).MustSucceed(b)
	hadoop := slices.Concat([]string{"hadoop", "jar", clusters.HadoopJar(b, "mapreduce/*-examples-*.jar"), "wordcount"}, tuned, []string{input, "out"})
	race(b, "word count of 256 MB with a combiner: a Go job against the examples jar", 10, 3, hadoop, []string{program, input, "out"})
}

func BenchmarkEngineSort(b *testing.B) {
	raceStreaming(b, "streaming sort (`cat`, `cat`) of 512 MB of 100-byte lines", 6, 3, sortInput(b, 512), "cat")
}

func BenchmarkEngineAggregate(b *testing.B) {
	words := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 2, 200_000)
	input := generate(b, 4, 9_000_000/4 / *shrink, func(w io.Writer) { fmt.Fprintf(w, "LongValueSum:word%d\t1\n", words.Uint64()) })
	raceStreaming(b, "streaming `-reducer aggregate` over 9 million records", 10, 3, input, "aggregate")
}

func BenchmarkEngineTinyJob(b *testing.B) {
	raceStreaming(b, "a tiny streaming job with `--on local`, whole command", 50, 21, generate(b, 1, 3, randomLines(20)), "cat")
}

// BenchmarkEngineOddInput has no goal but to be no slower than Hadoop.
func BenchmarkEngineOddInput(b *testing.B) {
	raceStreaming(b, "streaming sort of 300 files of 1 KB", 1, 3, generate(b, 300 / *shrink, 10, randomLines(100)), "cat")
	raceStreaming(b, "streaming sort of 128 lines of 1 MB", 1, 3, generate(b, 4, 32 / *shrink, randomLines(megabyte)), "cat")
	oneKey := generate(b, 4, 32*megabyte/100 / *shrink, func(w io.Writer) { fmt.Fprintf(w, "the one key\t%087d\n", 0) })
	raceStreaming(b, "streaming sort of 128 MB under one key", 1, 3, oneKey, "cat")
}

// BenchmarkEngineBudget needs 16 GB of disk. It compares bobbin with itself, so its rows hold a limit in place of Hadoop.
func BenchmarkEngineBudget(b *testing.B) {
	small, _ := sortWithinBudget(b, 512, 3)
	large, peak := sortWithinBudget(b, 5120, 1)
	limit := 400 / *shrink
	reportTimes(b, "sorting 5 GB in a 256 MB budget, against 13 times bobbin's time for 512 MB", 13*small, large, 1)
	report(b, "the memory of that sort, against its limit", fmt.Sprintf("%d MB", limit), fmt.Sprintf("%.0f MB", peak), float64(limit)/peak, 1)
}

func sortWithinBudget(b *testing.B, megabytes, runs int) (took time.Duration, peakMB float64) {
	input, output := sortInput(b, megabytes), filepath.Join(b.TempDir(), "out")
	defer os.RemoveAll(input)
	took = median(runs, func() time.Duration {
		budget := fmt.Sprintf("mapreduce.task.io.sort.mb=%d", 256 / *shrink)
		cmd := clusters.Command(b, "bobbin", "streaming", "--on", "local", "-D", budget, "-input", input, "-output", output, "-mapper", "cat", "-reducer", "cat")
		took := timed(func() { peakMB = runForPeak(b, cmd) })

		part := filepath.Join(output, "part-00000")
		check := clusters.Command(b, "sort", "-c", "-u", part)
		check.Env = append(check.Environ(), "LC_ALL=C")
		clusters.Run(b, check).MustSucceed(b)
		require.Equal(b, 4*sizeOf(b, filepath.Join(input, "0")), sizeOf(b, part))
		require.NoError(b, os.RemoveAll(output))
		return took
	})
	return took, peakMB
}

func sizeOf(b *testing.B, name string) int64 {
	info, err := os.Stat(name)
	require.NoError(b, err)
	return info.Size()
}

// runForPeak watches the kernel's high-water mark, since the one that wait reports starts from the parent's.
func runForPeak(b *testing.B, cmd *exec.Cmd) (megabytes float64) {
	require.NoError(b, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for {
		select {
		case err := <-ended:
			require.NoError(b, err)
			return megabytes
		case <-time.After(20 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
				kilobytes, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
				require.NoError(b, err)
				megabytes = kilobytes / 1024
			}
		}
	}
}
