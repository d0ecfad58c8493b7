package web

import (
	"fmt"
	"net"
	"strings"

	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/ipc"
)

// Daemon says under which keys a kind of server has its web addresses.
type Daemon struct{ policyKey, plainKey, secureKey string }

// NameNode is WebHDFS.
func NameNode() Daemon {
	return Daemon{"dfs.http.policy", "dfs.namenode.http-address", "dfs.namenode.https-address"}
}

// ResourceManager is YARN's REST API, and its proxy to the masters'.
func ResourceManager() Daemon {
	return Daemon{"yarn.http.policy", "yarn.resourcemanager.webapp.address", "yarn.resourcemanager.webapp.https.address"}
}

// HistoryServer is the REST API for finished MapReduce jobs.
func HistoryServer() Daemon {
	return Daemon{"mapreduce.jobhistory.http.policy", "mapreduce.jobhistory.webapp.address", "mapreduce.jobhistory.webapp.https.address"}
}

// Scheme is https wherever the daemon's policy offers it.
func (d Daemon) Scheme(settings auth.Settings) string {
	if strings.Contains(strings.ToUpper(settings.Get(d.policyKey)), "HTTPS") {
		return "https"
	}
	return "http"
}

// Key holds the daemon's address for that scheme.
func (d Daemon) Key(settings auth.Settings) string {
	if d.Scheme(settings) == "https" {
		return d.secureKey
	}
	return d.plainKey
}

// URL is the address under Key with a suffix such as ".rm1". If that names no machine, as Hadoop's defaults do not, the
// host is taken from rpcAddress.
func (d Daemon) URL(settings auth.Settings, suffix, rpcAddress string) (string, error) {
	key := d.Key(settings)
	address := strings.TrimSpace(settings.Get(key + suffix))
	_, usualPort, _ := net.SplitHostPort(strings.TrimSpace(settings.Get(key)))
	if address == "" {
		address = "0.0.0.0"
	}
	address, err := ipc.ParseAddress(address, usualPort)
	if err != nil {
		return "", fmt.Errorf("%s%s: %w", key, suffix, err)
	}
	if host, port, _ := net.SplitHostPort(address); net.ParseIP(host).IsUnspecified() {
		if host, _, err = net.SplitHostPort(rpcAddress); err != nil {
			return "", fmt.Errorf("%s%s names no host", key, suffix)
		}
		address = net.JoinHostPort(host, port)
	}
	return d.Scheme(settings) + "://" + address, nil
}
