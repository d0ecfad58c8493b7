package submitter_test

import (
	"context"
	"fmt"
	"log"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
)

// countWords is a *mapreduce.Go that TestMain has passed to mapreduce.Main.
func Example() {
	ctx := context.Background()
	cluster, err := emulator.Start(ctx, emulator.Config{})
	check(err)
	defer cluster.Close()

	files, err := fs.New(cluster.Conf())
	check(err)
	defer files.Close()
	check(files.WriteFile(ctx, fs.Path{Path: "/in"}, []byte("warp weft\nwarp\n"), fs.CreateOptions{}))

	site := cluster.Conf()
	site.Set("bobbin.go.linux-build", "none") // on macOS and Windows, spares the build that real nodes need
	client, err := submitter.New(site)
	check(err)
	defer client.Close()
	result, err := client.Run(ctx, &mapreduce.Job{Input: []string{"/in"}, Output: "/out", Code: countWords})
	check(err)

	counts, err := files.ReadFile(ctx, fs.Path{Path: "/out/part-00000"})
	check(err)
	fmt.Printf("%d lines\n%s", result.Counters.MapInputRecords(), counts)
	// Output:
	// 2 lines
	// warp	2
	// weft	1
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
