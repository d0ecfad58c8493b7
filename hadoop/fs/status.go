package fs

import (
	"io"
	"time"
)

// Status describes a file or a folder.
type Status struct {
	Path         Path       `json:"path"` // qualified
	IsDir        bool       `json:"isDir"`
	Length       int64      `json:"length"`
	Replication  int        `json:"replication"`
	BlockSize    int64      `json:"blockSize"`
	Permission   Permission `json:"permission"`
	Owner        string     `json:"owner"`
	Group        string     `json:"group"`
	ModTime      time.Time  `json:"modificationTime"` // to the millisecond
	AccessTime   time.Time  `json:"accessTime"`
	HasACL       bool       `json:"hasAcl,omitempty"`
	Encrypted    bool       `json:"encrypted,omitempty"`
	ErasureCoded bool       `json:"erasureCoded,omitempty"`
	Blocks       []Block    `json:"blocks,omitempty"` // only from ListLocated
}

// Block is a part of a file, and where its replicas are.
type Block struct {
	Offset      int64    `json:"offset"`
	Length      int64    `json:"length"`
	Hosts       []string `json:"hosts"`
	Names       []string `json:"names"` // for each host, the address for data transfer
	Racks       []string `json:"racks"` // for each host, such as /default-rack
	CachedHosts []string `json:"cachedHosts,omitempty"`
}

// File is a file that is open for reading. ReadAt does not move the offset and may be called concurrently.
type File interface {
	io.ReadSeekCloser
	io.ReaderAt
}

// CreateOptions says how to create a file. The zero value takes the configuration's defaults and keeps an existing file.
type CreateOptions struct {
	Overwrite   bool
	Permission  Permission // less the umask; 0 means 0666
	IgnoreUmask bool       // take Permission as it is, which saves a call to SetPermission
	Replication int
	BlockSize   int64
	// NoErasureCoding makes a replicated file even in an erasure-coded folder. WebHDFS passes over it.
	NoErasureCoding bool
}
