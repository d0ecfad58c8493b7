package testcluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/bobbin/bobbin/integration/testcluster"
)

func Example() {
	// Leave Kind out, and BOBBIN_CLUSTER=hadoop runs the same code against real Hadoop.
	cluster, err := testcluster.Start(context.Background(), testcluster.Config{Kind: testcluster.Embedded})
	if err != nil {
		log.Fatal(err)
	}
	defer cluster.Close()
	fmt.Println(cluster.Conf().Get("mapreduce.framework.name"))
	// Output: yarn
}
