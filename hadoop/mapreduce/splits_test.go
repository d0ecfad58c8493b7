package mapreduce

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
)

// inputFolder writes files, and returns a client that works in their folder.
func inputFolder(t *testing.T, contents map[string]string) *fs.Client {
	dir := t.TempDir()
	for name, content := range contents {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	files, err := fs.New(conf.New(), fs.WithWorkingDir(fs.LocalPath(dir)))
	require.NoError(t, err)
	t.Cleanup(func() { files.Close() })
	return files
}

func describeSplits(t *testing.T, files *fs.Client, job Job) (string, error) {
	settings, err := job.Conf(conf.New(), files)
	require.NoError(t, err)
	splits, err := Splits(t.Context(), files, settings)
	var described []string
	for _, split := range splits {
		described = append(described, strings.ReplaceAll(split.String(), files.Qualify(fs.Path{}).String()+"/", ""))
	}
	return strings.Join(described, " "), err
}

func TestSplits(t *testing.T) {
	files := inputFolder(t, map[string]string{
		"in/a": "1234567\n", "in/b": "12345678901\n", "in/_log": "x", "in/.crc": "x",
		"zip/a.gz": "0123456789", "zip/b.bz2": "0123456789", "zip/empty": "",
		"tree/top": "x", "tree/sub/data": "xx", "lines": "a\nbb\r\nc\rdd\ne", "odd,name": "x",
	})
	old, maxSize := Java{OldAPI: true}, splitKeys+"maxsize"
	const listing = "mapreduce.input.fileinputformat.input.dir."
	for name, test := range map[string]struct {
		input, format string
		code          Code
		settings      map[string]string
		want          string
	}{
		"the old API aims at two maps":   {"in", "", old, nil, "in/b:0+10 in/a:0+8 in/b:10+2"},
		"and ignores the maximum size":   {"in/a", "", old, map[string]string{maxSize: "1", "mapreduce.job.maps": "1"}, "in/a:0+8"},
		"the new API goes by blocks":     {"in", "", nil, nil, "in/b:0+12 in/a:0+8"},
		"a tenth too long is not cut":    {"in/b", "", nil, map[string]string{maxSize: "11"}, "in/b:0+12"},
		"only bzip2 can be cut":          {"zip", "", nil, map[string]string{maxSize: "5"}, "zip/a.gz:0+10 zip/b.bz2:0+5 zip/b.bz2:5+5 zip/empty:0+0"},
		"a glob":                         {"{in,zip}/a*", "", nil, nil, "zip/a.gz:0+10 in/a:0+8"},
		"a comma in a name":              {"odd,name", "", nil, nil, "odd,name:0+1"},
		"nested folders":                 {"tree", "", nil, map[string]string{listing + "recursive": "true"}, "tree/sub/data:0+2 tree/top:0+1"},
		"ignored folders":                {"tree", "", nil, map[string]string{listing + "nonrecursive.ignore.subdirs": "true"}, "tree/top:0+1"},
		"a MapFile, and no tiny splits":  {"tree", oldPackage + "SequenceFileInputFormat", old, nil, "tree/sub/data:0+2 tree/top:0+1"},
		"lines with each kind of ending": {"lines", oldPackage + "lib.NLineInputFormat", old, map[string]string{"mapreduce.input.lineinputformat.linespermap": "2"}, "lines:0+5 lines:5+5 lines:10+1"},
		"combined files":                 {"in", newInputPackage + "CombineTextInputFormat", nil, nil, "in/a:0+8,in/b:0+12"},
		"combined files, in even pieces": {"in", newInputPackage + "CombineTextInputFormat", nil, map[string]string{maxSize: "9"}, "in/a:0+8,in/b:0+6 in/b:6+6"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := describeSplits(t, files, Job{Input: []string{test.input}, InputFormat: test.format, Code: test.code, Settings: test.settings})
			require.NoError(t, err)
			assert.Equal(t, test.want, got)
		})
	}
}

func TestRefusedInput(t *testing.T) {
	files := inputFolder(t, map[string]string{"in/sub/a": "x", "_hidden": "x"})
	for want, job := range map[string]Job{
		"No input paths specified in job": {},
		"Input path does not exist":       {Input: []string{"in/sub", "absent"}},
		"is never input":                  {Input: []string{"_hidden"}},
		"*.log matches 0 files":           {Input: []string{"*.log"}},
		"Not a file":                      {Input: []string{"in"}},
		"split.maxsize = \"big\"":         {Input: []string{"in/sub"}, Settings: map[string]string{splitKeys + "maxsize": "big"}},
	} {
		_, err := describeSplits(t, files, job)
		assert.ErrorContains(t, err, want)
	}
	for _, class := range []string{"com.example.TableInputFormat", "TextInputFormat", oldPackage + "TextInputFormat"} {
		_, err := describeSplits(t, files, Job{Input: []string{"in/sub"}, InputFormat: class})
		assert.ErrorIs(t, err, errors.ErrUnsupported)
		assert.ErrorContains(t, err, class)
	}
}

func TestOldAPIPrefersHostsWithMoreOfASplit(t *testing.T) {
	blocks := []fs.Block{
		{Offset: 0, Length: 10, Hosts: []string{"a", "b"}, Racks: []string{"/1", "/2"}},
		{Offset: 10, Length: 10, Hosts: []string{"c", "b"}, Racks: []string{"/3", "/2"}},
	}
	across := FileRange{Start: 7, Length: 10}
	assert.Equal(t, []string{"b", "c"}, new(splitter).hostsOf(blocks, across))
	assert.Equal(t, []string{"a", "b"}, (&splitter{inputFormat: inputFormat{newAPI: true}}).hostsOf(blocks, across))
}

func TestCombinedSplitsHoldEachByteOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var inputs []fs.Status
		for _, name := range []string{"a", "b", "c"} {
			file := fs.Status{Path: fs.Path{Path: name}}
			for range rapid.IntRange(0, 4).Draw(t, "blocks") {
				block := fs.Block{Offset: file.Length, Length: rapid.Int64Range(1, 9).Draw(t, "length")}
				for _, host := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"1a", "1b", "2a"}), rapid.ID).Draw(t, "hosts") {
					block.Hosts, block.Racks = append(block.Hosts, host), append(block.Racks, "/"+host[:1])
				}
				file.Blocks, file.Length = append(file.Blocks, block), file.Length+block.Length
			}
			inputs = append(inputs, file)
		}
		sizes := rapid.SampledFrom([][3]string{{"0", "0", "0"}, {"1", "0", "0"}, {"7", "0", "0"}, {"12", "2", "5"}}).Draw(t, "sizes")
		s := splitter{inputFormat: inputFormat{combined: true}, settings: conf.FromMap(map[string]string{
			splitKeys + "maxsize": sizes[0], splitKeys + "minsize.per.node": sizes[1], splitKeys + "minsize.per.rack": sizes[2],
		}).Reader()}
		require.NoError(t, s.combine(inputs))
		seen := map[string][]byte{}
		for _, file := range inputs {
			seen[file.Path.Path] = make([]byte, file.Length)
		}
		for _, split := range s.splits {
			for _, r := range split.Ranges {
				for i := range r.Length {
					seen[r.Path][r.Start+i]++
				}
			}
		}
		for _, counts := range seen {
			require.Equal(t, strings.Repeat("\x01", len(counts)), string(counts))
		}
	})
}

func FuzzInputList(f *testing.F) {
	f.Add(`a,b\`, `{c,d}`)
	f.Fuzz(func(t *testing.T, a, b string) {
		require.Equal(t, []string{a, b + "x"}, splitEscaped(escapeListItem(a)+","+escapeListItem(b+"x")))
	})
}
