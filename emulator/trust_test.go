package emulator_test

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

func TestDataPastTheBudgetIsOnDiskUntilClose(t *testing.T) {
	temp, path := t.TempDir(), fs.Path{Path: "/data"}
	config := emulator.Config{TempDir: temp, Settings: map[string]string{"bobbin.hdfs.memory": "64k"}}
	onDisk := func() []string {
		blocks, err := filepath.Glob(filepath.Join(temp, "*", "blocks", "*"))
		require.NoError(t, err)
		return blocks
	}
	c := emulator.StartT(t, config)
	files := filesOf(t, c)

	require.NoError(t, put(t, files, "/small"))
	assert.Empty(t, onDisk())
	require.NoError(t, files.WriteFile(t.Context(), path, make([]byte, 128<<10), fs.CreateOptions{}))
	assert.Len(t, onDisk(), 1)

	require.NoError(t, c.Close())
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
	_, err = filesOf(t, emulator.StartT(t, config)).Stat(t.Context(), path)
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestOnlyWhoStartedTheClusterIsItsSuperuser(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "ann")
	c := emulator.StartT(t, emulator.Config{})
	require.NoError(t, mkdir(t, filesOf(t, c)))
	giveAway := func(user string) error {
		files, err := fs.New(c.Conf(), fs.WithUser(user))
		require.NoError(t, err)
		defer files.Close()
		return files.SetOwner(t.Context(), fs.Path{Path: "/dir"}, "bob", "")
	}

	for _, user := range []string{"root", "hdfs", "bob"} {
		assert.ErrorIs(t, giveAway(user), os.ErrPermission, user)
	}
	assert.NoError(t, giveAway("ann"))
}

func TestNodesNameThemselvesByLoopback(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Nodes: 2})
	nodes, err := yarnClient(t, c).Nodes(t.Context())
	require.NoError(t, err)
	require.Len(t, nodes, 2)
	files := filesOf(t, c)
	require.NoError(t, put(t, files, "/data"))
	blocks, err := files.Blocks(t.Context(), fs.Path{Path: "/data"})
	require.NoError(t, err)

	for _, name := range []string{nodes[0].ID, nodes[0].HTTPAddress, nodes[1].ID, nodes[1].HTTPAddress, blocks[0].Names[0], blocks[0].Hosts[0]} {
		assert.Equal(t, "127.0.0.1", (&url.URL{Host: name}).Hostname())
	}
}

func TestEveryWebPortRefusesAForeignHostOrOrigin(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{HA: true, Stubs: []emulator.Stub{{Name: "flink"}}})
	addresses := []string{strings.TrimPrefix(submitFlink(t, c, ":").await(yarn.StateRunning).OriginalTrackingURL, "http://")}
	for _, key := range []string{
		"dfs.namenode.http-address.bobbin.nn1", "dfs.namenode.http-address.bobbin.nn2", "dfs.datanode.http.address",
		"yarn.resourcemanager.webapp.address.rm1", "yarn.resourcemanager.webapp.address.rm2",
		"yarn.nodemanager.webapp.address", "mapreduce.jobhistory.webapp.address",
	} {
		require.True(t, c.Conf().IsSet(key), key)
		addresses = append(addresses, c.Conf().Get(key))
	}
	addresses = append(addresses, "127.0.0.1:"+c.Conf().Get("mapreduce.shuffle.port"))
	status := func(address, host, origin string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+address, nil)
		require.NoError(t, err)
		request.Host, request.Close = host, true
		request.Header.Set("Origin", origin)
		response, err := new(http.Transport).RoundTrip(request)
		require.NoError(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}

	for _, address := range addresses {
		assert.NotEqual(t, http.StatusForbidden, status(address, address, "http://"+address), address)
		assert.Equal(t, http.StatusForbidden, status(address, "foreign.invalid", ""), address)
		assert.Equal(t, http.StatusForbidden, status(address, address, "http://foreign.invalid"), address)
	}
}
