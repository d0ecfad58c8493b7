package emulator

import (
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
)

func (c *Cluster) startResourceManager() (err error) {
	if c.resourceManager, err = resourcemanager.New(c.env); err != nil {
		return err
	}
	c.ports.RPC(env.Endpoint{Service: env.ResourceManagerRPC}, c.resourceManager.ClientProtocols)
	c.ports.RPC(env.Endpoint{Service: env.SchedulerRPC}, c.resourceManager.SchedulerProtocols)
	c.onReset(c.resourceManager.Reset)
	c.onClose(c.resourceManager.Close)
	return nil
}
