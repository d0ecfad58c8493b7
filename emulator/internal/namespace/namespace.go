// Package namespace is the state of a NameNode: the tree, its permissions, leases, blocks, quotas and snapshots. It has
// no sockets, goroutines or timers; time comes from the clock that it is given, and file data is someone else's.
//
// Hadoop's clients tell failures apart by class and phrase, and which of two faults is reported first is part of that.
// The order of the checks in each call is therefore Hadoop's.
package namespace

import (
	"math"
	"sync"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
)

const (
	alreadyBeingCreated exception.Class = "org.apache.hadoop.hdfs.protocol.AlreadyBeingCreatedException"
	badACL              exception.Class = "org.apache.hadoop.hdfs.protocol.AclException"
	badArgument         exception.Class = "org.apache.hadoop.HadoopIllegalArgumentException"
	badSnapshot         exception.Class = "org.apache.hadoop.hdfs.protocol.SnapshotException"
	inSafeMode          exception.Class = "org.apache.hadoop.hdfs.server.namenode.SafeModeException"
	invalidPath         exception.Class = "org.apache.hadoop.fs.InvalidPathException"
	leaseExpired        exception.Class = "org.apache.hadoop.hdfs.server.namenode.LeaseExpiredException"
	nameQuotaExceeded   exception.Class = "org.apache.hadoop.hdfs.protocol.NSQuotaExceededException"
	nameTooLong         exception.Class = "org.apache.hadoop.hdfs.protocol.FSLimitException$PathComponentTooLongException"
	notDirectory        exception.Class = "org.apache.hadoop.fs.PathIsNotDirectoryException"
	notEmpty            exception.Class = "org.apache.hadoop.fs.PathIsNotEmptyDirectoryException"
	notReplicatedYet    exception.Class = "org.apache.hadoop.hdfs.server.namenode.NotReplicatedYetException"
	readOnlySnapshot    exception.Class = "org.apache.hadoop.hdfs.protocol.SnapshotAccessControlException"
	recoveryInProgress  exception.Class = "org.apache.hadoop.hdfs.protocol.RecoveryInProgressException"
	relativePath        exception.Class = "java.lang.AssertionError"
	spaceQuotaExceeded  exception.Class = "org.apache.hadoop.hdfs.protocol.DSQuotaExceededException"
	tooManyItems        exception.Class = "org.apache.hadoop.hdfs.protocol.FSLimitException$MaxDirectoryItemsExceededException"
	xattrNotFound       exception.Class = "org.apache.hadoop.hdfs.protocol.XAttrNotFoundException"
)

// Where a new NameNode's numbers start.
const (
	rootID          = 16385
	firstBlockID    = 1<<30 + 1
	firstGeneration = 1001
)

// Config holds a NameNode's settings.
type Config struct {
	Now                   func() time.Time
	Replicas              Replicas
	Host                  string // named in safe mode's message
	Superuser, Supergroup string
	Permissions, ACLs     bool
	SoftLease, HardLease  time.Duration
	AccessTimePrecision   time.Duration
	MinBlockSize          int64
	MaxBlocksPerFile      int
	MaxReplication        int
	MaxNameLength         int
	MaxDirectoryItems     int
	MaxXAttrs             int
	MaxXAttrSize          int
	PageSize              int
}

// Replicas is what the namespace needs of the place where file data is kept.
type Replicas interface {
	// Allocate makes room for a new block.
	Allocate(id uint64)
	// Finalized reports whether the block was written to its end, with this length.
	Finalized(id uint64, length int64) bool
	// Recover cuts off the block's writer, and returns how much it had written.
	Recover(id, generation uint64) int64
	// CopyPrefix makes a new block of the start of another.
	CopyPrefix(from, to, generation uint64, length int64) error
	Delete(id uint64)
}

// Namespace is one file system's metadata. It is safe for concurrent use.
type Namespace struct {
	config Config

	mu            sync.Mutex
	now           time.Time // read once for each call
	root          *inode
	inodes        map[uint64]*inode // the live ones; snapshots hold copies
	blocks        map[uint64]*block
	leases        map[string]*lease
	nextExpiry    time.Time // no lease passes its hard limit before this
	snapshottable map[uint64]*inode
	safeMode      bool

	nextInode, nextBlock, nextGeneration uint64
	nextSnapshot                         int
}

// New makes a namespace that holds only the root.
func New(config Config) *Namespace {
	ns := &Namespace{config: config, nextInode: rootID + 1, nextBlock: firstBlockID, nextGeneration: firstGeneration}
	ns.Reset()
	return ns
}

// Reset empties the namespace. Numbers are not used again, so a client from before cannot touch what comes after.
func (ns *Namespace) Reset() {
	ns.mu.Lock()
	defer ns.mu.Unlock()
	for id := range ns.blocks {
		ns.config.Replicas.Delete(id)
	}
	ns.root = &inode{id: rootID, owner: ns.config.Superuser, group: ns.config.Supergroup, mode: 0o755, dir: newDirectory()}
	ns.root.dir.quota.names = math.MaxInt64
	ns.root.dir.snapshots = &snapshots{} // Hadoop's root is always snapshottable, at first with a limit of 0
	ns.inodes = map[uint64]*inode{rootID: ns.root}
	ns.blocks = map[uint64]*block{}
	ns.leases = map[string]*lease{}
	ns.snapshottable = map[uint64]*inode{}
	ns.safeMode = false
}

// begin starts a call, which must end with end. Leases expire here, in place of Hadoop's monitor thread.
func (ns *Namespace) begin() {
	ns.mu.Lock()
	ns.now = ns.config.Now()
	if len(ns.leases) > 0 && !ns.safeMode && ns.now.After(ns.nextExpiry) {
		ns.expireLeases()
	}
}

func (ns *Namespace) end() { ns.mu.Unlock() }

func (ns *Namespace) millis() int64 { return ns.now.UnixMilli() }

// SetSafeMode turns safe mode, in which nothing can be changed, on or off.
func (ns *Namespace) SetSafeMode(on bool) {
	ns.begin()
	defer ns.end()
	ns.safeMode = on
}

// InSafeMode reports whether safe mode is on.
func (ns *Namespace) InSafeMode() bool {
	ns.begin()
	defer ns.end()
	return ns.safeMode
}

// checkWritable refuses, in safe mode, the change that the two strings describe together.
func (ns *Namespace) checkWritable(refusal, subject string) error {
	if !ns.safeMode {
		return nil
	}
	return inSafeMode.Errorf("%s%s. Name node is in safe mode.\nIt was turned on manually. "+
		"Use \"hdfs dfsadmin -safemode leave\" to turn safe mode off. NamenodeHostName:%s", refusal, subject, ns.config.Host)
}

// Totals counts the blocks of the whole file system.
type Totals struct {
	Blocks          int
	UnderReplicated int // blocks of files that ask for more than the one replica there is
}

// Totals counts blocks.
func (ns *Namespace) Totals() Totals {
	ns.begin()
	defer ns.end()
	totals := Totals{Blocks: len(ns.blocks)}
	for _, n := range ns.inodes {
		if n.file != nil && n.file.replication > 1 {
			totals.UnderReplicated += len(n.file.completeExtents())
		}
	}
	return totals
}
