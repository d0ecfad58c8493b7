// Package launcher is the client side of the examples that are about their jobs. examples/wordcount is a whole program.
package launcher

import (
	"context"
	"os"
	"os/signal"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
)

// Run runs a job in-process, or on the cluster that HADOOP_CONF_DIR names.
func Run(job *mapreduce.Job) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	site, err := conf.FromEnv()
	if err != nil {
		return err
	}
	client, err := submitter.New(site, submitter.WithLog(os.Stderr))
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.Run(ctx, job)
	return err
}
