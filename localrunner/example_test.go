package localrunner_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/localrunner"
)

func ExampleRun() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	input, text := filepath.Join(dir, "in"), "warp weft\nwarp\n"
	if err := os.WriteFile(input, []byte(text), 0o600); err != nil {
		log.Fatal(err)
	}

	job := conf.FromMap(map[string]string{
		"mapred.mapper.class":                         "org.apache.hadoop.mapred.lib.TokenCountMapper",
		"mapred.reducer.class":                        "org.apache.hadoop.mapred.lib.LongSumReducer",
		"mapreduce.job.output.key.class":              "org.apache.hadoop.io.Text",
		"mapreduce.job.output.value.class":            "org.apache.hadoop.io.LongWritable",
		"mapreduce.output.fileoutputformat.outputdir": fs.LocalPath(dir).Join("out").String(),
	})
	whole := mapreduce.FileRange{Path: fs.LocalPath(input).String(), Length: int64(len(text))}
	result, err := localrunner.Run(context.Background(), job, []mapreduce.Split{{Ranges: []mapreduce.FileRange{whole}}}, localrunner.Options{})
	if err != nil {
		log.Fatal(err)
	}

	counts, _ := os.ReadFile(filepath.Join(dir, "out", "part-00000"))
	fmt.Printf("%s%d words\n", counts, result.Counters.MapOutputRecords())
	// Output:
	// warp	2
	// weft	1
	// 3 words
}
