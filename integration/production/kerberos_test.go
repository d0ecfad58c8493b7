//go:build full

// Package production tests bobbin's clients on real clusters with Kerberos and high availability.
package production

import (
	"bytes"
	"context"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const kerberosPort = 21200

func TestKerberos(t *testing.T) {
	for _, level := range []string{"authentication", "integrity", "privacy"} {
		t.Run(level, func(t *testing.T) {
			cluster := clusters.StartProduction(t, "kerberos", kerberosPort, level)
			t.Run("ticket cache", func(t *testing.T) { actsAsAlice(t, cluster.Conf, level) })
			t.Run("keytab", func(t *testing.T) { actsAsAlice(t, withKeytab(t, cluster, "alice"), level) })
			t.Run("proxy", func(t *testing.T) {
				actsAsAlice(t, with(withKeytab(t, cluster, "portal"), "bobbin.proxy-user", "alice"), level)
			})
			t.Run("job by ticket cache", func(t *testing.T) { runsAJob(t, cluster) })
			t.Run("job by keytab", func(t *testing.T) {
				t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "none"))
				t.Setenv("KRB5KEYTAB", cluster.File("keytabs/alice.keytab"))
				runsAJob(t, cluster)
			})
			if level == "privacy" {
				t.Run("flink", func(t *testing.T) { runsFlink(t, cluster) })
			}
			t.Run("refusals", func(t *testing.T) { refusalsNameTheCause(t, cluster, level) })
			if level == "integrity" {
				t.Run("doctor", func(t *testing.T) { doctorCuresEachFault(t, cluster) })
			}
		})
	}
}

func with(site *conf.Conf, key, value string) *conf.Conf {
	site = site.Clone()
	site.Set(key, value)
	return site
}

func withKeytab(t *testing.T, cluster *clusters.Production, user string) *conf.Conf {
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "none"))
	return with(cluster.Conf, "bobbin.kerberos.keytab", cluster.File("keytabs/"+user+".keytab"))
}

// wiretap keeps all that a client sends.
type wiretap struct {
	mu   sync.Mutex
	sent bytes.Buffer
}

func (w *wiretap) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	return tappedConn{conn, w}, err
}

type tappedConn struct {
	net.Conn
	tap *wiretap
}

func (c tappedConn) Write(p []byte) (int, error) {
	c.tap.mu.Lock()
	c.tap.sent.Write(p)
	c.tap.mu.Unlock()
	return c.Conn.Write(p)
}

func actsAsAlice(t *testing.T, site *conf.Conf, level string) {
	var tap wiretap
	files, err := fs.New(site, fs.WithDialer(tap.dial))
	require.NoError(t, err)
	path, text := files.Home().Join("telltale-name"), []byte(strings.Repeat("telltale text\n", 200_000))
	require.NoError(t, files.WriteFile(t.Context(), path, text, fs.CreateOptions{Overwrite: true, BlockSize: 1 << 20}))
	read, err := files.ReadFile(t.Context(), path)
	require.NoError(t, err)
	status, err := files.Stat(t.Context(), path)
	require.NoError(t, err)
	_, err = files.Stat(t.Context(), path.Parent().Join(strings.Repeat("spans-several-wraps/", 10_000)))
	assert.ErrorContains(t, err, "File does not exist")
	require.NoError(t, files.Close())

	assert.True(t, bytes.Equal(text, read))
	assert.Equal(t, "alice", status.Owner)
	for _, secret := range []string{"telltale-name", "telltale text"} {
		assert.Equal(t, level != "privacy", bytes.Contains(tap.sent.Bytes(), []byte(secret)), secret)
	}
	assert.NoError(t, askResourceManager(t, site))
}

// runsAJob has one map and no reduce, since each container costs seconds.
func runsAJob(t *testing.T, cluster *clusters.Production, options ...string) {
	files := cluster.Files(t)
	dir := files.Home().Join(strings.ReplaceAll(t.Name(), "/", "-"))
	require.NoError(t, files.WriteFile(t.Context(), dir.Join("in"), []byte("warp\n"), fs.CreateOptions{}))

	// The history server's address is wrong, so the counters can only have come from the master, by its token.
	outcome := cluster.Run(t, "bobbin", slices.Concat([]string{"streaming"}, options, []string{"-Dmapreduce.job.maps=1", "-Dmapreduce.jobhistory.address=127.0.0.1:1",
		"-input", dir.Join("in").String(), "-output", dir.Join("out").String(), "-mapper", "tr a-z A-Z", "-reducer", "NONE"})...).MustSucceed(t)

	assert.Contains(t, outcome.Stderr, "Map input records=1\n")
	assert.Equal(t, "WARP\t\n", cluster.Run(t, "bobbin", "fs", "-cat", dir.Join("out", "part-00000").String()).MustSucceed(t).Stdout)
}

func askResourceManager(t *testing.T, site *conf.Conf) error {
	client, err := yarn.NewClient(site)
	require.NoError(t, err)
	defer client.Close()
	_, err = client.Metrics(t.Context())
	return err
}

func refusalsNameTheCause(t *testing.T, cluster *clusters.Production, level string) {
	other := map[string]string{"authentication": "privacy", "integrity": "authentication", "privacy": "integrity"}[level]
	stale := filepath.Join(t.TempDir(), "stale.keytab")
	rekey := clusters.Command(t, "ktutil")
	rekey.Stdin = strings.NewReader("addent -password -p alice -k 2 -e aes256-cts\nwrong\naddent -password -p nobody -k 2 -e aes256-cts\nwrong\nwkt " + stale + "\n")
	clusters.Run(t, rekey).MustSucceed(t)
	staleKeys := with(cluster.Conf, "bobbin.kerberos.keytab", stale)

	for cause, site := range map[string]*conf.Conf{
		"there is no Kerberos ticket":                          with(cluster.Conf, "hadoop.security.kerberos.ticket.cache.path", stale+".none"),
		"SIMPLE authentication is not enabled":                 with(cluster.Conf, "hadoop.security.authentication", "simple"),
		"No common protection layer":                           with(cluster.Conf, "hadoop.rpc.protection", other),
		"invalid Kerberos principal: rm/localhost, expecting:": with(cluster.Conf, "yarn.resourcemanager.principal", "nn/_HOST@BOBBIN.TEST"),
		"is not allowed to impersonate portal":                 with(cluster.Conf, "bobbin.proxy-user", "portal"),
		"the KDC has another key than the keytab":              staleKeys,
		"Client not found in Kerberos database":                with(staleKeys, "bobbin.kerberos.principal", "nobody"),
		"fall back to SIMPLE auth": with(cluster.Conf, "yarn.resourcemanager.address",
			clusters.Real(t).Conf.Get("yarn.resourcemanager.address")),
	} {
		err := askResourceManager(t, site)
		if assert.ErrorContains(t, err, cause) {
			assert.Contains(t, doctor.Text("the error", err.Error()).String(), "error [kerberos]", err)
		}
	}
}
