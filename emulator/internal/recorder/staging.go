package recorder

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/snappy"

	"github.com/bobbin/bobbin/doctor/inspect"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/namespace"
	"github.com/bobbin/bobbin/hadoop/fs"
)

const maxStaged = 1000

// staging is what a submission had in HDFS when it arrived.
type staging struct {
	statuses []fs.Status
	files    map[string][]byte // of inspect.JobFiles, compressed
	missing  []string
}

// stagingReader reads the namespace itself, so that no fault fires and no call is recorded.
type stagingReader struct {
	staging
	*Recorder
	user *namespace.User
	seen map[string]bool
}

// readStaging takes each resource, and all of any folder that is named after the application and holds one.
func (r *Recorder) readStaging(submission env.Submission) staging {
	s := stagingReader{staging{files: map[string][]byte{}}, r, r.hdfs.User(r.env.User), map[string]bool{}}
	own, _ := fs.ParsePath(r.env.Site().Get("fs.defaultFS"))
	mark, resources := markOf(submission.ID), submission.Master.Resources
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		url := resources[name].URL
		if url.Scheme != "hdfs" && url.Scheme != "" || url.Host != "" && !strings.HasPrefix(own.Authority+":", url.Authority()+":") && !r.isOwnPort(url.Port) {
			s.missing = append(s.missing, fmt.Sprintf("%s: it is not in this cluster's HDFS", url))
			continue
		}
		if before, after, marked := strings.Cut(url.Path, mark); marked && strings.HasPrefix(after, "/") {
			s.visit(path.Dir(before+mark), false)
			s.visit(before+mark, true)
		}
		s.visit(url.Path, false)
	}
	if len(s.seen) > maxStaged {
		s.missing = append(s.missing, fmt.Sprintf("the staged files after the first %d", maxStaged))
	}
	return s.staging
}

func (r *Recorder) isOwnPort(port int) bool { return port == r.env.Address(env.NameNodeRPC).Port }

func (s *stagingReader) visit(name string, descend bool) {
	if s.seen[name] || len(s.seen) > maxStaged {
		return
	}
	s.seen[name] = true
	status, err := s.hdfs.Namespace.Stat(s.user, name, false)
	if err != nil || status == nil {
		s.missing = append(s.missing, name+": it did not exist when the application was submitted")
		return
	}
	s.statuses = append(s.statuses, Status(name, *status))
	if !status.Dir && slices.Contains(inspect.JobFiles(), path.Base(name)) {
		s.keep(name)
	}
	if !status.Dir || !descend {
		return
	}
	if listing, _ := s.hdfs.Namespace.List(s.user, name, "", false); listing != nil {
		for _, entry := range listing.Entries {
			s.visit(path.Join(name, entry.Name), true)
		}
	}
}

func (s *stagingReader) keep(name string) {
	file, err := s.hdfs.Open(s.user, name)
	if err == nil && file.Length > inspect.MaxFile {
		err = fmt.Errorf("it is larger than %d MB", inspect.MaxFile>>20)
	}
	var content bytes.Buffer
	if err == nil {
		content.Grow(int(file.Length))
		err = file.Copy(&content, 0, file.Length)
	}
	if err != nil {
		s.missing = append(s.missing, fmt.Sprintf("the contents of %s: %v", name, err))
		return
	}
	s.files[path.Base(name)] = bytes.Clone(snappy.Encode(nil, content.Bytes()))
}

// Status describes an entry of the namespace as a client would see it.
func Status(name string, s namespace.Status) fs.Status {
	return fs.Status{
		Path: fs.Path{Path: name}, IsDir: s.Dir, Length: s.Length, Replication: s.Replication, BlockSize: s.BlockSize,
		Permission: fs.Permission(s.Mode), Owner: s.Owner, Group: s.Group, ModTime: time.UnixMilli(s.Modified), AccessTime: time.UnixMilli(s.Accessed),
	}
}
