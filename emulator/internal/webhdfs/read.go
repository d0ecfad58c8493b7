package webhdfs

import (
	"fmt"
	"strings"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/hdfs"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/internal/exception"
)

type fileStatus struct {
	AccessTime       int64  `json:"accessTime"`
	ACLBit           bool   `json:"aclBit,omitempty"`
	BlockSize        int64  `json:"blockSize"`
	Children         int    `json:"childrenNum"`
	FileID           uint64 `json:"fileId"`
	Group            string `json:"group"`
	Length           int64  `json:"length"`
	ModificationTime int64  `json:"modificationTime"`
	Owner            string `json:"owner"`
	Name             string `json:"pathSuffix"`
	Permission       string `json:"permission"`
	Replication      int    `json:"replication"`
	SnapshotEnabled  bool   `json:"snapshotEnabled,omitempty"`
	StoragePolicy    int    `json:"storagePolicy"`
	Type             string `json:"type"`
}

func encodeStatus(s namespace.Status) fileStatus {
	kind := "FILE"
	if s.Dir {
		kind = "DIRECTORY"
	}
	return fileStatus{
		AccessTime: s.Accessed, ACLBit: s.HasACL, BlockSize: s.BlockSize, Children: s.Children, FileID: s.ID, Group: s.Group,
		Length: s.Length, ModificationTime: s.Modified, Owner: s.Owner, Name: s.Name, Permission: octal(s.Mode),
		Replication: s.Replication, SnapshotEnabled: s.Snapshottable, Type: kind,
	}
}

func octal(mode namespace.Mode) string { return fmt.Sprintf("%o", uint16(mode)) }

func (c *call) fileStatus() (object, error) {
	status, err := c.ns.Stat(c.user, c.path, false)
	if err != nil {
		return nil, err
	}
	if status == nil {
		return nil, exception.FileNotFound.Errorf("File does not exist: %s", c.path)
	}
	return object{"FileStatus": encodeStatus(*status)}, nil
}

// list adds the page after a name to entries, and says how many more there are.
func (c *call) list(entries []fileStatus, after string) ([]fileStatus, int, error) {
	page, err := c.ns.List(c.user, c.path, after, false)
	if err != nil {
		return nil, 0, err
	}
	if page == nil {
		return nil, 0, exception.FileNotFound.Errorf("File %s does not exist.", c.path)
	}
	for _, entry := range page.Entries {
		entries = append(entries, encodeStatus(entry))
	}
	return entries, page.Remaining, nil
}

func (c *call) listPage() (object, error) {
	entries, remaining, err := c.list([]fileStatus{}, c.Get("startafter"))
	return object{"DirectoryListing": object{"partialListing": statuses(entries), "remainingEntries": remaining}}, err
}

func (c *call) listAll() (object, error) {
	entries, remaining, err := c.list([]fileStatus{}, "")
	for remaining > 0 {
		entries, remaining, err = c.list(entries, entries[len(entries)-1].Name)
	}
	return statuses(entries), err
}

func statuses(entries []fileStatus) object {
	return object{"FileStatuses": object{"FileStatus": entries}}
}

func (c *call) contentSummary() (object, error) {
	s, err := c.ns.Summarize(c.user, c.path)
	return object{"ContentSummary": object{
		"length": s.Length, "fileCount": s.Files, "directoryCount": s.Directories, "ecPolicy": hdfs.ErasureCodingPolicy(s),
		"quota": s.NameQuota, "spaceConsumed": s.Space, "spaceQuota": s.SpaceQuota, "typeQuota": object{},
		"snapshotLength": s.Retained.Length, "snapshotFileCount": s.Retained.Files,
		"snapshotDirectoryCount": s.Retained.Directories, "snapshotSpaceConsumed": s.Retained.Space,
	}}, err
}

func (c *call) quotaUsage() (object, error) {
	s, err := c.ns.Summarize(c.user, c.path)
	return object{"QuotaUsage": object{
		"fileAndDirectoryCount": s.Files + s.Directories, "quota": s.NameQuota, "spaceConsumed": s.Space, "spaceQuota": s.SpaceQuota, "typeQuota": object{},
	}}, err
}

func (c *call) blockLocations() (object, error) {
	located, err := c.ns.Locate(c.user, c.path, c.offset, c.length)
	if err != nil {
		return nil, err
	}
	node, blocks := c.Env.Address(env.DataTransfer), []object{}
	for _, b := range located.Blocks {
		blocks = append(blocks, object{
			"offset": b.Offset, "length": b.Length, "corrupt": false, "storageTypes": []string{"DISK"}, "cachedHosts": []string{},
			"hosts": []string{node.Host}, "names": []string{node.String()}, "topologyPaths": []string{hdfs.Rack + "/" + node.String()},
		})
	}
	return object{"BlockLocations": object{"BlockLocation": blocks}}, nil
}

// locatedBlocks is what clients before Hadoop 3.4 ask for in place of blockLocations.
func (c *call) locatedBlocks() (object, error) {
	located, err := c.ns.Locate(c.user, c.path, c.offset, c.length)
	if err != nil {
		return nil, err
	}
	blocks := []object{}
	for _, b := range located.Blocks {
		blocks = append(blocks, c.locatedBlock(&b))
	}
	return object{"LocatedBlocks": object{
		"fileLength": located.Length, "isUnderConstruction": located.Open, "locatedBlocks": blocks,
		"lastLocatedBlock": c.locatedBlock(located.Last), "isLastBlockComplete": located.Last != nil && !located.LastOpen,
	}}, nil
}

func (c *call) locatedBlock(b *namespace.Block) object {
	if b == nil {
		return nil
	}
	node := c.Env.Address(env.DataTransfer)
	return object{
		"block":       object{"blockPoolId": c.HDFS.Pool, "blockId": b.ID, "generationStamp": b.Generation, "numBytes": b.Length},
		"blockToken":  object{"urlString": "AAAAAA"}, // an empty token
		"startOffset": b.Offset, "isCorrupt": false, "storageTypes": []string{"DISK"}, "cachedLocations": []object{},
		"locations": []object{{
			"name": node.String(), "ipAddr": node.Host, "hostName": node.Host, "xferPort": node.Port, "storageID": hdfs.DataNodeUUID,
			"infoPort": c.Env.Address(env.DataNodeWeb).Port, "ipcPort": c.Env.Address(env.DataNodeRPC).Port,
			"networkLocation": hdfs.Rack, "adminState": "NORMAL",
		}},
	}
}

func (c *call) checkAccess() (object, error) {
	access, valid := parseAccess(c.Get("fsaction"))
	if !valid {
		return nil, badParameter("fsaction", `Invalid value: "%s" does not belong to the domain [r-][w-][x-]`, c.Get("fsaction"))
	}
	return nil, c.ns.CheckAccess(c.user, c.path, access)
}

func (c *call) home() string {
	return strings.TrimSuffix(c.Env.Conf.Reader().Trimmed("dfs.user.home.dir.prefix", "/user"), "/") + "/" + c.user.Name
}

func (c *call) serverDefaults() (object, error) {
	d := c.HDFS.Defaults
	return object{"FsServerDefaults": object{
		"blockSize": d.BlockSize, "replication": d.Replication, "checksumType": d.Checksum.Type, "bytesPerChecksum": d.Checksum.ChunkSize,
		"writePacketSize": d.PacketSize, "fileBufferSize": d.BufferSize, "trashInterval": d.TrashMinutes,
		"encryptDataTransfer": false, "keyProviderUri": "", "defaultStoragePolicyId": hdfs.HotStoragePolicy,
	}}, nil
}

func (c *call) space() (object, error) {
	total, used, free := c.HDFS.Space()
	return object{"FsStatus": object{"capacity": total, "used": used, "remaining": free}}, nil
}
