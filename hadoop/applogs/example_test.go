package applogs_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/bobbin/bobbin/hadoop/applogs"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// This prints the end of each container's standard error.
func ExampleRead() {
	site, err := conf.FromEnv()
	if err != nil {
		log.Fatal(err)
	}
	query := applogs.Query{
		Application: yarn.ApplicationID{ClusterTimestamp: 1700000000000, Number: 7},
		Want:        func(file applogs.Log) bool { return file.Name == "stderr" },
		Bytes:       -4096,
	}
	err = applogs.Read(context.Background(), site, query, func(file applogs.Log, content io.Reader) error {
		fmt.Println(file.Container)
		_, err := io.Copy(os.Stdout, content)
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
}
