// Package hdfs is the emulator's NameNode and its one DataNode: Hadoop's protocols over a namespace and a block store.
package hdfs

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/blockstore"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/fault"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

const (
	// memoryKey is how much file data is kept in memory.
	memoryKey     = "bobbin.hdfs.memory"
	defaultMemory = 512 << 20

	// capacity is what the DataNode reports. Its real limit is the disk of the temporary folder.
	capacity = 1 << 40
)

// HDFS is one file system. It has no goroutine of its own, and needs no closing.
type HDFS struct {
	Namespace *namespace.Namespace
	Defaults  Defaults
	Pool      string // the name of the block pool

	env   *env.Env
	store *blockstore.Store
	users *users

	timeouts  timeouts
	transfers sync.Pool // of *transfer, for their buffers: small files take a connection each
	uploads   sync.Pool // of *bufio.Reader
}

// Defaults are the server's settings for new files.
type Defaults struct {
	BlockSize              int64
	Replication            int
	Checksum               blockstore.Checksum
	PacketSize, BufferSize int
	TrashMinutes           int64

	minReplication, maxPacket int
}

// New makes an empty file system.
func New(e *env.Env) (*HDFS, error) {
	settings := e.Conf.Reader()
	h := &HDFS{
		Defaults: readDefaults(settings),
		env:      e,
		store:    blockstore.New(settings.Bytes(memoryKey, defaultMemory), func() (string, error) { return e.Scratch.Dir("blocks") }),
		users:    newUsers(settings),
		timeouts: readTimeouts(settings),
		Pool:     fmt.Sprintf("BP-1-127.0.0.1-%d", e.Started.UnixMilli()),
	}
	h.Namespace = namespace.New(namespace.Config{
		Now:                 e.Clock.Now,
		Replicas:            h.store,
		Host:                e.Address(env.NameNodeRPC).Host,
		Superuser:           e.User,
		Supergroup:          settings.String("dfs.permissions.superusergroup", "supergroup"),
		Permissions:         settings.Bool("dfs.permissions.enabled", true),
		ACLs:                settings.Bool("dfs.namenode.acls.enabled", true),
		SoftLease:           time.Minute,
		HardLease:           settings.DurationIn("dfs.namenode.lease-hard-limit-sec", time.Second, 20*time.Minute),
		AccessTimePrecision: settings.Duration("dfs.namenode.accesstime.precision", time.Hour),
		MinBlockSize:        settings.Bytes("dfs.namenode.fs-limits.min-block-size", 1<<20),
		MaxBlocksPerFile:    settings.Int("dfs.namenode.fs-limits.max-blocks-per-file", 10000),
		MaxReplication:      settings.Int("dfs.replication.max", 512),
		MaxNameLength:       settings.Int("dfs.namenode.fs-limits.max-component-length", 255),
		MaxDirectoryItems:   settings.Int("dfs.namenode.fs-limits.max-directory-items", 1<<20),
		MaxXAttrs:           settings.Int("dfs.namenode.fs-limits.max-xattrs-per-inode", 32),
		MaxXAttrSize:        settings.Int("dfs.namenode.fs-limits.max-xattr-size", 16384),
		PageSize:            positive(settings, "dfs.ls.limit", 1000),
	})
	return h, settings.Err()
}

func readDefaults(settings *conf.Reader) Defaults {
	const typeKey = "dfs.checksum.type"
	kind, known := map[string]hdfspb.ChecksumType{
		"NULL": hdfspb.ChecksumType_NO_CHECKSUM, "CRC32": hdfspb.ChecksumType_CRC32, "CRC32C": hdfspb.ChecksumType_CRC32C,
	}[settings.Trimmed(typeKey, "CRC32C")]
	if !known {
		settings.Reject(typeKey, errors.New("expected CRC32C, CRC32 or NULL"))
	}
	return Defaults{
		BlockSize:      settings.Bytes("dfs.blocksize", 128<<20),
		Replication:    settings.Int("dfs.replication", 3),
		Checksum:       blockstore.Checksum{Type: int32(kind), ChunkSize: positive(settings, "dfs.bytes-per-checksum", 512)},
		PacketSize:     settings.Int("dfs.client-write-packet-size", 64<<10),
		BufferSize:     settings.Int("io.file.buffer.size", 4096),
		TrashMinutes:   int64(settings.Float("fs.trash.interval", 0)),
		minReplication: settings.Int("dfs.namenode.replication.min", 1),
		maxPacket:      positive(settings, "dfs.data.transfer.max.packet.size", 16<<20),
	}
}

func positive(settings *conf.Reader, key string, fallback int) int {
	value := settings.Int(key, fallback)
	if value <= 0 {
		settings.Reject(key, errors.New("expected a number above 0"))
	}
	return value
}

// Reset empties the file system.
func (h *HDFS) Reset() { h.Namespace.Reset() }

// User is a user with the groups that the NameNode knows it to have.
func (h *HDFS) User(name string) *namespace.User { return h.users.find(name) }

// placement decides whether the DataNode can take a new block, for a client that has given up on some DataNodes.
func (h *HDFS) placement(excluded int) func(path string, size int64) error {
	return func(path string, size int64) error {
		running, usable := 1, 0
		switch {
		case h.env.Faults.Strikes(fault.NoDataNode, ""):
			running = 0
		case excluded > 0 || size > capacity-h.store.Used() || h.env.Faults.Strikes(fault.DiskFull, ""):
			excluded = 1
		case h.Defaults.minReplication > 1:
			usable, excluded = 1, 1
		default:
			return nil
		}
		return exception.IO.Errorf("File %s could only be written to %d of the %d minReplication nodes. "+
			"There are %d datanode(s) running and %d node(s) are excluded in this operation.", path, usable, h.Defaults.minReplication, running, excluded)
	}
}
