//go:build hadoop

package engine

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/seqfile"
)

const (
	mapred    = "org.apache.hadoop.mapred."
	lib       = mapred + "lib."
	streaming = "org.apache.hadoop.streaming."
)

// randomJob has an output that does not depend on the order of records with equal keys, which Hadoop leaves open.
type randomJob struct {
	mapreduce.Job
	*rand.Rand
	t    *testing.T
	code mapreduce.Streaming
	dir  string

	splitsPerFile, blockSize int
}

func newRandomJob(t *testing.T, random *rand.Rand, dir string) *randomJob {
	j := &randomJob{Rand: random, t: t, dir: dir}
	j.Job = mapreduce.Job{Input: []string{filepath.Join(dir, "in")}, Output: filepath.Join(dir, "bobbin"), Settings: map[string]string{}}
	j.set("mapreduce.task.io.sort.mb", 8) // Hadoop clears its buffer for every map
	j.set("mapreduce.job.maps", 1)        // as LocalClientProtocolProvider does
	j.splitsPerFile = 1 + j.IntN(3)
	j.set("mapreduce.job.reduces", 1+j.IntN(4))
	j.code.LazyOutput = j.oneIn(6)
	pick(j, j.lineEndings, j.lineEndings, j.sortedBytes, j.keyFields, j.keyFields, j.keyFields, j.wordCount, j.aggregates,
		j.fieldSelection, j.libraryClasses, j.sequenceFiles, j.sequenceFiles, j.framings, j.handfulOfTies, j.markedRecords)()
	if j.oneIn(3) {
		j.set("mapreduce.output.fileoutputformat.compress", true)
		j.set("mapreduce.output.fileoutputformat.compress.codec", pick(j, codecs()...).Class)
		j.set("mapreduce.output.fileoutputformat.compress.type", pick(j, "NONE", "RECORD", "BLOCK"))
	}
	return j
}

func pick[T any](j *randomJob, choices ...T) T { return choices[j.IntN(len(choices))] }

func (j *randomJob) oneIn(n int) bool          { return j.IntN(n) == 0 }
func (j *randomJob) set(key string, value any) { j.Settings[key] = fmt.Sprint(value) }

// text joins up to most of the pieces.
func (j *randomJob) text(most int, pieces ...string) string {
	var text strings.Builder
	for range j.IntN(most + 1) {
		text.WriteString(pick(j, pieces...))
	}
	return text.String()
}

// word may be empty, or invalid UTF-8.
func (j *randomJob) word() string {
	return j.text(4, "a", "b", "c", "Z", "0", "a-longer-piece", "é", "\uff5e", "🧵", "\xff", "\xe6\x97", "\xed\xa0\x80", "\x00")
}

func (j *randomJob) number() string {
	whole := pick(j, strconv.Itoa(j.IntN(12)), strconv.Itoa(j.IntN(100000)), "1"+j.text(25, "0", "7"))
	return pick(j, "", "-") + whole + pick(j, "", "", ".5", ".25", ".50", ".001")
}

// lineEndings shows, with no sort, which split reads which line at which offset.
func (j *randomJob) lineEndings() {
	j.set("mapreduce.job.reduces", 0)
	endings := []string{"\n", "\n", "\r", "\r\n"}
	switch j.IntN(6) {
	case 0:
		j.InputFormat = lib + "NLineInputFormat"
		j.set("mapreduce.input.lineinputformat.linespermap", 15+j.IntN(30))
	case 1:
		j.InputFormat = "KeyValueTextInputFormat"
		j.set("mapreduce.input.keyvaluelinerecordreader.key.value.separator", "b")
	case 2, 3:
		endings = append(endings, "<|>", "<|>", "<|>", "<|", "<")
		j.set("textinputformat.record.delimiter", pick(j, "<|>", "<|", "<"))
	}
	if j.oneIn(5) {
		j.set("mapreduce.input.linerecordreader.line.maxlength", 5+j.IntN(20))
		j.blockSize = 1 << 20 // where a split ends in a line that is too long, Hadoop takes the rest for a record
	}
	j.code.Mapper = pick(j, "", "", "cat")
	line := func() string {
		return pick(j, "", "", "", "\ufeff") + j.word() + pick(j, endings...) + pick(j, "", j.word())
	}
	if j.InputFormat == "" && j.oneIn(4) {
		j.writeBzip2Blocks(line)
	} else {
		j.writeText(40, line)
	}
}

func (j *randomJob) sortedBytes() {
	j.code.Mapper, j.code.Reducer = "cat", pick(j, "", "cat", "uniq -c")
	j.InputFormat = pick(j, "", "", "KeyValueTextInputFormat", lib+"CombineTextInputFormat")
	j.set("stream.map.input.ignoreKey", j.InputFormat != "KeyValueTextInputFormat")
	j.set("mapreduce.output.textoutputformat.separator", pick(j, "\t", "=>"))
	j.set("mapreduce.task.io.sort.mb", 1)
	j.writeText(pick(j, 100, 100, 30000), func() string {
		key := j.word() + j.word()
		return fmt.Sprintf("%s\t%d\n", key, len(key))
	})
}

func (j *randomJob) keyFields() {
	separator := pick(j, "\t", ",", ":")
	j.code.Mapper, j.code.Reducer = "cat", pick(j, "", "cat")
	j.set("stream.map.output.field.separator", separator)
	j.set("mapreduce.map.output.key.field.separator", separator)
	j.set("stream.num.map.output.key.fields", 3)
	j.set("mapreduce.job.output.key.comparator.class", lib+"KeyFieldBasedComparator")
	specs := []string{"-k1,1", "-k1,1r", "-k2,2n", "-k2,2nr", "-k2n,2", "-k 3", "-k1.2,1.3", "-k1.2,2.1r", "-k3,3r", "-k2,3", "-r"}
	j.set("mapreduce.partition.keycomparator.options", pick(j, specs...)+" "+pick(j, specs...)+" -k1")
	if !j.oneIn(4) {
		j.code.Partitioner = lib + "KeyFieldBasedPartitioner"
		j.set("mapreduce.partition.keypartitioner.options", j.text(2, "-k1,1 ", "-k2 ", "-k1.2,1.4 ", "-k3.3,3 ", "-k4,4 ", "-k2,1 "))
	}
	j.writeText(200, func() string {
		return strings.Join([]string{"k" + j.word() + "y", j.number(), "z" + j.word(), "value\n"}, separator)
	})
}

func (j *randomJob) wordCount() {
	sum := `awk '$1 != w && NR > 1 { print w "\t" n; n = 0 } { w = $1; n += $2 } END { if (NR) print w "\t" n }'`
	j.code = mapreduce.Streaming{Mapper: `awk '{ for (i = 1; i <= NF; i++) print $i "\t1" }'`, Combiner: pick(j, "", sum), Reducer: sum}
	j.writeText(200, func() string { return j.text(12, "a", "b", "the", " ", " ", "\t") + "\n" })
}

func (j *randomJob) aggregates() {
	j.code.Mapper, j.code.Reducer = "cat", "aggregate"
	j.writeText(300, func() string {
		id := ":" + j.text(2, "a", "é", ":", "\xff") + "\t"
		return pick(j,
			pick(j, "LongValueSum", "longvaluemax", "LongValueMin")+id+strconv.Itoa(j.IntN(2000)-1000),
			"DoubleValueSum"+id+pick(j, "1.5", "-0.25", "1e7", " 3d", "0.0009765625"), // their sums are exact in any order
			pick(j, "StringValueMax", "StringValueMin", "UniqValueCount")+id+j.word(),
			"ValueHistogram"+id+j.text(2, "x", "y")+pick(j, "", "\t3"),
		) + "\n"
	})
}

func (j *randomJob) fieldSelection() {
	separator := pick(j, ",", "\t", "::")
	j.code.Mapper, j.code.Reducer = lib+"FieldSelectionMapReduce", lib+"FieldSelectionMapReduce"
	j.set("mapreduce.job.output.key.class", "org.apache.hadoop.io.Text")
	j.set("mapreduce.fieldsel.data.field.separator", separator)
	j.set("mapreduce.fieldsel.map.output.key.value.fields.spec", pick(j, "0-4:1", "2,0,1,3,4:3-", ":0-", "-4,9:0,7"))
	j.set("mapreduce.fieldsel.reduce.output.key.value.fields.spec", pick(j, "1:0,2-", ":1-", "0,1:", "2-3:0"))
	j.writeText(60, func() string { return j.word() + j.text(4, separator+j.word(), separator) + "\n" })
}

func (j *randomJob) libraryClasses() {
	j.set("mapreduce.job.output.key.class", "org.apache.hadoop.io.Text")
	j.set("mapreduce.job.output.value.class", "org.apache.hadoop.io.LongWritable")
	j.code.Mapper, j.code.Reducer = pick(j, lib+"TokenCountMapper", lib+"InverseMapper"), lib+"LongSumReducer"
	j.code.Combiner = pick(j, "", lib+"LongSumReducer")
	j.OutputFormat = pick(j, "", mapred+"SequenceFileOutputFormat")
	j.writeText(200, func() string { return j.word() + " " + j.word() + "\n" })
}

func (j *randomJob) sequenceFiles() {
	key, value, compression := j.writeSequenceFiles()
	switch j.InputFormat = pick(j, "SequenceFileInputFormat", streaming+"AutoInputFormat"); j.IntN(4) {
	case 0, 1:
		j.set("mapreduce.job.output.key.class", key.Class())
		j.set("mapreduce.job.output.value.class", value.Class())
		j.OutputFormat = pick(j, "", mapred+"SequenceFileOutputFormat")
	case 2:
		j.InputFormat, j.code.Mapper = pick(j, "SequenceFileAsTextInputFormat", mapred+"SequenceFileAsBinaryInputFormat"), "cat"
		if compression == seqfile.Block { // as binary, Hadoop loses the first value
			j.InputFormat = "SequenceFileAsTextInputFormat"
		}
		j.set("mapreduce.job.reduces", 0)
	default:
		j.code.Mapper, j.code.IO = "cat", pick(j, "text", "rawbytes", "typedbytes")
		j.set("mapreduce.job.reduces", 0)
	}
}

func (j *randomJob) framings() {
	j.InputFormat = "KeyValueTextInputFormat"
	j.code = mapreduce.Streaming{Mapper: "cat", Reducer: "cat", IO: pick(j, "rawbytes", "typedbytes", "keyonlytext")}
	j.code.Combiner, j.code.Partitioner = pick(j, "", "cat"), pick(j, "", lib+"BinaryPartitioner")
	j.set("mapreduce.partition.binarypartitioner.left.offset", pick(j, 0, 1, -2))
	j.OutputFormat = pick(j, "", mapred+"SequenceFileOutputFormat")
	j.writeText(100, func() string { return "ke" + j.word() + "\tv\n" })
}

// handfulOfTies is the one case where Hadoop's order of equal keys is fixed.
func (j *randomJob) handfulOfTies() {
	j.code.Mapper, j.code.Combiner = "cat", pick(j, "", "cat")
	j.splitsPerFile = 1
	j.writeFile("a", []byte(j.text(12, "a\t1\n", "a\t2\n", "a\t3\n", "b\t1\n", "b\t2\n")))
}

func (j *randomJob) markedRecords() {
	j.code.Mapper, j.code.InputReader = "cat", streaming+"StreamXmlRecordReader,begin=<r>,end=</r>"
	j.set("mapreduce.job.reduces", 0)
	j.splitsPerFile = 1 + j.IntN(6)
	j.writeFile("a", []byte(j.text(80, "<r>", "<r>", "</r>", "</r>", "<", "</", "text", "more text", "\n")))
}
