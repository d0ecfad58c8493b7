package emulator

import (
	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/janitor"
	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
	"github.com/bobbin/bobbin/emulator/internal/yarnrest"
)

func (c *Cluster) startResourceManager() error {
	cleaner, err := janitor.New(c.env, c.hdfs)
	if err != nil {
		return err
	}
	c.onResetAndClose(cleaner.Reset)
	if c.resourceManager, err = resourcemanager.New(c.env, cleaner.Ended); err != nil {
		return err
	}
	c.ports.RPC(env.Endpoint{Service: env.ResourceManagerRPC}, c.resourceManager.ClientProtocols)
	c.ports.RPC(env.Endpoint{Service: env.SchedulerRPC}, c.resourceManager.SchedulerProtocols)
	c.ports.Web(env.Endpoint{Service: env.ResourceManagerWeb}, func(router *mux.Router) { yarnrest.Routes(router, c.env, c.resourceManager) })
	c.onReset(c.resourceManager.Reset)
	c.onClose(c.resourceManager.Close)
	return nil
}
