package keys

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/record"
)

func fieldOrder(separator, options string) (*Order, error) {
	settings := conf.FromMap(map[string]string{
		"comparator": "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator",
		"mapreduce.map.output.key.field.separator": separator, "mapreduce.partition.keycomparator.options": options,
	}).Reader()
	order, err := ReadOrder(settings, "comparator", record.Text)
	return order, cmp.Or(err, settings.Err())
}

// A question mark in the table is a pair of which Hadoop calls each the lesser, or each the greater.
func TestKeyFieldsCompareAsInHadoop(t *testing.T) {
	table, err := os.ReadFile("testdata/comparisons.txt")
	require.NoError(t, err)
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(table), "\r", "")), "\n")
	keys := strings.Split(lines[1], "|")
	for _, line := range lines[2:] {
		columns := strings.Split(line, "|")
		order, err := fieldOrder(columns[0], columns[1])
		require.NoError(t, err)
		require.Len(t, columns[2], len(keys)*len(keys))
		for i, sign := range columns[2] {
			a, b := []byte(keys[i/len(keys)]), []byte(keys[i%len(keys)])
			got := cmp.Or(cmp.Compare(order.Prefix(a), order.Prefix(b)), cmp.Compare(order.Compare(a, b), 0))
			assert.Equal(t, map[rune]int{'<': -1, '>': 1}[sign], got, "%s: %q and %q", columns[1], a, b)
		}
	}
}

func FuzzPrefixAgreesWithCompare(f *testing.F) {
	f.Add("-k2,2nr -k1", []byte("a:-12.5"), []byte("b:003"))
	f.Add("-k 1.2,2.9", []byte("abcdefghi:"), []byte("abcdefgh"))
	f.Add("", []byte("a"), []byte("a\x00"))
	f.Fuzz(func(t *testing.T, options string, a, b []byte) {
		order, err := fieldOrder(":", options)
		if err != nil {
			return
		}
		result := cmp.Compare(order.Compare(a, b), 0)
		require.Equal(t, -result, cmp.Compare(order.Compare(b, a), 0))
		if byPrefix := cmp.Compare(order.Prefix(a), order.Prefix(b)); byPrefix != 0 || order.Settles(order.Prefix(a)) {
			require.Equal(t, result, byPrefix)
		}
	})
}

func TestBinaryPartitionerNeedsItsOffsets(t *testing.T) {
	job := conf.FromMap(map[string]string{
		"mapred.partitioner.class":                          "org.apache.hadoop.mapred.lib.BinaryPartitioner",
		"mapreduce.partition.binarypartitioner.left.offset": "-2",
	})
	partitioner, err := ReadPartitioner(job, job.Reader(), record.Bytes, 1000)
	require.NoError(t, err)
	partition, err := partitioner.Of([]byte{9, 0, 5})
	require.NoError(t, err)
	assert.Equal(t, 31*31+5, partition)
	_, err = partitioner.Of(nil)
	assert.ErrorContains(t, err, "has no offset -2")
}
