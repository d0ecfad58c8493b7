package env

import (
	"context"
	"net"
	"strconv"
)

// Service is something that has a port of its own in Hadoop.
type Service string

// The services of which a cluster has one.
const (
	NameNodeRPC        Service = "NameNode RPC"
	NameNodeWeb        Service = "NameNode web"
	DataTransfer       Service = "DataNode transfer"
	DataNodeRPC        Service = "DataNode RPC"
	DataNodeWeb        Service = "DataNode web"
	ResourceManagerRPC Service = "ResourceManager RPC"
	SchedulerRPC       Service = "ResourceManager scheduler"
	ResourceManagerWeb Service = "ResourceManager web"
	MasterRPC          Service = "MapReduce master RPC" // shared by all built-in masters
	HistoryRPC         Service = "history server RPC"
	HistoryWeb         Service = "history server web"
)

// The services of which each node has one.
const (
	NodeRPC Service = "NodeManager RPC"
	NodeWeb Service = "NodeManager web"
	Shuffle Service = "shuffle"
)

// Endpoint is one port: a service and, for those that each node has, the node's index. Of a highly available pair,
// the second has index 1.
type Endpoint struct {
	Service Service
	Node    int
}

// Address is a host and a port.
type Address struct {
	Host string
	Port int
}

func (a Address) String() string {
	return net.JoinHostPort(a.Host, strconv.Itoa(a.Port))
}

// Network knows where the cluster's ports are.
type Network interface {
	// Advertised is the address to tell clients. Ask each time: it changes when a container's host port becomes known.
	Advertised(Endpoint) Address
	// Dial connects to one of this cluster's advertised addresses, and refuses any other.
	Dial(ctx context.Context, network, address string) (net.Conn, error)
}
