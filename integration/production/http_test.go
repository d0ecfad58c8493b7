//go:build full

package production

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/submitter"
	"github.com/bobbin/bobbin/submitter/flink"
)

const httpOnlyPort = 22640

// firewall lets through the web ports of the NameNodes, the DataNode, the ResourceManagers, the node and the history server.
func firewall(t *testing.T) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		_, text, _ := net.SplitHostPort(address)
		if port, _ := strconv.Atoi(text); !slices.Contains([]int{1, 21, 3, 9, 29, 12, 15}, port-httpOnlyPort) {
			t.Errorf("dialled %s, which is no web port", address)
			return nil, fmt.Errorf("the firewall blocks %s", address)
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
}

// The cluster has Kerberos, HTTPS and two of each master, and the second of each is the active one.
func TestHTTPOnly(t *testing.T) {
	cluster := clusters.StartProduction(t, "ha", httpOnlyPort, "privacy")
	cluster.Failover(t)
	untrusting := with(cluster.Conf, "bobbin.transport", "http")
	site := with(untrusting, "bobbin.tls.ca", cluster.File("ca.pem"))
	files, err := fs.New(site, fs.WithDialer(firewall(t)))
	require.NoError(t, err)
	defer files.Close()

	t.Run("untrusted certificate", func(t *testing.T) {
		assert.ErrorContains(t, askResourceManager(t, untrusting), "set bobbin.tls.ca")
	})
	t.Run("no plain HTTP under privacy", func(t *testing.T) {
		plain := with(site, "yarn.http.policy", "HTTP_ONLY")
		assert.ErrorContains(t, askResourceManager(t, plain), "less than hadoop.rpc.protection")
	})
	t.Run("proxy user", func(t *testing.T) {
		portal, err := fs.New(with(with(site, "bobbin.kerberos.keytab", cluster.File("keytabs/portal.keytab")), "bobbin.proxy-user", "alice"))
		require.NoError(t, err)
		defer portal.Close()
		require.NoError(t, portal.WriteFile(t.Context(), fs.Path{Path: "by proxy"}, nil, fs.CreateOptions{}))
		status, err := files.Stat(t.Context(), fs.Path{Path: "by proxy"})
		require.NoError(t, err)
		assert.Equal(t, "alice", status.Owner)
	})
	t.Run("streaming", func(t *testing.T) { streamsOverHTTP(t, site, files) })
	t.Run("flink", func(t *testing.T) { runsFlinkOverHTTP(t, site, files) })
}

func streamsOverHTTP(t *testing.T, site *conf.Conf, files *fs.Client) {
	const input = "a+b; c%41 ü"
	require.NoError(t, files.WriteFile(t.Context(), fs.Path{Path: input}, []byte("warp\n"), fs.CreateOptions{}))
	client, err := submitter.New(site, submitter.WithDialer(firewall(t)))
	require.NoError(t, err)
	defer client.Close()
	run := func(output, mapper string) (mapreduce.Result, error) {
		return client.Run(t.Context(), &mapreduce.Job{
			Input: []string{input}, Output: output, MapOnly: true, Code: mapreduce.Streaming{Mapper: mapper},
			Settings: map[string]string{
				"mapreduce.job.maps": "1", "mapreduce.map.maxattempts": "1",
				"mapreduce.job.jar": clusters.HadoopJar(t, "tools/lib/hadoop-streaming-*.jar"),
			},
		})
	}
	result, err := run("out", "tr a-z A-Z")
	require.NoError(t, err)
	assert.EqualValues(t, 1, result.Counters.MapInputRecords())
	part, err := files.ReadFile(t.Context(), fs.Path{Path: "out/part-00000"})
	require.NoError(t, err)
	assert.Equal(t, "WARP\t\n", string(part))

	_, err = run("failed", "sh -c 'cat; exit 3'")
	assert.ErrorContains(t, err, "subprocess failed with code 3")
}

func runsFlinkOverHTTP(t *testing.T, site *conf.Conf, files *fs.Client) {
	installed := clusters.InstallFlink(t, "1.20.3")
	config, err := flink.LoadConfig(flink.Installation{Home: installed.Home, ConfDir: installed.ConfDir})
	require.NoError(t, err)
	for _, word := range installed.Start("application", "-Dyarn.application.queue=default") {
		if key, value, ok := strings.Cut(strings.TrimPrefix(word, "-D"), "="); ok {
			config.Set(key, value)
		}
	}
	client, err := flink.New(site, config, flink.WithDialer(firewall(t)))
	require.NoError(t, err)
	defer client.Close()
	output := files.Home().Join("counts")
	application, err := client.RunApplication(t.Context(), flink.Job{Jar: installed.Jar, Args: []string{"wordcount", output.String()}})
	require.NoError(t, err)

	rm, err := yarn.NewClient(site, yarn.WithDialer(firewall(t)))
	require.NoError(t, err)
	defer rm.Close()
	containers, err := rm.Containers(t.Context(), yarn.AttemptID{Application: application.ID, Number: 1})
	require.NoError(t, err)
	assert.NotEmpty(t, containers)

	require.NoError(t, application.Wait(t.Context()))
	counts, err := files.ReadFile(t.Context(), output)
	require.NoError(t, err)
	assert.Contains(t, string(counts), "thread\t300\n")
}
