package hadoop_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/bobbin/bobbin/hadoop"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
)

func ExampleException() {
	files, err := fs.New(conf.New())
	if err != nil {
		log.Fatal(err)
	}
	defer files.Close()

	_, err = files.Stat(context.Background(), fs.Path{Path: "absent"})

	if thrown, ok := errors.AsType[*hadoop.Exception](err); ok {
		fmt.Println(thrown.Class, errors.Is(err, os.ErrNotExist))
	}
	// Output: java.io.FileNotFoundException true
}
