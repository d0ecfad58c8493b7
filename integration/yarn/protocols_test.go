//go:build hadoop

package yarn

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestTheProtocolsPageHasEveryCallOfHadoops(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile(clusters.Path(t, "docs/protocols.md"))
	require.NoError(t, err)
	classPath := strings.TrimSpace(clusters.Real(t).Run(t, "hadoop", "classpath").MustSucceed(t).Stdout)
	names := func(pattern, text string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		return found
	}
	protocols := []string{
		"hdfs.protocol.proto.ClientNamenodeProtocolProtos$ClientNamenodeProtocol",
		"hdfs.protocol.proto.ClientDatanodeProtocolProtos$ClientDatanodeProtocolService",
		"yarn.proto.ApplicationClientProtocol$ApplicationClientProtocolService",
		"yarn.proto.ApplicationMasterProtocol$ApplicationMasterProtocolService",
		"yarn.proto.ContainerManagementProtocol$ContainerManagementProtocolService",
		"yarn.proto.MRClientProtocol$MRClientProtocolService",
		"yarn.proto.MRClientProtocol$MRClientProtocolService", // the history server's too
	}
	args := []string{"-cp", classPath}
	for _, protocol := range protocols {
		args = append(args, "org.apache.hadoop."+protocol+"$BlockingInterface")
	}
	interfaces := strings.Split(clusters.Run(t, clusters.Command(t, "javap", args...)).MustSucceed(t).Stdout, "}")
	sections := strings.Split(string(page), "\n## ")[1:]
	for i, protocol := range protocols {
		assert.ElementsMatch(t, names(` (\w+)\(`, interfaces[i]), names("`(\\w+)`", sections[i]), protocol)
	}
}
