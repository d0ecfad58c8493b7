package emulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/ports"
	"github.com/bobbin/bobbin/hadoop/conf"
)

// maxNodes keeps a slip of the finger from using up the machine's ports.
const maxNodes = 1000

// Config describes a cluster. The zero value is one node on free loopback ports.
type Config struct {
	// Nodes is the number of NodeManagers, 1 if unset.
	Nodes int
	// Settings are Hadoop keys, as in the daemons' site files and capacity-scheduler.xml. Clients get them too.
	Settings map[string]string
	// Like is a folder with another cluster's site files, whose queues, limits, staging and class paths the emulator
	// takes on. None of its addresses is kept or contacted. Settings win over it.
	Like string
	// Load is a local folder whose contents are copied to the root of HDFS.
	Load string
	// SharedDisk lets nodes use file: paths. Without it they fail, as on a node that lacks the client's files.
	SharedDisk bool
	// HA gives the cluster two NameNodes and two ResourceManagers, one of each active. See Cluster.Failover.
	HA bool
	// Nameservice is the name of the pair of NameNodes, "bobbin" if unset. Setting it implies HA.
	Nameservice string
	// Faults are injected at the start, after Load.
	Faults []Fault

	// HadoopHome is the Hadoop that Java containers run on, $HADOOP_HOME if unset.
	HadoopHome string
	// Jars stand in for HadoopHome: Hadoop's jars and those they need, as Maven resolves them.
	Jars []string
	// Stubs stand in for the masters that they name. No other application is ever stubbed.
	Stubs []Stub

	// UsualPorts takes Hadoop's default ports in place of free ones.
	UsualPorts bool
	// Port puts a cluster of one node on this one port.
	Port int
	// Bind is the IP address to listen on, 127.0.0.1 if unset. With any but a loopback address, whoever reaches the
	// cluster can run commands as this OS user.
	Bind string
	// Advertise is the HOST that clients are told, or with Port the HOST:PORT.
	Advertise string

	// TempDir is where the cluster makes its temporary folder, the system's if unset.
	TempDir string
	// Log receives what the daemons would log, which is dropped if unset.
	Log *slog.Logger
}

func (c Config) withDefaults() (Config, error) {
	switch {
	case c.Nodes < 0 || c.Nodes > maxNodes:
		return c, fmt.Errorf("a cluster has 1 to %d nodes, not %d", maxNodes, c.Nodes)
	case c.Port < 0 || c.Port > 65535:
		return c, fmt.Errorf("%d is not a port", c.Port)
	case c.Port != 0 && c.Nodes > 1:
		return c, errors.New("a cluster on one port has one node")
	case c.Port != 0 && (c.HA || c.Nameservice != ""):
		return c, errors.New("a cluster on one port cannot have two of each master")
	case c.Nameservice != "" && !isNameservice(c.Nameservice):
		return c, fmt.Errorf("%q cannot name a nameservice: expected letters, digits, dots and hyphens", c.Nameservice)
	case c.Port != 0 && c.UsualPorts:
		return c, errors.New("a cluster takes either one port or the usual ones")
	}
	if c.Log == nil {
		c.Log = slog.New(slog.DiscardHandler)
	}
	if c.Like != "" {
		if err := c.imitate(); err != nil {
			return c, err
		}
	}
	c.Nodes = max(c.Nodes, 1)
	if c.HA = c.HA || c.Nameservice != ""; c.HA {
		c.Nameservice = cmp.Or(c.Nameservice, "bobbin")
	}
	c.Settings = maps.Clone(c.Settings)
	c.Bind = cmp.Or(c.Bind, "127.0.0.1")
	if len(c.Jars) == 0 {
		c.HadoopHome = cmp.Or(c.HadoopHome, os.Getenv("HADOOP_HOME"))
	}
	return c, checkSettings(c.Settings)
}

func (c Config) listen(ctx context.Context) (*ports.Set, error) {
	bind, err := netip.ParseAddr(c.Bind)
	if err != nil {
		return nil, fmt.Errorf("cannot bind to %q: expected an IP address, such as 0.0.0.0", c.Bind)
	}
	listening, err := ports.Listen(ctx, ports.Config{
		Bind: bind.Unmap(), Endpoints: c.endpoints(), OnePort: c.Port != 0, Site: conf.FromMap(c.Settings), Log: c.Log,
	})
	if err != nil || c.Advertise == "" {
		return listening, err
	}
	if err := advertise(listening, c.Advertise); err != nil {
		listening.Close()
		return nil, err
	}
	return listening, nil
}

func (c Config) endpoints() map[env.Endpoint]int {
	endpoints := map[env.Endpoint]int{}
	for _, known := range addresses() {
		port := c.Port
		if c.UsualPorts {
			port = known.usualPort
		}
		endpoints[env.Endpoint{Service: known.service}] = port
		if c.HA && isPaired(known.service) {
			endpoints[env.Endpoint{Service: known.service, Node: 1}] = 0
		}
		for node := 1; known.perNode && node < c.Nodes; node++ {
			endpoints[env.Endpoint{Service: known.service, Node: node}] = 0
		}
	}
	return endpoints
}

// Advertise changes the HOST that clients are told, or on a cluster with one port the HOST:PORT. It is for a cluster in
// a container, whose host port is known only once it runs.
func (c *Cluster) Advertise(address string) error {
	return advertise(c.ports, address)
}

func advertise(listening *ports.Set, text string) error {
	address := env.Address{Host: text}
	if host, port, err := net.SplitHostPort(text); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if err != nil || number == 0 {
			return fmt.Errorf("cannot advertise %q: %q is not a port", text, port)
		}
		address = env.Address{Host: host, Port: int(number)}
	}
	if !isHost(address.Host) {
		return fmt.Errorf("cannot advertise %q: expected HOST or HOST:PORT", text)
	}
	return listening.Advertise(address)
}

// isHost follows java.net.URI, which takes no underscore.
func isHost(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return !addr.IsUnspecified()
	}
	return host != "" && strings.Trim(strings.ToLower(host), "abcdefghijklmnopqrstuvwxyz0123456789.-") == ""
}
