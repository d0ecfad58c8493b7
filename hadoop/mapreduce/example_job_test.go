package mapreduce_test

import (
	"fmt"
	"log"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

func ExampleJob_Conf() {
	site := conf.FromMap(map[string]string{"fs.defaultFS": "hdfs://namenode:8020"})
	files, err := fs.New(site, fs.WithUser("ada"))
	if err != nil {
		log.Fatal(err)
	}
	defer files.Close()

	job := mapreduce.Job{Input: []string{"logs"}, Output: "errors", Code: mapreduce.Streaming{Mapper: "sed -n /ERROR/p"}}
	settings, err := job.Conf(site, files)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(settings.Get("mapreduce.input.fileinputformat.inputdir"))
	fmt.Println(settings.Get("stream.map.streamprocessor"))
	// Output:
	// hdfs://namenode:8020/user/ada/logs
	// sed+-n+%2FERROR%2Fp
}
