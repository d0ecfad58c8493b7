//go:build hadoop

package containers

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/launch"
)

// Every embedded job pays this, with all of an installed Hadoop's jars on the class path.
func BenchmarkJudgeAMaster(b *testing.B) {
	site := conf.FromMap(map[string]string{"yarn.nodemanager.env-whitelist": launch.StockWhitelist + ",HADOOP_MAPRED_HOME"})
	context := master("$JAVA_HOME/bin/java", commonJars+yarnJars+mapredJars)
	for b.Loop() {
		node := launch.NewNode(launch.Local(os.Getenv("HADOOP_HOME")), site)
		verdict := node.Judge(launch.Container{Commands: context.Commands, Environment: context.Environment, WorkDir: "/work", LogDir: "/logs"})
		require.True(b, node.Installed && verdict.Starts())
	}
}
