package emulator

import (
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/hdfs"
)

func (c *Cluster) startHDFS() (err error) {
	if c.hdfs, err = hdfs.New(c.env); err != nil {
		return err
	}
	c.ports.RPC(env.Endpoint{Service: env.NameNodeRPC}, c.hdfs.NameNodeProtocols)
	c.ports.RPC(env.Endpoint{Service: env.DataNodeRPC}, c.hdfs.DataNodeProtocols)
	c.ports.Transfer(env.Endpoint{Service: env.DataTransfer}, c.hdfs.ServeTransfer)
	c.onReset(c.hdfs.Reset)
	return nil
}
