package fs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
)

func Example() {
	ctx := context.Background()
	cluster, err := emulator.Start(ctx, emulator.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()

	files, err := fs.New(cluster.Conf()) // or conf.FromEnv(), for a real cluster
	if err != nil {
		log.Fatal(err)
	}
	defer files.Close()
	if err := files.WriteFile(ctx, fs.Path{Path: "/logs/monday.txt"}, []byte("started\n"), fs.CreateOptions{}); err != nil {
		log.Fatal(err)
	}
	matches, err := files.Glob(ctx, fs.Path{Path: "/logs/*.txt"})
	fmt.Println(matches[0].Path.Name(), matches[0].Length, matches[0].Permission, err)
	// Output: monday.txt 8 rw-r--r-- <nil>
}
