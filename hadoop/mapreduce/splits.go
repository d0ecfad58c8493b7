package mapreduce

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
)

const (
	splitKeys = "mapreduce.input.fileinputformat.split."

	// slop is how much longer than the others a file's last split may be.
	slop = 1.1

	// maxSplits is past what a master takes by default, and stops a mistyped split size before it fills the memory.
	maxSplits = 2_000_000
)

// Splits lists a job's input and cuts it as the job's input format does, longest split first. An input format that
// bobbin does not know is refused by name, with errors.ErrUnsupported.
func Splits(ctx context.Context, files *fs.Client, job *conf.Conf) ([]Split, error) {
	format, err := inputFormatOf(job)
	if err != nil {
		return nil, err
	}
	s := splitter{inputFormat: format, files: files, settings: job.Reader()}
	inputs, err := s.inputs(ctx, job)
	if err != nil {
		return nil, err
	}
	switch {
	case format.byLines:
		err = s.cutByLines(ctx, inputs)
	case format.combined:
		err = s.combine(inputs)
	default:
		err = s.cutBySize(inputs)
	}
	maxHosts := s.settings.Int("mapreduce.job.max.split.locations", 15)
	if err = cmp.Or(s.settings.Err(), err); err != nil {
		return nil, err
	}
	for i, split := range s.splits {
		s.splits[i].Hosts = split.Hosts[:max(0, min(maxHosts, len(split.Hosts)))]
	}
	slices.SortStableFunc(s.splits, func(a, b Split) int { return cmp.Compare(b.Length(), a.Length()) })
	return s.splits, nil
}

type splitter struct {
	inputFormat
	files    *fs.Client
	settings *conf.Reader
	splits   []Split
}

// inputs returns the files to cut.
func (s *splitter) inputs(ctx context.Context, job *conf.Conf) ([]fs.Status, error) {
	patterns, err := InputPaths(job)
	if err != nil {
		return nil, err
	}
	listed, err := listInput(ctx, s.files, patterns, s.settings.Bool("mapreduce.input.fileinputformat.input.dir.recursive", false))
	if err != nil {
		return nil, err
	}
	ignoreFolders := s.settings.Bool("mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs", false)
	var inputs []fs.Status
	for _, entry := range listed {
		switch {
		case !entry.IsDir:
			inputs = append(inputs, entry)
		case s.sequenceFile: // the folder is taken for a MapFile
			data, err := s.files.ListLocated(ctx, entry.Path.Join("data"))
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, data...)
		case s.combined, ignoreFolders && !s.byLines:
		default: // the new API finds out later, in the task that gets the folder
			return nil, exception.IO.Errorf("Not a file: %s", entry.Path)
		}
	}
	return inputs, nil
}

func (s *splitter) add(hosts []string, ranges ...FileRange) error {
	if len(s.splits) == maxSplits {
		return errTooManySplits()
	}
	s.splits = append(s.splits, Split{Class: s.splitClass(), Ranges: ranges, Hosts: hosts})
	return nil
}

func errTooManySplits() error {
	return exception.IllegalArgument.Errorf("the input would be cut into more than %d splits; make them larger", maxSplits)
}

func (s *splitter) cutBySize(inputs []fs.Status) error {
	smallest, goal := s.sizeLimits(inputs)
	for _, file := range inputs {
		size := max(smallest, min(goal, file.BlockSize))
		if !s.splittable(file.Path) {
			size = math.MaxInt64
		}
		if file.Length/size > maxSplits {
			return errTooManySplits()
		}
		rest := FileRange{Path: file.Path.String(), Length: file.Length}
		for float64(rest.Length)/float64(size) > slop {
			part := FileRange{Path: rest.Path, Start: rest.Start, Length: size}
			if err := s.add(s.hostsOf(file.Blocks, part), part); err != nil {
				return err
			}
			rest.Start, rest.Length = rest.Start+size, rest.Length-size
		}
		if err := s.add(s.hostsOf(file.Blocks, rest), rest); err != nil {
			return err
		}
	}
	return nil
}

// sizeLimits differ between the APIs: the old one aims at a number of maps and ignores the maximum size.
func (s *splitter) sizeLimits(inputs []fs.Status) (smallest, goal int64) {
	smallest = max(1, s.settings.Int64(splitKeys+"minsize", 1))
	if s.sequenceFile {
		smallest = max(smallest, syncInterval)
	}
	if s.newAPI {
		return smallest, s.settings.Int64(splitKeys+"maxsize", math.MaxInt64)
	}
	var total int64
	for _, file := range inputs {
		total += file.Length
	}
	return smallest, total / int64(max(1, s.settings.Int("mapreduce.job.maps", 1)))
}

// hostsOf gives the hosts of a range's first block. For a range over several blocks, the old API prefers the racks and
// hosts that hold the most of it.
func (s *splitter) hostsOf(blocks []fs.Block, r FileRange) []string {
	first := sort.Search(len(blocks), func(i int) bool { return r.Start < blocks[i].Offset+blocks[i].Length })
	if first == len(blocks) || r.Length == 0 {
		return nil
	}
	end := r.Start + r.Length
	if s.newAPI || end <= blocks[first].Offset+blocks[first].Length {
		return blocks[first].Hosts
	}
	var hosts []string
	var replicas int
	onHost, onRack, rackOf := map[string]int64{}, map[string]int64{}, map[string]string{}
	for _, block := range blocks[first:] {
		if block.Offset >= end {
			break
		}
		share := min(end, block.Offset+block.Length) - max(r.Start, block.Offset)
		for i, host := range block.Hosts {
			if onHost[host] == 0 {
				hosts = append(hosts, host)
			}
			onHost[host] += share
			if rackOf[host] = block.Racks[i]; !slices.Contains(block.Racks[:i], block.Racks[i]) {
				onRack[block.Racks[i]] += share
			}
		}
		replicas = len(block.Hosts)
	}
	slices.SortStableFunc(hosts, func(a, b string) int {
		return cmp.Or(cmp.Compare(onRack[rackOf[b]], onRack[rackOf[a]]), cmp.Compare(rackOf[a], rackOf[b]), cmp.Compare(onHost[b], onHost[a]))
	})
	return hosts[:min(replicas, len(hosts))]
}
