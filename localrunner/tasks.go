package localrunner

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/localrunner/internal/input"
	"github.com/bobbin/bobbin/localrunner/internal/sorter"
)

// segmentOverhead is the end mark and the checksum that Hadoop adds to each partition of a map's output.
const segmentOverhead = 6

func (a *attempt) count(name string, amount int64) {
	a.report.counters.Add(mapreduce.TaskCounters, name, amount)
}

func (a *attempt) countFileBytes(group, name string, path fs.Path, amount int64) {
	a.report.counters.Add(group, name, amount)
	a.report.counters.Add(mapreduce.FileSystemCounters, strings.ToUpper(a.FS.Qualify(path).Scheme)+"_"+name, amount)
}

func (a *attempt) runMap() error {
	split := a.splits[a.id.Task.Number]
	var first fs.Path
	if len(split.Ranges) > 0 {
		part := split.Ranges[0]
		first, _ = fs.ParsePath(part.Path) // Open reports a bad one
		a.set("mapreduce.map.input.file", part.Path)
		a.set("mapreduce.map.input.start", strconv.FormatInt(part.Start, 10))
		a.set("mapreduce.map.input.length", strconv.FormatInt(part.Length, 10))
	}
	buffer, release := a.buffers.Get()
	defer release()
	var read int64
	in, err := a.input.Open(a.ctx, a.FS, split, buffer, a.meter(split.Length(), &read))
	if err != nil {
		return err
	}
	defer in.Close()
	if a.reduces == 0 {
		err = a.writePart("MAP_OUTPUT_RECORDS", a.mapper.output(in.Types), func(out record.Sink) error { return a.mapAll(in, out) })
		a.count("SPILLED_RECORDS", 0)
	} else {
		err = a.mapAndSort(in)
	}
	described, _ := mapreduce.EncodeSplits([]mapreduce.Split{split})
	header, _ := mapreduce.EncodeSplits(nil)
	a.count("SPLIT_RAW_BYTES", int64(len(described)-len(header)))
	a.count("MAP_INPUT_RECORDS", in.Records)
	a.count("FAILED_SHUFFLE", 0)
	a.count("MERGED_MAP_OUTPUTS", 0)
	a.countFileBytes(mapreduce.InputCounters, "BYTES_READ", first, read)
	return err
}

// mapAll puts a fault in the input before the mapper's, which may follow from it.
func (a *attempt) mapAll(in *input.Reader, out record.Sink) error {
	err := a.mapper.run(a, in.Types, in, out)
	return cmp.Or(in.Err(), err)
}

// shuffleMismatch is the complaint, if any, about records of these types on their way to the reducers.
func (a *attempt) shuffleMismatch(types record.Types, format string) error {
	return types.Expect(format, a.sort.Types.Key.Class(), a.sort.Types.Value.Class())
}

func (a *attempt) mapAndSort(in *input.Reader) error {
	var combine sorter.Combiner
	if a.combiner != nil {
		mismatch := a.shuffleMismatch(a.combiner.output(a.sort.Types), "wrong %s class: class %s is not class %s")
		combine = func(in record.Groups, out record.Sink) error {
			return a.combiner.run(a, a.sort.Types, in, unless(mismatch, out))
		}
	}
	a.sorter.Begin(a.ctx, combine)
	mismatch := a.shuffleMismatch(a.mapper.output(in.Types), "Type mismatch in %[1]s from map: expected %[3]s, received %[2]s")
	if err := a.mapAll(in, unless(mismatch, a.sorter.Add)); err != nil {
		return err
	}
	sorted, err := a.sorter.Finish()
	if err != nil {
		return err
	}
	a.sorted = &sorted
	records, bytes, _ := sum(sorted.Segments)
	a.count("MAP_OUTPUT_RECORDS", sorted.Records)
	a.count("MAP_OUTPUT_BYTES", sorted.Bytes)
	a.count("MAP_OUTPUT_MATERIALIZED_BYTES", bytes+segmentOverhead*int64(a.reduces))
	a.count("SPILLED_RECORDS", records)
	a.count("COMBINE_INPUT_RECORDS", sorted.Combined)
	a.count("COMBINE_OUTPUT_RECORDS", sorted.Emitted)
	return nil
}

func sum(segments []sorter.Segment) (records, bytes, size int64) {
	for _, segment := range segments {
		records, bytes, size = records+segment.Records, bytes+segment.Bytes, size+segment.Size
	}
	return records, bytes, size
}

func (a *attempt) runReduce() error {
	segments := a.shuffled[a.id.Task.Number]
	records, bytes, size := sum(segments)
	a.count("REDUCE_SHUFFLE_BYTES", bytes+segmentOverhead*a.shuffledMap)
	a.count("SPILLED_RECORDS", records)
	a.count("SHUFFLED_MAPS", a.shuffledMap)
	a.count("MERGED_MAP_OUTPUTS", a.shuffledMap)
	for _, name := range []string{"BAD_ID", "CONNECTION", "IO_ERROR", "WRONG_LENGTH", "WRONG_MAP", "WRONG_REDUCE"} {
		a.report.counters.Add("Shuffle Errors", name, 0)
	}
	return a.writePart("REDUCE_OUTPUT_RECORDS", a.reducer.output(a.sort.Types), func(out record.Sink) error {
		if records == 0 { // PipeReducer listens to its command only from the first record on
			out = func(_, _ []byte) error { return nil }
			defer func() { a.report.reported = nil }()
		}
		return a.sorter.Merge(a.ctx, segments, a.meter(size, new(int64)), func(in record.Source) error {
			groups := record.NewGrouper(in)
			err := a.reducer.run(a, a.sort.Types, groups, out)
			a.count("REDUCE_INPUT_GROUPS", groups.Keys)
			a.count("REDUCE_INPUT_RECORDS", groups.Values)
			return err
		})
	})
}

// writePart stores what produce emits, and counts the records under the given name.
func (a *attempt) writePart(counter string, types record.Types, produce func(record.Sink) error) error {
	var dir fs.Path
	if a.folder != nil {
		dir = a.folder.AttemptDir(a.id)
	}
	buffer, release := a.buffers.Get()
	defer release()
	part, err := a.output.Create(a.ctx, a.FS, dir, a.id.Task.Number, types, buffer)
	if err != nil {
		return err
	}
	err = cmp.Or(produce(part.Put), part.Close())
	a.hasPart = part.Exists()
	a.count(counter, part.Records)
	a.countFileBytes(mapreduce.OutputCounters, "BYTES_WRITTEN", dir, part.Bytes)
	return err
}
