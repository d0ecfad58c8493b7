package emulator

import (
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/history"
	"github.com/bobbin/bobbin/emulator/internal/nodemanager"
	"github.com/bobbin/bobbin/emulator/internal/recorder"
	"github.com/bobbin/bobbin/emulator/internal/resourcemanager"
)

// services are the cluster's daemons. Each is started, and attached to its ports, in a services_*.go file.
type services struct {
	hdfs            *hdfs.HDFS
	resourceManager *resourcemanager.ResourceManager
	recorder        *recorder.Recorder
	history         *history.Server
	nodes           []*nodemanager.NodeManager
	pairs           pairs
	runners         []env.Runner // offered each master's container, in this order
}

// startServices goes from the bottom up: HDFS, the ResourceManager, runners, nodes. They are closed in reverse.
func (c *Cluster) startServices() error {
	for _, start := range []func() error{
		c.prepareFaults,
		c.startHDFS,
		c.startHistory,
		c.prepareNodeReset,
		c.startResourceManager,
		c.startStubs,
		c.startMaster,
		c.startNodes,
		c.startControl,
		c.startRecorder,
		c.startFaults,
		c.startPairs,
	} {
		if err := start(); err != nil {
			return err
		}
	}
	return nil
}

// onClose adds a step to Close.
func (c *Cluster) onClose(closeService func() error) {
	c.closers = append(c.closers, closeService)
}

// onReset adds a step to Reset, which also goes in reverse.
func (c *Cluster) onReset(reset func()) {
	c.resets = append(c.resets, reset)
}
