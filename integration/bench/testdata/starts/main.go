// Starts is MiniClusters.java for the emulator: for each line of standard input it replaces the cluster, and prints
// the nanoseconds until HDFS and YARN answered.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

func main() {
	ctx := context.Background()
	stop := func() error { return nil }
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		check(stop())
		start := time.Now()
		cluster, err := emulator.Start(ctx, emulator.Config{})
		check(err)
		stop = cluster.Close

		files, err := fs.New(cluster.Conf())
		check(err)
		root, err := files.Stat(ctx, fs.Path{Path: "/"})
		check(errors.Join(err, files.Close()))
		client, err := yarn.NewClient(cluster.Conf())
		check(err)
		metrics, err := client.Metrics(ctx)
		check(errors.Join(err, client.Close()))
		if !root.IsDir || metrics.NodeManagers != 1 {
			log.Fatalf("wrong answers: %+v, %+v", root, metrics)
		}
		fmt.Println("took", time.Since(start).Nanoseconds())
	}
	check(stop())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
