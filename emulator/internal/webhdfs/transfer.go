package webhdfs

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
)

const invalidPath exception.Class = "org.apache.hadoop.fs.InvalidPathException"

// redirectToFile makes the checks that the NameNode makes when it looks for a DataNode that has the file.
func (c *call) redirectToFile() (object, error) {
	status, err := c.ns.Stat(c.user, c.path, false)
	switch {
	case err != nil:
		return nil, err
	case !namespace.ValidName(c.path):
	case status == nil:
		return nil, exception.FileNotFound.Errorf("File %s not found.", c.path)
	case status.Length == 0:
	case Operation(c.r) == "OPEN" && c.offset >= status.Length:
		return nil, exception.IO.Errorf("Offset=%d out of the range [0, %d); OPEN, path=%s", c.offset, status.Length, c.path)
	default:
		if err := c.ns.CheckAccess(c.user, c.path, namespace.Read); err != nil {
			return nil, err
		}
	}
	return c.redirect()
}

func (c *call) redirect() (object, error) {
	if !namespace.ValidName(c.path) {
		return nil, invalidPath.Errorf("Invalid path name %s", c.path)
	}
	if total, _, _ := c.HDFS.Space(); total == 0 || c.Get("excludedatanodes") != "" {
		return nil, exception.IO.Errorf("Failed to find datanode, suggest to check cluster health. excludeDatanodes=%s", c.Get("excludedatanodes"))
	}
	c.Del("noredirect")
	c.Set("op", Operation(c.r))
	c.Set(nameNodeParameter, c.Env.Address(env.NameNodeRPC).String())
	if Operation(c.r) == "OPEN" {
		c.Set("offset", strconv.FormatInt(c.offset, 10)) // Java's client replaces it when it reads on from elsewhere
	}
	target := url.URL{Scheme: "http", Host: c.Env.Address(env.DataNodeWeb).String(), Path: rootURLPath + c.path, RawQuery: c.Encode()}
	if c.noRedirect {
		return object{"Location": target.String()}, nil
	}
	c.w.Header().Set("Location", target.String())
	c.w.Header().Set("Content-Type", "application/octet-stream")
	c.w.WriteHeader(http.StatusTemporaryRedirect)
	return nil, nil
}

func (c *call) create() (object, error) {
	err := c.HDFS.Upload(c.user, c.path, namespace.NewFile{
		Modes: c.modes(0o644), Replication: int(c.replication), BlockSize: c.blockSize, Parents: c.createParent,
		Overwrite: c.overwrite || c.has("createflag", "OVERWRITE"), MustExist: c.Get("createflag") != "" && !c.has("createflag", "CREATE"),
	}, c.r.Body)
	if err == nil {
		c.w.Header().Set("Location", new(url.URL{Scheme: "hdfs", Host: c.Env.Address(env.NameNodeRPC).String(), Path: c.path}).String())
		c.w.WriteHeader(http.StatusCreated)
	}
	return nil, err
}

func (c *call) append() (object, error) {
	return nil, c.HDFS.UploadMore(c.user, c.path, c.r.Body)
}

func (c *call) open() (object, error) {
	file, err := c.HDFS.Open(c.user, c.path)
	if err != nil {
		return nil, err
	}
	if c.offset > file.Length {
		return nil, exception.Class("java.io.EOFException").Errorf("Cannot seek after EOF")
	}
	length := min(c.length, file.Length-c.offset)
	c.w.Header().Set("Content-Type", "application/octet-stream")
	c.w.Header().Set("Content-Length", strconv.FormatInt(length, 10))
	if file.Copy(c.w, c.offset, c.offset+length) != nil {
		panic(http.ErrAbortHandler) // the status is sent, so only a broken connection can tell the client
	}
	return nil, nil
}

// checksum is worked out by a client, as in Hadoop's DataNode.
func (c *call) checksum() (object, error) {
	settings := c.Env.Site()
	settings.Set("dfs.checksum.combine.mode", "MD5MD5CRC")
	files, err := c.Env.Files(settings, c.user.Name)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	sum, err := files.Checksum(c.r.Context(), fs.Path{Path: c.path})
	// Java sends all of its 32-byte buffer, and says how much of that counts.
	return object{"FileChecksum": object{"algorithm": sum.Algorithm, "bytes": sum.Hex + "00000000", "length": len(sum.Hex) / 2}}, err
}
