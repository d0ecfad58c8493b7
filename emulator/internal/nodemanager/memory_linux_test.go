package nodemanager

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

func TestContainerOverItsMemory(t *testing.T) {
	b := newBench(t, map[string]string{"yarn.nodemanager.resource.memory.enforced": "false", "yarn.nodemanager.container-monitor.interval-ms": "5"})
	ended := b.run(shell("sleep 100; sleep 100"))
	assert.Equal(t, yarn.ExitOverVirtualMemory, ended.exitStatus)
	assert.Regexp(t, `(?s)beyond the 'VIRTUAL' memory limit.*Exit code is 143`, ended.diagnostics)
}
