package emulator

import (
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/webhdfs"
	"github.com/bobbin/bobbin/internal/ipc"
)

func (c *Cluster) startHDFS() (err error) {
	if c.hdfs, err = hdfs.New(c.env); err != nil {
		return err
	}
	c.ports.RPC(env.Endpoint{Service: env.NameNodeRPC}, c.hdfs.NameNodeProtocols)
	c.ports.RPC(env.Endpoint{Service: env.DataNodeRPC}, c.hdfs.DataNodeProtocols)
	c.ports.Transfer(env.Endpoint{Service: env.DataTransfer}, c.hdfs.ServeTransfer)
	web := webhdfs.Server{Env: c.env, HDFS: c.hdfs}
	c.ports.Web(env.Endpoint{Service: env.DataNodeWeb}, web.DataNodeRoutes)
	c.ports.Web(env.Endpoint{Service: env.NameNodeWeb}, web.NameNodeRoutes)
	c.ports.Impersonation(func(call *ipc.Call) bool { return c.hdfs.MayImpersonate(call.RealUser, call.User, call.RemoteIP()) })
	c.onReset(c.hdfs.Reset)
	return nil
}
