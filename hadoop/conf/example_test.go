package conf_test

import (
	"fmt"

	"github.com/bobbin/bobbin/hadoop/conf"
)

func Example() {
	c := conf.New()
	c.Set("yarn.resourcemanager.hostname", "rm.example.com")
	c.Set("mapred.reduce.tasks", "4") // a deprecated name

	fmt.Println(c.Get("yarn.resourcemanager.address"), "from", c.Origin("yarn.resourcemanager.address"))
	fmt.Println(c.Reader().Int("mapreduce.job.reduces", 1))
	// Output:
	// rm.example.com:8032 from yarn-default.xml
	// 4
}
