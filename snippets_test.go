package bobbin

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
	"github.com/bobbin/bobbin/submitter/flink"
)

// This file holds the manual's Go snippets. The tests run; the examples need a real cluster or Java, and only compile.

func submitOneJob(t *testing.T, site *conf.Conf) {
	client, err := submitter.New(site)
	require.NoError(t, err)
	defer client.Close()
	_, err = client.Submit(t.Context(), &mapreduce.Job{Input: []string{"/logs"}, Output: "/out", Code: mapreduce.Streaming{Mapper: "sort"}})
	require.NoError(t, err)
}

func TestSnippetOfTesting(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{})
	client, err := submitter.New(c.Conf())
	require.NoError(t, err)
	require.NoError(t, client.Close())
}

func TestSnippetOfFaults(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Load: "testdata/hdfs"})
	f := c.Inject(emulator.Fault{Op: "submitApplication", DropReply: true, Times: 1})
	submitOneJob(t, c.Conf())
	assert.Equal(t, 1, f.Fired())
	assert.Len(t, c.Submissions(), 1)
}

func TestSnippetOfHighAvailability(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{HA: true})
	c.Inject(emulator.Fault{Op: "submitApplication", Condition: emulator.Failover})
	err := c.Failover()
	require.NoError(t, err)
	nameNode, _ := c.Active()
	assert.Equal(t, "nn2", nameNode)
}

func TestSnippetOfStubs(t *testing.T) {
	c, err := emulator.Start(t.Context(), emulator.Config{Stubs: []emulator.Stub{{Name: "flink", Life: emulator.Fails, After: time.Minute}}})
	require.NoError(t, err)
	require.NoError(t, c.Close())
}

func TestSnippetOfFiles(t *testing.T) {
	ctx, site := t.Context(), emulator.StartT(t, emulator.Config{}).Conf()
	files, err := fs.New(site)
	require.NoError(t, err)
	defer files.Close()
	data, err := files.ReadFile(ctx, fs.Path{Path: "/out/part-00000"})
	if errors.Is(err, os.ErrNotExist) {
		data = []byte(err.Error())
	}
	assert.Contains(t, string(data), "File does not exist: /out/part-00000")
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example_javaJob() {
	ctx, site := context.Background(), conf.New()
	client, err := submitter.New(site)
	check(err)
	defer client.Close()

	result, err := client.Run(ctx, &mapreduce.Job{
		Input:  []string{"/logs/2027-*"},
		Output: "/reports/words",
		Code: mapreduce.Java{
			Jar:         "target/words.jar",
			Mapper:      "com.example.Words$Split",
			Reducer:     "com.example.Words$Sum",
			OutputKey:   "org.apache.hadoop.io.Text",
			OutputValue: "org.apache.hadoop.io.IntWritable",
		},
	})
	check(err)
	fmt.Println(result.Counters.MapInputRecords())
}

func Example_flink() {
	ctx, site := context.Background(), conf.New()
	config, err := flink.LoadConfig(flink.Installation{Home: "/opt/flink"})
	check(err)
	config.Set("yarn.application.queue", "streams")
	client, err := flink.New(site, config)
	check(err)
	cluster, err := client.RunApplication(ctx, flink.Job{Jar: "job.jar", Args: []string{"--input", "hdfs:///in"}})
	check(err)
	err = cluster.Wait(ctx)
	check(err)
}

func Example_goJob() { main() }

var wordCount = &mapreduce.Go[string, int, string, int]{
	Map: func(task *mapreduce.Task, line string, emit func(string, int)) error {
		for word := range strings.FieldsSeq(line) {
			emit(word, 1)
		}
		return nil
	},
	Combine: func(a, b int) int { return a + b },
}

func main() {
	mapreduce.Main(wordCount)

	ctx := context.Background()
	site, err := conf.FromEnv()
	check(err)
	client, err := submitter.New(site)
	check(err)
	result, err := client.Run(ctx, &mapreduce.Job{Input: []string{"in"}, Output: "out", Code: wordCount})
	check(err)
	fmt.Println(result.Counters.MapInputRecords())
}
