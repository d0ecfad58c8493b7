//go:build linux

package emulator_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/racetest"
	"github.com/bobbin/bobbin/submitter"
)

func TestParallelClustersLeaveNothingBehind(t *testing.T) {
	tests := racetest.Size(200, 12)
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	goroutines, files := goleak.IgnoreCurrent(), openFiles(t)

	var started, ended sync.WaitGroup
	started.Add(tests)
	for n := range tests {
		ended.Go(func() { // t.Parallel would run only as many at once as there are cores
			t.Run(strconv.Itoa(n), func(t *testing.T) {
				c := func() *emulator.Cluster {
					defer started.Done()
					return emulator.StartT(t, emulator.Config{})
				}()
				started.Wait()
				sortsItsOwnWord(t, c, fmt.Sprint("word", n))
			})
		})
	}
	ended.Wait()

	goleak.VerifyNone(t, goroutines)
	assert.Subset(t, files, openFiles(t))
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func sortsItsOwnWord(t *testing.T, c *emulator.Cluster, word string) {
	files, err := fs.New(c.Conf())
	require.NoError(t, err)
	defer files.Close()
	require.NoError(t, files.WriteFile(t.Context(), fs.Path{Path: "/in"}, []byte(word+"\na\n"), fs.CreateOptions{}))
	client, err := submitter.New(c.Conf())
	require.NoError(t, err)
	defer client.Close()

	result, err := client.Run(t.Context(), &mapreduce.Job{
		Input: []string{"/in"}, Output: "/out", Code: mapreduce.Streaming{Mapper: "cat", Reducer: "cat"},
	})

	require.NoError(t, err)
	assert.EqualValues(t, 2, result.Counters.MapInputRecords())
	assert.Len(t, c.Submissions(), 1)
	part, err := files.ReadFile(t.Context(), fs.Path{Path: "/out/part-00000"})
	require.NoError(t, err)
	assert.Equal(t, "a\t\n"+word+"\t\n", string(part))
}

// openFiles lists the process's sockets, pipes and files, without the runtime's own pollers.
func openFiles(t *testing.T) (open []string) {
	links, err := filepath.Glob("/proc/self/fd/*")
	require.NoError(t, err)
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil && !strings.HasPrefix(target, "anon_inode:[event") {
			open = append(open, target)
		}
	}
	return open
}
