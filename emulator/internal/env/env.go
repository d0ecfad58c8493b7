// Package env is all that the emulator's services know of their cluster and of each other.
package env

import (
	"log/slog"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/clock"
	"github.com/bobbin/bobbin/emulator/internal/fault"
	"github.com/bobbin/bobbin/emulator/internal/scratch"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
)

// Env is given to every service. Its fields do not change.
type Env struct {
	// Conf is what the daemons read: Hadoop's defaults, the emulator's addresses and settings, then the user's.
	Conf *conf.Conf
	// Site returns the same with the addresses that are advertised now, for clients and containers to read.
	Site func() *conf.Conf
	// User started the cluster, and is its superuser.
	User string
	// Groups are those that a user is in, for permissions and ACLs.
	Groups func(user string) []string
	// SharedDisk lets nodes see the client's files.
	SharedDisk bool
	// Started is the cluster timestamp in application ids.
	Started time.Time

	Clock   *clock.Clock
	Faults  *fault.Set
	Log     *slog.Logger
	Scratch *scratch.Folder
	Network Network
}

// Address is the advertised address of a service of which the cluster has one.
func (e *Env) Address(service Service) Address {
	return e.Network.Advertised(Endpoint{Service: service})
}

// NodeAddress is the advertised address of one node's service.
func (e *Env) NodeAddress(service Service, node int) Address {
	return e.Network.Advertised(Endpoint{Service: service, Node: node})
}

// Files returns the file systems as user sees them from a node: this cluster's HDFS and no other, and the client's
// disk only if it is shared. The caller closes it.
func (e *Env) Files(settings *conf.Conf, user string) (*fs.Client, error) {
	options := []fs.Option{fs.WithUser(user), fs.WithDialer(e.Network.Dial)}
	if !e.SharedDisk {
		options = append(options, fs.WithoutLocalDisk())
	}
	return fs.New(settings, options...)
}
