package emulator_test

import (
	"context"
	"fmt"
	"log"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
)

func ExampleStart() {
	ctx := context.Background()
	cluster, err := emulator.Start(ctx, emulator.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()

	files, err := fs.New(cluster.Conf(), fs.WithUser("guest"))
	if err != nil {
		log.Fatal(err)
	}
	defer files.Close()
	err = files.Mkdirs(ctx, fs.Path{Path: "/data"}, 0o755)
	fmt.Printf("%.43s\n", err)
	// Output: Permission denied: user=guest, access=WRITE
}
