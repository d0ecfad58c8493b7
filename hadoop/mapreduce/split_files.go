package mapreduce

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/writable"
)

// The names of the files in a job's staging folder.
const (
	SplitFile     = "job.split"
	SplitMetaFile = "job.splitmetainfo"
	ConfFile      = "job.xml"
	JarFile       = "job.jar"
)

const (
	splitHeader  = "SPL"
	metaHeader   = "META-SPL"
	splitVersion = 1
	maxSplitFile = 1 << 30
)

// StagingDir is the folder under which a user's jobs are staged, each in a folder named after its id. The master
// computes the same place, and looks nowhere else.
func StagingDir(job *conf.Conf, user string) (fs.Path, error) {
	base, err := fs.ParsePath(job.Get("yarn.app.mapreduce.am.staging-dir"))
	if err != nil {
		return fs.Path{}, fmt.Errorf("yarn.app.mapreduce.am.staging-dir: %w", err)
	}
	return base.Join(user, ".staging"), nil
}

// EncodeSplits returns the contents of job.split and job.splitmetainfo.
func EncodeSplits(splits []Split) (data, meta []byte) {
	data = binary.BigEndian.AppendUint32([]byte(splitHeader), splitVersion)
	meta = writable.AppendVLong([]byte(metaHeader), splitVersion)
	meta = writable.AppendVLong(meta, int64(len(splits)))
	for _, split := range splits {
		meta = writable.AppendVLong(meta, int64(len(split.Hosts)))
		for _, host := range split.Hosts {
			meta = writable.AppendString(meta, host)
		}
		meta = writable.AppendVLong(meta, int64(len(data)))
		meta = writable.AppendVLong(meta, split.Length())
		data = split.appendTo(data)
	}
	return data, meta
}

func (s Split) appendTo(dst []byte) []byte {
	if s.Class == "" {
		s.Class = oldFileSplit
	}
	dst = writable.AppendString(dst, s.Class)
	if !s.Combined() {
		r := s.Ranges[0]
		return appendLong(appendLong(writable.AppendString(dst, r.Path), r.Start), r.Length)
	}
	count := uint32(len(s.Ranges))
	dst = binary.BigEndian.AppendUint32(appendLong(dst, s.Length()), count)
	for _, r := range s.Ranges {
		dst = appendLong(dst, r.Length)
	}
	dst = binary.BigEndian.AppendUint32(dst, count)
	for _, r := range s.Ranges {
		dst = writable.AppendString(dst, r.Path)
	}
	dst = binary.BigEndian.AppendUint32(dst, count)
	for _, r := range s.Ranges {
		dst = appendLong(dst, r.Start)
	}
	return dst
}

func appendLong(dst []byte, n int64) []byte { return binary.BigEndian.AppendUint64(dst, uint64(n)) }

// ReadSplits reads the splits of the job that is staged in dir, as its master does.
func ReadSplits(ctx context.Context, files *fs.Client, job *conf.Conf, dir fs.Path) ([]Split, error) {
	settings := job.Reader()
	limit := settings.Int64("mapreduce.job.split.metainfo.maxsize", 0)
	if err := settings.Err(); err != nil {
		return nil, err
	}
	status, err := files.Stat(ctx, dir.Join(SplitMetaFile))
	if err != nil {
		return nil, err
	}
	if limit > 0 && status.Length > limit {
		return nil, exception.IO.Errorf("Split metadata size exceeded %d. Aborting job %s", limit, dir.Name())
	}
	if splits, _ := files.Stat(ctx, dir.Join(SplitFile)); max(status.Length, splits.Length) > maxSplitFile { // a failure comes again below
		return nil, fmt.Errorf("a split file in %s is larger than the limit of 1 GB", dir)
	}
	meta, err := files.ReadFile(ctx, status.Path)
	if err != nil {
		return nil, err
	}
	data, err := files.ReadFile(ctx, dir.Join(SplitFile))
	if err != nil {
		return nil, err
	}
	return ParseSplits(data, meta)
}

// ParseSplits reads the contents of job.split and job.splitmetainfo. For a split of a class that bobbin does not know,
// the error names the class and is errors.ErrUnsupported.
func ParseSplits(data, meta []byte) ([]Split, error) {
	index := writable.NewDecoder(meta)
	if string(index.Next(len(metaHeader))) != metaHeader {
		return nil, exception.IO.Errorf("Invalid header on split file")
	}
	if version := index.VInt(); version != splitVersion {
		return nil, exception.IO.Errorf("Unsupported split version %d", version)
	}
	var splits []Split
	unread := len(data) // splits that overlap could make the result far larger than the files
	for range index.Count() {
		var hosts []string
		for range index.Count() {
			hosts = append(hosts, index.Text())
		}
		offset, _ := index.VLong(), index.VLong()
		if index.Err() != nil {
			break
		}
		split, size, err := parseSplitAt(data, offset)
		if unread -= size; err == nil && unread < 0 {
			err = errors.New("it overlaps another")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: split %d: %w", SplitFile, len(splits), err)
		}
		split.Hosts = hosts
		splits = append(splits, split)
	}
	if err := index.Err(); err != nil {
		return nil, fmt.Errorf("%s: %w", SplitMetaFile, err)
	}
	return splits, nil
}

func parseSplitAt(data []byte, offset int64) (split Split, size int, err error) {
	if offset < 0 || offset > int64(len(data)) {
		return Split{}, 0, fmt.Errorf("offset %d is outside the file", offset)
	}
	d := writable.NewDecoder(data[offset:])
	switch split.Class = d.Text(); split.Class {
	case oldFileSplit, newFileSplit:
		split.Ranges = []FileRange{{Path: d.Text(), Start: d.Int64(), Length: d.Int64()}}
	case oldCombinedSplit, newCombinedSplit:
		split.Ranges = parseCombinedRanges(d)
	default:
		d.Fail(exception.UnsupportedOperation.Errorf("bobbin cannot read a split of class %s", split.Class))
	}
	for _, r := range split.Ranges {
		if r.Start < 0 || r.Start+r.Length < r.Start {
			d.Fail(fmt.Errorf("no file has the range %d+%d", r.Start, r.Length))
		}
	}
	return split, len(data[offset:]) - d.Len(), d.Err()
}

func parseCombinedRanges(d *writable.Decoder) []FileRange {
	d.Int64() // the total length
	count := int(d.Int32())
	if count < 0 || count > d.Len()/16 {
		d.Fail(fmt.Errorf("it cannot hold %d files", count))
		return nil
	}
	sameCount := func() {
		if int(d.Int32()) != count {
			d.Fail(errors.New("its lists differ in length"))
		}
	}
	ranges := make([]FileRange, count)
	for i := range ranges {
		ranges[i].Length = d.Int64()
	}
	sameCount()
	for i := range ranges {
		ranges[i].Path = d.Text()
	}
	sameCount()
	for i := range ranges {
		ranges[i].Start = d.Int64()
	}
	return ranges
}
