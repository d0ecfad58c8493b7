//go:build hadoop

// Package mapreduce holds the submitter to real Hadoop: its staged files to the stock client's, and its jobs to real YARN.
package mapreduce

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/submitter"
)

func writeSplitInput(t *testing.T, files *fs.Client, dir fs.Path) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := w.Write([]byte(strings.Repeat("squeezed\n", 1000)))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	for name, content := range map[string]string{
		"in/blocks": strings.Repeat("a line of text\n", 230_000), "in/empty": "", "in/text.gz": zipped.String(),
		"in/big.GZ": strings.Repeat("x", 1_300_000), "in/cut.bz2": strings.Repeat("x", 1_300_000),
		"in/twin b": "same size\n", "in/twin a": "same size\n", "in/zwölf": "same size\n", "in/_SUCCESS": "",
		"tree/top": "a\nbb\r\nc\rdd\ne", "tree/sub/data": "one\ntwo\nthree\n",
	} {
		require.NoError(t, files.WriteFile(t.Context(), dir.Join(name), []byte(content), fs.CreateOptions{BlockSize: 1 << 20}))
	}
}

// splitJobs are by name. The stock client gets each as a job.xml.
func splitJobs(dir fs.Path) map[string]*mapreduce.Job {
	const keys = "mapreduce.input.fileinputformat."
	inputs := map[string]struct {
		input, format string
		settings      map[string]string
	}{
		"text":          {"in", "TextInputFormat", nil},
		"many-maps":     {"in", "TextInputFormat", map[string]string{"mapreduce.job.maps": "9", keys + "split.maxsize": "700000"}},
		"across-blocks": {"in", "KeyValueTextInputFormat", map[string]string{keys + "split.minsize": "1500000"}},
		"globs":         {"{tree/sub,in}/[dtz]*", "TextInputFormat", nil},
		"nested":        {"tree", "TextInputFormat", map[string]string{keys + "input.dir.recursive": "true"}},
		"sequence":      {"{in,tree}", "SequenceFileInputFormat", map[string]string{"mapreduce.job.maps": "500", keys + "split.maxsize": "9"}},
		"lines":         {"tree/{top,sub}", "lib.NLineInputFormat", map[string]string{"mapreduce.input.lineinputformat.linespermap": "2"}},
		"combined":      {"{in,tree}", "lib.CombineTextInputFormat", nil},
		"combined-cut":  {"in", "lib.CombineTextInputFormat", map[string]string{keys + "split.maxsize": "600000"}},
		"combined-node": {"in", "lib.CombineTextInputFormat", map[string]string{keys + "split.minsize.per.node": "10"}},
	}
	jobs := map[string]*mapreduce.Job{}
	for name, in := range inputs {
		job := mapreduce.Job{Input: []string{dir.String() + "/" + in.input}, Output: dir.Join("out").String(), Settings: in.settings}
		old, current := job, job
		old.Code, old.InputFormat = mapreduce.Java{OldAPI: true}, "org.apache.hadoop.mapred."+in.format
		current.InputFormat = "org.apache.hadoop.mapreduce.lib.input." + strings.TrimPrefix(in.format, "lib.")
		jobs["old-"+name], jobs["new-"+name] = &old, &current
	}
	return jobs
}

func TestSplitFilesEqualTheStockClients(t *testing.T) {
	t.Parallel()
	real := clusters.Real(t)
	files, dir, scratch := real.Files(t), real.TempDir(t), t.TempDir()
	writeSplitInput(t, files, dir)
	jobs := splitJobs(dir)
	for name, job := range jobs {
		settings, err := job.Conf(real.Conf, files)
		require.NoError(t, err)
		var xml bytes.Buffer
		require.NoError(t, settings.WriteXML(&xml))
		require.NoError(t, os.WriteFile(filepath.Join(scratch, name+".xml"), xml.Bytes(), 0o600))
	}
	real.Run(t, "hadoop", "testdata/StockSplits.java", scratch).MustSucceed(t)

	client, err := submitter.New(real.Conf)
	require.NoError(t, err)
	defer client.Close()
	for name, job := range jobs {
		plan, err := client.DryRun(t.Context(), job)
		require.NoError(t, err, name)
		data, meta := mapreduce.EncodeSplits(plan.Splits)
		for file, ours := range map[string][]byte{mapreduce.SplitFile: data, mapreduce.SplitMetaFile: meta} {
			stock, err := os.ReadFile(filepath.Join(scratch, name, file))
			require.NoError(t, err)
			assert.Equal(t, fmt.Sprintf("%q", stock), fmt.Sprintf("%q", ours), "%s of %s", file, name)
		}
	}
}
