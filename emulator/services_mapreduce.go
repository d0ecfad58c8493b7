package emulator

import (
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/history"
	"github.com/bobbin/bobbin/emulator/internal/mrmaster"
)

// startHistory comes early, so that it is reset after the nodes, whose masters add to it.
func (c *Cluster) startHistory() (err error) {
	if c.history, err = history.New(c.env); err != nil {
		return err
	}
	c.ports.RPC(env.Endpoint{Service: env.HistoryRPC}, c.history.Protocols)
	c.ports.Web(env.Endpoint{Service: env.HistoryWeb}, c.history.Routes)
	c.onReset(c.history.Reset)
	return nil
}

func (c *Cluster) startMaster() error {
	master := mrmaster.New(c.env, c.history)
	c.ports.RPC(env.Endpoint{Service: env.MasterRPC}, master.Protocols)
	c.runners = append(c.runners, master)
	return nil
}
