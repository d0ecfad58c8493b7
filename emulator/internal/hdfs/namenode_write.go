package hdfs

import (
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// Hadoop's CreateFlag.
const (
	flagCreate    = 0x01
	flagOverwrite = 0x02
	flagNewBlock  = 0x20
)

func (c caller) mkdirs(r *hdfspb.MkdirsRequest) (*hdfspb.BoolResponse, error) {
	return boolean(true, c.Namespace.Mkdirs(c.user, r.GetPath(), decodeModes(r.Masked, r.Unmasked), r.GetCreateParent()))
}

func (c caller) delete(r *hdfspb.DeleteRequest) (*hdfspb.BoolResponse, error) {
	return boolean(c.Namespace.Delete(c.user, r.GetPath(), r.GetRecursive()))
}

func (c caller) rename(r *hdfspb.RenameRequest) (*hdfspb.BoolResponse, error) {
	return boolean(c.Namespace.Rename(c.user, r.GetSource(), r.GetDestination()))
}

func (c caller) rename2(r *hdfspb.RenameRequest) (*hdfspb.Empty, error) {
	options := namespace.RenameOptions{Overwrite: r.GetOverwrite(), ToTrash: r.GetMoveToTrash()}
	return nil, c.Namespace.RenameStrictly(c.user, r.GetSource(), r.GetDestination(), options)
}

func (c caller) concat(r *hdfspb.ConcatRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.Concat(c.user, r.GetTarget(), r.Sources)
}

func (c caller) truncate(r *hdfspb.TruncateRequest) (*hdfspb.BoolResponse, error) {
	return boolean(c.Namespace.Truncate(c.user, c.client(r.GetClient()), r.GetPath(), r.GetLength()))
}

func (c caller) create(r *hdfspb.CreateRequest) (*hdfspb.FileStatusResponse, error) {
	if err := checkReplicated(r.GetErasureCodingPolicy()); err != nil {
		return nil, err
	}
	if policy := r.GetStoragePolicy(); policy != "" && policy != "HOT" {
		return nil, exception.UnsupportedOperation.Errorf("bobbin has no storage policy %s: its one DataNode has one disk", policy)
	}
	status, err := c.Namespace.Create(c.user, c.client(r.GetClient()), r.GetPath(), namespace.NewFile{
		Modes: decodeModes(r.Masked, r.Unmasked), Replication: int(int16(r.GetReplication())), BlockSize: r.GetBlockSize(),
		Overwrite: r.GetFlags()&flagOverwrite != 0, MustExist: r.GetFlags()&flagCreate == 0, Parents: r.GetCreateParent(),
	})
	return &hdfspb.FileStatusResponse{Status: c.encodeStatus(&status)}, err
}

func (c caller) append(r *hdfspb.AppendRequest) (*hdfspb.AppendResponse, error) {
	status, last, err := c.Namespace.Append(c.user, c.client(r.GetClient()), r.GetPath(), r.GetFlags()&flagNewBlock != 0)
	return &hdfspb.AppendResponse{Block: c.encodeBlock(last), Status: c.encodeStatus(&status)}, err
}

// openFile is a request about a file that the client is writing.
type openFile interface {
	GetPath() string
	GetFileId() uint64
	GetClient() string
}

func handleOf(r openFile) namespace.Handle {
	return namespace.Handle{Path: r.GetPath(), ID: r.GetFileId(), Client: r.GetClient()}
}

func (c caller) addBlock(r *hdfspb.AddBlockRequest) (*hdfspb.LocatedBlockResponse, error) {
	block, err := c.Namespace.AddBlock(c.user, handleOf(r), decodeBlock(r.Previous), c.placement(len(r.Excluded)))
	return &hdfspb.LocatedBlockResponse{Block: c.encodeBlock(block)}, err
}

func (c caller) abandonBlock(r *hdfspb.AbandonBlockRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.AbandonBlock(c.user, handleOf(r), decodeBlock(r.Block))
}

// getAdditionalDataNode has no other DataNode to offer. The client's policy decides whether to go on without.
func (c caller) getAdditionalDataNode(r *hdfspb.GetAdditionalDataNodeRequest) (*hdfspb.LocatedBlockResponse, error) {
	return &hdfspb.LocatedBlockResponse{Block: c.encodeBlock(decodeBlock(r.Block))}, c.Namespace.Sync(c.user, handleOf(r), 0)
}

func (c caller) updateBlockForPipeline(r *hdfspb.UpdateBlockForPipelineRequest) (*hdfspb.LocatedBlockResponse, error) {
	block := decodeBlock(r.Block)
	generation, err := c.Namespace.NextGeneration(r.GetClient(), block)
	if err != nil {
		return nil, err
	}
	block.Generation = generation
	return &hdfspb.LocatedBlockResponse{Block: c.encodeBlock(block)}, nil
}

func (c caller) updatePipeline(r *hdfspb.UpdatePipelineRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.UpdateBlock(r.GetClient(), decodeBlock(r.OldBlock), decodeBlock(r.NewBlock))
}

func (c caller) fsync(r *hdfspb.FsyncRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.Sync(c.user, handleOf(r), r.GetLastBlockLength())
}

func (c caller) complete(r *hdfspb.CompleteRequest) (*hdfspb.BoolResponse, error) {
	return boolean(c.Namespace.Complete(c.user, handleOf(r), decodeBlock(r.Last)))
}

func (c caller) renewLease(r *hdfspb.RenewLeaseRequest) (*hdfspb.Empty, error) {
	return nil, c.Namespace.RenewLease(r.GetClient())
}

func (c caller) recoverLease(r *hdfspb.RecoverLeaseRequest) (*hdfspb.BoolResponse, error) {
	return boolean(c.Namespace.RecoverLease(c.user, r.GetPath()))
}
