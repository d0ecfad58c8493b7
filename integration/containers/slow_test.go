//go:build hadoop && full

package containers

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestNodesThatAreSetUpOtherwise(t *testing.T) {
	settings := map[string]string{
		"yarn.nodemanager.aux-services":                  ",", // an empty value would not override
		"yarn.nodemanager.resource.memory.enforced":      "false",
		"yarn.nodemanager.vmem-check-enabled":            "true",
		"yarn.nodemanager.vmem-pmem-ratio":               "10",
		"yarn.nodemanager.container-monitor.interval-ms": "200",
		"yarn.log-aggregation-enable":                    "false",
	}
	var pairs []string
	for key, value := range settings {
		pairs = append(pairs, key+"="+value)
	}
	for name, c := range map[string]*clusters.Cluster{
		"hadoop": clusters.StartReal(t, 22400, pairs...), "emulator": clusters.Emulator(t, emulator.Config{Settings: settings}),
	} {
		t.Run(name+"/no shuffle service", func(t *testing.T) {
			outcome, _ := wordCount(t, c, "-Dmapreduce.map.maxattempts=2")
			assert.Equal(t, 1, outcome.Status)
			assert.Contains(t, outcome.Stderr, "InvalidAuxServiceException: The auxService:mapreduce_shuffle does not exist")
		})
		t.Run(name+"/over its virtual memory", func(t *testing.T) {
			idle := "echo 'class A { public static void main(String[] a) throws Exception { Thread.sleep(60000); } }' >A.java"
			diagnostics := submit(t, c, shell(idle+"; exec $JAVA_HOME/bin/java -Xmx30g A.java")).awaitEnd().Diagnostics
			for _, phrase := range []string{"exitCode: -103", "beyond the 'VIRTUAL' memory limit", "Exit code is 143"} {
				assert.Contains(t, diagnostics, phrase)
			}
		})
		t.Run(name+"/logs with no aggregation", func(t *testing.T) {
			id := submit(t, c, shell("echo why ><LOG_DIR>/stderr")).awaitEnd().ID
			logs := c.Run(t, "bobbin", "yarn", "logs", "-applicationId", id.String(), "-am", "-1", "-log_files", "stderr")
			assert.Contains(t, logs.MustSucceed(t).Stdout, "LogContents:\nwhy\n")
		})
	}
}

func TestDistributedShellRunsOnSeveralNodes(t *testing.T) {
	c, jar := clusters.Emulator(t, emulator.Config{Nodes: 3}), clusters.HadoopJar(t, "yarn/*-distributedshell-*.jar")
	outcome := c.Run(t, "yarn", "jar", jar, "-jar", jar, "-shell_command", "echo", "-shell_args", "greetings", "-num_containers", "4", "-container_memory", "4096")
	outcome.MustSucceed(t)
	logs := c.Run(t, "bobbin", "yarn", "logs", "-applicationId", c.Emulator.Submissions()[0].ID.String(), "-log_files", "stdout")
	assert.Equal(t, 4, strings.Count(logs.MustSucceed(t).Stdout, "LogContents:\ngreetings\n"))
}
