package flink_test

import (
	"context"
	"fmt"
	"log"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/submitter/flink"
)

func Example() {
	site, err := conf.FromEnv()
	if err != nil {
		log.Fatal(err)
	}
	config, err := flink.LoadConfig(flink.InstallationFromEnv())
	if err != nil {
		log.Fatal(err)
	}
	config.Set("yarn.application.queue", "streams")
	client, err := flink.New(site, config)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	ctx := context.Background()
	cluster, err := client.RunApplication(ctx, flink.Job{Jar: "job.jar", Args: []string{"--input", "hdfs:///in"}})
	if err == nil {
		err = cluster.Wait(ctx)
	}
	fmt.Println(err)
}

func ExampleConfig_List() {
	config, _ := flink.LoadConfig(flink.Installation{})
	config.Set("yarn.ship-files", `C:\My Jobs\words.txt;'odd;name'`)
	files, _ := config.List("yarn.ship-files")
	fmt.Println(len(files), files[1])
	// Output: 2 odd;name
}
