package localrunner_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

func TestAggregatesAreCombinedAcrossMaps(t *testing.T) {
	t.Parallel()
	input := files{
		"a": "LongValueSum:n\t3\nDoubleValueSum:x\t1e7\nUniqValueCount:u\tann\nValueHistogram:h\ts\t2\nStringValueMax:s\t🧵\n",
		"b": "LongValueSum:n\t-10\nDoubleValueSum:x\t0.5\nUniqValueCount:u\tann\nValueHistogram:h\ts\nValueHistogram:h\tm\nStringValueMax:s\t\uff5e\n",
	}
	parts, _ := newTrial(t, input, mapreduce.Streaming{Mapper: "map", Reducer: "aggregate"}, nil).commands(cat).succeed()
	assert.Equal(t, "x\t1.00000005E7\nn\t-7\ns\t\uff5e\nu\t1\nh\t2\t1\t3\t3\t2.0\t1.0\n", parts["part-00000"])
}

func TestFieldSelectionSplitsAtARegularExpression(t *testing.T) {
	t.Parallel()
	code := mapreduce.Streaming{Mapper: lib + "FieldSelectionMapReduce", Reducer: "NONE"}
	parts, _ := newTrial(t, files{"a": "a,b,,c,,\n"}, code, settings{
		"mapreduce.fieldsel.data.field.separator": ",+", "mapreduce.fieldsel.map.output.key.value.fields.spec": "2:0-",
	}).succeed()
	assert.Equal(t, "c,\ta,+b,+c,\n", parts["part-00000"])
}

func TestMarkedRecordsBelongToTheSplitWhereTheyStart(t *testing.T) {
	t.Parallel()
	code := mapreduce.Streaming{InputReader: "StreamXmlRecordReader,begin=<r>,end=</r>", Reducer: "NONE"}
	parts, _ := newTrial(t, files{"a": "x<r>o\nne</r> <r>two</r><r>no end"}, code, settings{"fs.local.block.size": "12"}).succeed()
	assert.Equal(t, files{"part-00000": "<r>o\nne</r>\t\n", "part-00001": "<r>two</r>\t\n", "part-00002": ""}, parts)
}

func TestASequenceFileKeepsItsTypes(t *testing.T) {
	t.Parallel()
	numbers := settings{"mapreduce.job.output.key.class": "org.apache.hadoop.io.LongWritable"}
	first := newTrial(t, files{"a": "nine byte\nb\n"}, mapreduce.Streaming{}, numbers)
	first.OutputFormat = mapred + "SequenceFileOutputFormat"
	first.Settings["mapreduce.output.fileoutputformat.compress"] = "true"
	stored, _ := first.succeed()

	second := newTrial(t, stored, mapreduce.Streaming{}, numbers)
	second.InputFormat = "AutoInputFormat"
	second.Settings["mapreduce.job.output.key.comparator.class"] = "org.apache.hadoop.io.LongWritable$DecreasingComparator"
	parts, _ := second.succeed()
	assert.Equal(t, "10\tb\n0\tnine byte\n", parts["part-00000"])
}
