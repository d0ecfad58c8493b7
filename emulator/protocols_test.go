package emulator

import (
	"io"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/mrmaster"
)

// documentedCalls reads docs/protocols.md: for each protocol, the calls in each row.
func documentedCalls(t *testing.T) map[string]map[string][]string {
	page, err := os.ReadFile("../docs/protocols.md")
	require.NoError(t, err)
	protocols, current, quoted := map[string]map[string][]string{}, "", regexp.MustCompile("`([^`]+)`")
	for line := range strings.Lines(string(page)) {
		if strings.HasPrefix(line, "`") {
			current = quoted.FindStringSubmatch(line)[1]
			protocols[current] = map[string][]string{}
		} else if strings.HasPrefix(line, "| ") {
			for _, call := range quoted.FindAllStringSubmatch(line, -1) {
				row := strings.Fields(line)[1]
				protocols[current][row] = append(protocols[current][row], call[1])
			}
		}
	}
	return protocols
}

func TestTheProtocolsPageListsWhatIsServedOverRPC(t *testing.T) {
	t.Parallel()
	c, documented := StartT(t, Config{}), documentedCalls(t)
	for _, protocol := range slices.Concat(
		c.hdfs.NameNodeProtocols(), c.hdfs.DataNodeProtocols(), c.resourceManager.ClientProtocols(), c.resourceManager.SchedulerProtocols(),
		c.nodes[0].Protocols(), mrmaster.New(c.env, c.history).Protocols(), c.history.Protocols(),
	) {
		rows := documented[protocol.Name]
		assert.ElementsMatch(t, slices.Collect(maps.Keys(protocol.Methods)), slices.Concat(rows["supported"], rows["throws"]), protocol.Name)
		for _, name := range rows["refused"] {
			assert.NotContains(t, protocol.Methods, name)
		}
	}
}

func TestTheProtocolsPageListsWhatIsServedOverHTTP(t *testing.T) {
	t.Parallel()
	c, documented := StartT(t, Config{}), documentedCalls(t)
	transport := &http.Transport{}
	defer transport.CloseIdleConnections()
	for _, api := range []struct{ name, base, refusal string }{
		{"/webhdfs/v1", "http://" + c.env.Address(env.NameNodeWeb).String() + "/webhdfs/v1/x?op=", "is not supported"},
		{"/ws/v1/cluster", c.URL() + "/ws/v1/cluster", "the emulator does not serve"},
	} {
		require.Len(t, documented[api.name], 2)
		for row, calls := range documented[api.name] {
			for _, call := range calls {
				method, target, _ := strings.Cut(call, " ")
				request, err := http.NewRequestWithContext(t.Context(), method, api.base+target, nil)
				require.NoError(t, err)
				response, err := transport.RoundTrip(request)
				require.NoError(t, err)
				body, err := io.ReadAll(response.Body)
				require.NoError(t, err, response.Body.Close())
				assert.Equal(t, row == "refused", strings.Contains(string(body), api.refusal), "%s: %s", call, body)
			}
		}
	}
}
