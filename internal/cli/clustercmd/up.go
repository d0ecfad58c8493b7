package clustercmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/emulator"
)

// Up is bobbin up.
func Up() *cobra.Command {
	var o options
	var asJSON, untilStdinCloses bool
	cmd := &cobra.Command{
		Use:   "up",
		Short: "Run an HDFS and YARN cluster until signalled",
		Example: `  bobbin up --conf-dir conf     # leave it running; then, in another terminal:
  HADOOP_CONF_DIR=conf hadoop fs -ls /`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.config.UsualPorts = !o.freePorts && o.config.Port == 0
			cluster, dir, err := o.start(cmd)
			if failed, ok := errors.AsType[*net.OpError](err); ok && failed.Op == "listen" && o.config.UsualPorts {
				return fmt.Errorf("%w; --free-ports takes other ports", err)
			}
			if err != nil {
				return err
			}
			if err = announce(cmd.OutOrStdout(), cluster, dir, asJSON); err == nil {
				wait(cmd, untilStdinCloses)
			}
			return errors.Join(err, cluster.Close())
		},
	}
	o.register(cmd)
	cmd.Flags().BoolVar(&untilStdinCloses, "until-stdin-closes", false, "stop when standard input ends, as it does when the parent dies")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the ready line as JSON")
	return cmd
}

func announce(w io.Writer, cluster *emulator.Cluster, dir string, asJSON bool) error {
	site := cluster.Conf()
	ready := struct {
		Ready           bool   `json:"ready"`
		URL             string `json:"url"`
		ConfDir         string `json:"confDir"`
		HDFS            string `json:"hdfs"`
		ResourceManager string `json:"resourceManager"`
	}{true, cluster.URL(), dir, site.Get("fs.defaultFS"), site.Get("yarn.resourcemanager.address")}
	if _, active := cluster.Active(); active != "" {
		ready.ResourceManager = site.Get("yarn.resourcemanager.address." + active)
	}
	if asJSON {
		return json.NewEncoder(w).Encode(ready)
	}
	_, err := fmt.Fprintf(w, "ready: %s BOBBIN_URL=%s HADOOP_CONF_DIR=%s\n", ready.HDFS, ready.URL, ready.ConfDir)
	return err
}

func wait(cmd *cobra.Command, untilStdinCloses bool) {
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	if untilStdinCloses {
		go func() {
			_, _ = io.Copy(io.Discard, cmd.InOrStdin())
			stop()
		}()
	}
	<-ctx.Done()
}
