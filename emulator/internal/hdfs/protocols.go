package hdfs

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// NameNodeProtocols are those of the NameNode's RPC port. The server refuses any other method by name.
func (h *HDFS) NameNodeProtocols() []ipc.Protocol {
	nothing := handle(h, func(caller, *hdfspb.Empty) (*hdfspb.Empty, error) { return nil, nil })
	return []ipc.Protocol{{
		Name: "org.apache.hadoop.hdfs.protocol.ClientProtocol",
		Methods: map[string]ipc.Method{
			"getFileInfo":           handle(h, caller.getFileInfo),
			"getFileLinkInfo":       handle(h, caller.getFileInfo),
			"getLocatedFileInfo":    handle(h, caller.getLocatedFileInfo),
			"getListing":            handle(h, caller.getListing),
			"getBlockLocations":     handle(h, caller.getBlockLocations),
			"getPreferredBlockSize": handle(h, caller.getPreferredBlockSize),
			"isFileClosed":          handle(h, caller.isFileClosed),
			"getContentSummary":     handle(h, caller.getContentSummary),
			"getQuotaUsage":         handle(h, caller.getQuotaUsage),
			"checkAccess":           handle(h, caller.checkAccess),
			"getEnclosingRoot":      handle(h, caller.getEnclosingRoot),

			"mkdirs":   handle(h, caller.mkdirs),
			"delete":   handle(h, caller.delete),
			"rename":   handle(h, caller.rename),
			"rename2":  handle(h, caller.rename2),
			"concat":   handle(h, caller.concat),
			"truncate": handle(h, caller.truncate),

			"create":                 handle(h, caller.create),
			"append":                 handle(h, caller.append),
			"addBlock":               handle(h, caller.addBlock),
			"abandonBlock":           handle(h, caller.abandonBlock),
			"getAdditionalDatanode":  handle(h, caller.getAdditionalDataNode),
			"updateBlockForPipeline": handle(h, caller.updateBlockForPipeline),
			"updatePipeline":         handle(h, caller.updatePipeline),
			"fsync":                  handle(h, caller.fsync),
			"complete":               handle(h, caller.complete),
			"renewLease":             handle(h, caller.renewLease),
			"recoverLease":           handle(h, caller.recoverLease),

			"setPermission":          handle(h, caller.setPermission),
			"setOwner":               handle(h, caller.setOwner),
			"setTimes":               handle(h, caller.setTimes),
			"setReplication":         handle(h, caller.setReplication),
			"setErasureCodingPolicy": handle(h, caller.setErasureCodingPolicy),
			"getErasureCodingPolicy": handle(h, caller.getErasureCodingPolicy),
			"getEZForPath":           handle(h, caller.getEncryptionZone),
			"setXAttr":               handle(h, caller.setXAttr),
			"getXAttrs":              handle(h, caller.getXAttrs),
			"listXAttrs":             handle(h, caller.getXAttrs),
			"removeXAttr":            handle(h, caller.removeXAttr),
			"getAclStatus":           handle(h, caller.getACLStatus),
			"setAcl":                 handle(h, editACL(namespace.ReplaceACL)),
			"modifyAclEntries":       handle(h, editACL(namespace.ModifyEntries)),
			"removeAclEntries":       handle(h, editACL(namespace.RemoveEntries)),
			"removeDefaultAcl":       handle(h, editACL(namespace.RemoveDefaultACL)),
			"removeAcl":              handle(h, editACL(namespace.RemoveACL)),

			"allowSnapshot":              handle(h, allowSnapshots(true)),
			"disallowSnapshot":           handle(h, allowSnapshots(false)),
			"createSnapshot":             handle(h, caller.createSnapshot),
			"deleteSnapshot":             handle(h, caller.deleteSnapshot),
			"renameSnapshot":             handle(h, caller.renameSnapshot),
			"getSnapshotListing":         handle(h, caller.getSnapshotListing),
			"getSnapshottableDirListing": handle(h, caller.getSnapshottableDirListing),
			"getSnapshotDiffReport":      handle(h, caller.getSnapshotDiffReport),

			"getServerDefaults":         handle(h, caller.getServerDefaults),
			"setSafeMode":               handle(h, caller.setSafeMode),
			"setQuota":                  handle(h, caller.setQuota),
			"getFsStats":                handle(h, caller.getFsStats),
			"getFsReplicatedBlockStats": handle(h, caller.getReplicatedBlockStats),
			"getFsECBlockGroupStats":    handle(h, caller.getStripedBlockStats),
			"getDatanodeReport":         handle(h, caller.getDataNodeReport),
			"listEncryptionZones":       handle(h, caller.listEncryptionZones),
			"listOpenFiles":             handle(h, caller.listOpenFiles),

			// An empty answer is Hadoop's own, without Kerberos, encryption, slow peers or a standby to wait for.
			"getDelegationToken":    nothing,
			"getDataEncryptionKey":  nothing,
			"getSlowDatanodeReport": nothing,
			"msync":                 nothing,
		},
		AtMostOnce: []string{
			"create", "append", "concat", "delete", "rename", "rename2", "truncate", "updatePipeline",
			"setXAttr", "removeXAttr", "createSnapshot", "deleteSnapshot", "renameSnapshot",
		},
	}}
}

// DataNodeProtocols are those of the DataNode's RPC port.
func (h *HDFS) DataNodeProtocols() []ipc.Protocol {
	return []ipc.Protocol{{
		Name:    "org.apache.hadoop.hdfs.protocol.ClientDatanodeProtocol",
		Methods: map[string]ipc.Method{"getReplicaVisibleLength": handle(h, caller.getReplicaVisibleLength)},
	}}
}

// caller is one call's view of the file system.
type caller struct {
	*HDFS
	user *namespace.User
	call *ipc.Call
}

func (c caller) client(name string) namespace.Client {
	return namespace.Client{Name: name, Machine: c.call.RemoteIP()}
}

func handle[Req, Resp proto.Message](h *HDFS, method func(caller, Req) (Resp, error)) ipc.Method {
	return ipc.Handle(func(_ context.Context, call *ipc.Call, request Req) (Resp, error) {
		return method(caller{h, h.User(call.User), call}, request)
	})
}

func boolean(result bool, err error) (*hdfspb.BoolResponse, error) {
	return &hdfspb.BoolResponse{Result: &result}, err
}
