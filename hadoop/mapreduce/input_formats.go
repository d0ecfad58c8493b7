package mapreduce

import (
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/codec"
	"github.com/bobbin/bobbin/internal/exception"
)

// syncInterval is SequenceFile.SYNC_INTERVAL, below which no split of such a file goes.
const syncInterval = 5 * 1024 * 20

// inputFormat is how one of Hadoop's InputFormat classes cuts its input.
type inputFormat struct {
	newAPI       bool
	byLines      bool // NLineInputFormat
	combined     bool // CombineFileInputFormat
	sequenceFile bool
	ignoreCodec  bool // it cuts a file whatever its extension
}

func inputFormatOf(job *conf.Conf) (inputFormat, error) {
	r := job.Reader()
	newAPI := r.Bool("mapred.mapper.new-api", false)
	class := r.Trimmed("mapred.input.format.class", oldPackage+"TextInputFormat")
	name := strings.TrimPrefix(strings.TrimPrefix(class, oldPackage), streamingPackage)
	if newAPI {
		class = r.Trimmed("mapreduce.job.inputformat.class", newInputPackage+"TextInputFormat")
		if name = strings.TrimPrefix(class, newInputPackage); strings.HasPrefix(name, "Combine") || name == "NLineInputFormat" {
			name = "lib." + name
		}
	}
	format, known := knownInputFormat(name)
	if !known || !strings.HasPrefix(class, "org.apache.hadoop.") {
		return format, exception.UnsupportedOperation.Errorf(
			"bobbin cannot compute the splits of the input format %s, since that takes running its Java code", class)
	}
	if filter := r.Trimmed("mapreduce.input.pathFilter.class", ""); filter != "" {
		return format, exception.UnsupportedOperation.Errorf("bobbin cannot run the input path filter %s", filter)
	}
	format.newAPI = newAPI
	return format, r.Err()
}

// knownInputFormat takes the name of a class of the old API, without the package that they share.
func knownInputFormat(name string) (inputFormat, bool) {
	switch name {
	case "TextInputFormat", "KeyValueTextInputFormat", "FixedLengthInputFormat", "StreamInputFormat":
		return inputFormat{}, true
	case "AutoInputFormat":
		return inputFormat{ignoreCodec: true}, true
	case "SequenceFileInputFormat", "SequenceFileAsTextInputFormat", "SequenceFileAsBinaryInputFormat", "SequenceFileInputFilter":
		return inputFormat{sequenceFile: true, ignoreCodec: true}, true
	case "lib.NLineInputFormat":
		return inputFormat{byLines: true}, true
	case "lib.CombineTextInputFormat", "lib.CombineSequenceFileInputFormat":
		return inputFormat{combined: true}, true
	}
	return inputFormat{}, false
}

func (f inputFormat) splittable(file fs.Path) bool {
	compression, compressed := codec.ByExtension(file.Name())
	return f.ignoreCodec || !compressed || compression.Splittable
}

func (f inputFormat) splitClass() string {
	switch {
	case f.combined && f.newAPI:
		return newCombinedSplit
	case f.combined:
		return oldCombinedSplit
	case f.newAPI:
		return newFileSplit
	default:
		return oldFileSplit
	}
}
