package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/cli"
)

// manyFiles makes a folder that holds in/0000/part and so on, each with its number as a line.
func manyFiles(tb testing.TB, count int) string {
	dir := tb.TempDir()
	for i := range count {
		folder := filepath.Join(dir, "in", fmt.Sprintf("%04d", i))
		require.NoError(tb, os.MkdirAll(folder, 0o755))
		require.NoError(tb, os.WriteFile(filepath.Join(folder, "part"), fmt.Appendln(nil, i), 0o644))
	}
	return dir
}

// runOn runs a command in this process, and gives its output and its messages as a terminal would show them.
func runOn(tb testing.TB, c *emulator.Cluster, command string, args ...string) (string, error) {
	generic := []string{command}
	for _, key := range []string{"fs.defaultFS", "yarn.resourcemanager.address", "mapreduce.framework.name"} {
		generic = append(generic, "-D", key+"="+c.Conf().Get(key))
	}
	var shown bytes.Buffer
	root := cli.Root()
	root.SetArgs(append(generic, args...))
	root.SetOut(&shown)
	root.SetErr(&shown)
	err := root.ExecuteContext(tb.Context())
	return shown.String(), err
}

func TestReadingAheadKeepsOrderAndFailures(t *testing.T) {
	c := emulator.StartT(t, emulator.Config{Load: manyFiles(t, 20)})
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	defer files.Close()
	large := strings.Repeat("x", 300<<10)
	require.NoError(t, files.WriteFile(t.Context(), fs.Path{Path: "/in/0002/part"}, []byte(large), fs.CreateOptions{Overwrite: true}))

	shown, err := runOn(t, c, "fs", "-cat", "/in/000[0-3]/part", "/in/0004", "/gone", "/in/001*/part")
	assert.Error(t, err)
	assert.Equal(t, "0\n1\nLARGE3\ncat: `/in/0004': Is a directory\ncat: `/gone': No such file or directory\n"+
		"10\n11\n12\n13\n14\n15\n16\n17\n18\n19\n", strings.Replace(shown, large, "LARGE", 1))

	c.Inject(emulator.Fault{Op: "getBlockLocations", Error: "IOException", Message: "once", Times: 1})
	shown, err = runOn(t, c, "fs", "-cat", "/in/001*/part")
	assert.Error(t, err, "a failure ahead of its turn is not lost")
	assert.Contains(t, shown, "once")
	assert.Equal(t, 10, strings.Count(shown, "\n"))
}

func TestLoadedFilesAreAsAClientMakesThem(t *testing.T) {
	dir := manyFiles(t, 1)
	c := emulator.StartT(t, emulator.Config{Load: dir, Settings: map[string]string{
		"fs.permissions.umask-mode": "027", "dfs.replication": "2", "dfs.blocksize": "2m",
	}})
	shown, err := runOn(t, c, "fs", "-stat", "%A %r %o %b %u", "/in/0000", "/in/0000/part")
	require.NoError(t, err)
	assert.Regexp(t, `^rwxr-x--- 0 0 0 .+\nrw-r----- 2 2097152 2 .+\n$`, shown)
}

// BenchmarkManyFiles has each command work on 1,000 files, near the NameNode and a millisecond away from it.
func BenchmarkManyFiles(b *testing.B) {
	dir := manyFiles(b, 1000)
	for _, delay := range []time.Duration{0, time.Millisecond} {
		c := emulator.StartT(b, emulator.Config{Load: dir})
		if delay > 0 {
			c.Inject(emulator.Fault{Op: "*", Delay: delay})
		}
		for _, line := range []string{
			"fs -cat /in/*/part", "fs -checksum /in/*/part", "fs -get -f /in LOCAL", "fs -getmerge /in/*/part LOCAL/merged",
			"fs -ls -R /in", "fs -du /in", "streaming --dry-run -input /in/* -output /out -mapper cat",
		} {
			words := strings.Fields(line)
			b.Run(fmt.Sprint(delay, "/", words[0], words[1]), func(b *testing.B) {
				words[len(words)-1] = strings.Replace(words[len(words)-1], "LOCAL", b.TempDir(), 1)
				for b.Loop() {
					shown, err := runOn(b, c, words[0], words[1:]...)
					require.NoError(b, err, shown)
				}
			})
		}
	}
}

func BenchmarkLoadManyFiles(b *testing.B) {
	dir := manyFiles(b, 1000)
	for b.Loop() {
		c, err := emulator.Start(b.Context(), emulator.Config{Load: dir})
		require.NoError(b, err)
		require.NoError(b, c.Close())
	}
}

func BenchmarkShipManyFiles(b *testing.B) {
	const count = 5000
	c := emulator.StartT(b, emulator.Config{Load: manyFiles(b, 1)})
	var names []string
	for i := range count {
		names = append(names, fmt.Sprintf("%s/in/0000/part#%d", c.Conf().Get("fs.defaultFS"), i))
	}
	for b.Loop() {
		shown, err := runOn(b, c, "streaming", "-files", strings.Join(names, ","), "--dry-run", "-input", "/in/0000", "-output", "/out", "-mapper", "cat")
		require.NoError(b, err, shown)
	}
}

func BenchmarkPutLargeFile(b *testing.B) {
	const size = 200 << 20
	large, err := os.Create(filepath.Join(b.TempDir(), "large"))
	require.NoError(b, err)
	require.NoError(b, large.Truncate(size))
	require.NoError(b, large.Close())
	c := emulator.StartT(b, emulator.Config{Settings: map[string]string{"bobbin.hdfs.memory": "0"}}) // blocks in memory would be a ballast too
	b.SetBytes(size)
	for b.Loop() {
		shown, err := runOn(b, c, "fs", "-put", "-f", large.Name(), "/large")
		require.NoError(b, err, shown)
	}
}
