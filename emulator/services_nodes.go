package emulator

import (
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/nodemanager"
)

func (c *Cluster) startNodes() error {
	machine, err := nodemanager.NewMachine(c.env, c.config.HadoopHome, c.config.Jars)
	if err != nil {
		return err
	}
	for index := range c.config.Nodes {
		node, err := nodemanager.New(c.env, index, c.resourceManager, machine, c.runners)
		if err != nil {
			return err
		}
		c.ports.RPC(env.Endpoint{Service: env.NodeRPC, Node: index}, node.Protocols)
		c.ports.Web(env.Endpoint{Service: env.NodeWeb, Node: index}, node.Routes)
		c.ports.Web(env.Endpoint{Service: env.Shuffle, Node: index}, node.ShuffleRoutes)
		c.onClose(node.Close)
		c.nodes = append(c.nodes, node)
		c.resourceManager.AddNode(node)
	}
	return nil
}

// prepareNodeReset resets the nodes after the ResourceManager, which would start what they stop, and before HDFS, to
// which they write logs.
func (c *Cluster) prepareNodeReset() error {
	c.onReset(func() {
		for _, node := range c.nodes {
			node.Reset()
		}
	})
	return nil
}
