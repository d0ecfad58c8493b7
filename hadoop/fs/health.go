package fs

import (
	"context"
	"errors"
	"os"

	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// Health is what a NameNode says of its file system.
type Health struct {
	SafeMode            bool
	Capacity, Remaining int64 // in bytes, over the DataNodes that are alive
	// DataNodes are those that are alive. Only the superuser is told them.
	DataNodes []DataNode
}

// DataNode is where a DataNode takes data.
type DataNode struct {
	IP, Host string
	Port     int
}

// Health asks the NameNode that holds p.
func (c *Client) Health(ctx context.Context, p Path) (Health, error) {
	n, _, err := c.onHDFS(ctx, p, "health reports")
	if err != nil {
		return Health{}, err
	}
	var safeMode hdfspb.BoolResponse
	// Checked, so that a standby NameNode does not answer.
	request := &hdfspb.SetSafeModeRequest{Action: hdfspb.SafeModeAction_GET.Enum(), Checked: new(true)}
	if err := n.rpc.Call(ctx, "setSafeMode", request, &safeMode); err != nil {
		return Health{}, err
	}
	var stats hdfspb.GetFsStatsResponse
	if err := n.rpc.Call(ctx, "getFsStats", &hdfspb.Empty{}, &stats); err != nil {
		return Health{}, err
	}
	health := Health{SafeMode: safeMode.GetResult(), Capacity: int64(stats.GetCapacity()), Remaining: int64(stats.GetRemaining())}
	var report hdfspb.GetDataNodeReportResponse
	err = n.rpc.Call(ctx, "getDatanodeReport", &hdfspb.GetDataNodeReportRequest{Selection: hdfspb.DataNodeSelection_LIVE.Enum()}, &report)
	if errors.Is(err, os.ErrPermission) {
		return health, nil
	}
	for _, node := range report.Nodes {
		id := node.GetId()
		health.DataNodes = append(health.DataNodes, DataNode{IP: id.GetIp(), Host: id.GetHost(), Port: int(id.GetTransferPort())})
	}
	return health, err
}
