//go:build linux

package load

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/colinmarc/hdfs/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/submitter"
)

func TestClusters(t *testing.T) { cleanly(t, func() { manyClusters(t, 2) }) }
func TestJobs(t *testing.T)     { cleanly(t, func() { manyJobs(t, 3, 6) }) }
func TestFiles(t *testing.T)    { cleanly(t, func() { manyFiles(t, 1100) }) }
func TestBigFile(t *testing.T)  { cleanly(t, func() { bigFile(t, 3<<20, 1<<20) }) }

// user is one client of a cluster, with connections of its own.
type user struct {
	files *fs.Client
	jobs  *submitter.Client
}

func asUser(c *emulator.Cluster, work func(user) error) error {
	files, err := fs.New(c.Conf())
	if err != nil {
		return err
	}
	defer files.Close()
	jobs, err := submitter.New(c.Conf())
	if err != nil {
		return err
	}
	defer jobs.Close()
	return work(user{files, jobs})
}

// share has a number of users work through the numbers below count.
func share(t testing.TB, c *emulator.Cluster, users, count int, work func(user, context.Context, int) error) {
	group, ctx := errgroup.WithContext(t.Context())
	var taken atomic.Int64
	for range users {
		group.Go(func() error {
			return asUser(c, func(u user) (err error) {
				for n := int(taken.Add(1)); n <= count && err == nil; n = int(taken.Add(1)) {
					err = work(u, ctx, n-1)
				}
				return err
			})
		})
	}
	require.NoError(t, group.Wait())
}

// runJob has a map copy a line that no other job has, checks the output, and removes it and the input. Every tenth map
// is a process.
func (u user) runJob(ctx context.Context, n int) error {
	dir, line := fs.Path{Path: "/jobs/" + strconv.Itoa(n)}, fmt.Sprintf("job\t%d\n", n)
	mapper, want := "cat", line
	if n%10 != 0 {
		mapper, want = "org.apache.hadoop.mapred.lib.IdentityMapper", "0\t"+line
	}
	if err := u.files.WriteFile(ctx, dir.Join("in"), []byte(line), fs.CreateOptions{}); err != nil {
		return err
	}
	result, err := u.jobs.Run(ctx, &mapreduce.Job{
		Input: []string{dir.Join("in").Path}, Output: dir.Join("out").Path, Code: mapreduce.Streaming{Mapper: mapper},
		Settings: map[string]string{"mapreduce.job.maps": "1", "mapreduce.job.reduces": "0"},
	})
	if err != nil {
		return err
	}
	if records := result.Counters.MapInputRecords(); records != 1 {
		return fmt.Errorf("job %d counted %d records", n, records)
	}
	return errors.Join(u.expect(ctx, dir.Join("out", "part-00000"), want), u.files.Delete(ctx, dir, true))
}

func (u user) expect(ctx context.Context, path fs.Path, want string) error {
	got, err := u.files.ReadFile(ctx, path)
	if err == nil && string(got) != want {
		return fmt.Errorf("%s has %q, not %q", path, got, want)
	}
	return err
}

func start(t testing.TB, settings map[string]string) *emulator.Cluster {
	c, err := emulator.Start(t.Context(), emulator.Config{Settings: settings})
	require.NoError(t, err)
	return c
}

// manyClusters runs a job with a process on each cluster while all are alive.
func manyClusters(t testing.TB, count int) {
	var all []*emulator.Cluster
	for range count {
		all = append(all, start(t, nil))
	}
	group, ctx := errgroup.WithContext(t.Context())
	group.SetLimit(16)
	for n, c := range all {
		group.Go(func() error { return asUser(c, func(u user) error { return u.runJob(ctx, 10*n) }) })
	}
	require.NoError(t, group.Wait())
	for _, c := range all {
		require.Len(t, c.Submissions(), 1)
		require.NoError(t, c.Close())
	}
}

// manyJobs also checks that the cluster keeps the records and files of the latest jobs, and of no others.
func manyJobs(t testing.TB, clients, count int) {
	c := start(t, nil)
	share(t, c, clients, count, user.runJob)
	kept := min(count, 1000)
	assert.InDelta(t, kept, len(c.Submissions()), 2) // the last masters may have yet to exit
	require.NoError(t, asUser(c, func(u user) error {
		summary, err := u.files.Summarize(t.Context(), fs.Path{Path: "/"})
		assert.LessOrEqual(t, summary.Files, int64(2*(kept+2)), "each job leaves its logs and its configuration")
		return err
	}))
	require.NoError(t, c.Close())
}

// withData is how far apart the files are that hold their names. The others are empty.
const withData = 100

func name(n int) string { return fmt.Sprintf("%07d", n) }

// makeFiles uses colinmarc/hdfs by itself, which costs less for each file than our client does.
func makeFiles(c *emulator.Cluster, dir fs.Path, numbers []int) error {
	client, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{c.Conf().Get("dfs.namenode.rpc-address")}, User: conf.User()})
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.MkdirAll(dir.Path, 0o755); err != nil {
		return err
	}
	for _, n := range numbers {
		file, err := client.CreateFile(dir.Join(name(n)).Path, 1, 128<<20, 0o644)
		if err != nil {
			return err
		}
		if n%withData == 0 {
			_, err = io.WriteString(file, name(n))
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// manyFiles fills one folder in random order, and reads, lists, counts and deletes it.
func manyFiles(t testing.TB, count int) {
	const clients = 8
	c, dir := start(t, nil), fs.Path{Path: "/many"}
	scattered := rand.New(rand.NewPCG(1, 1)).Perm(count)
	var group errgroup.Group
	for part := range slices.Chunk(scattered, (count+clients-1)/clients) {
		group.Go(func() error { return makeFiles(c, dir, part) })
	}
	require.NoError(t, group.Wait())
	share(t, c, clients, count/withData, func(u user, ctx context.Context, n int) error {
		return u.expect(ctx, dir.Join(name(n*withData)), name(n*withData))
	})
	require.NoError(t, asUser(c, func(u user) error {
		listed, err := u.files.List(t.Context(), dir)
		require.NoError(t, err)
		require.Equal(t, count, len(listed))
		for n, status := range listed {
			if status.Path.Name() != name(n) {
				return fmt.Errorf("entry %d is %s", n, status.Path)
			}
		}
		summary, err := u.files.Summarize(t.Context(), dir)
		require.NoError(t, err)
		require.EqualValues(t, count, summary.Files)
		require.EqualValues(t, count/withData*len(name(0)), summary.Length)
		u.deleteAll(t, dir)
		return nil
	}))
	require.NoError(t, c.Close())
}

// deleteAll checks that the file system is empty without path.
func (u user) deleteAll(t testing.TB, path fs.Path) {
	require.NoError(t, u.files.Delete(t.Context(), path, true))
	root := fs.Path{Path: "/"}
	left, err := u.files.List(t.Context(), root)
	require.NoError(t, err)
	require.Empty(t, left)
	capacity, err := u.files.Capacity(t.Context(), root)
	require.NoError(t, err)
	require.Zero(t, capacity.Used)
}

// bigFile writes a file that is larger than the memory for file data, and reads it back.
func bigFile(t testing.TB, size, memory int) {
	c, path := start(t, map[string]string{"bobbin.hdfs.memory": strconv.Itoa(memory)}), fs.Path{Path: "/big"}
	require.NoError(t, asUser(c, func(u user) error {
		written, read := crc32.NewIEEE(), crc32.NewIEEE()
		out, err := u.files.Create(t.Context(), path, fs.CreateOptions{})
		require.NoError(t, err)
		require.NoError(t, errors.Join(writeNoise(io.MultiWriter(out, written), size), out.Close()))

		in, err := u.files.Open(t.Context(), path)
		require.NoError(t, err)
		length, err := io.CopyBuffer(read, in, make([]byte, 1<<20))
		require.NoError(t, errors.Join(err, in.Close()))
		require.EqualValues(t, size, length)
		require.Equal(t, written.Sum32(), read.Sum32())
		u.deleteAll(t, path)
		return nil
	}))
	require.NoError(t, c.Close())
}

// writeNoise writes random stretches of one random buffer, which costs next to nothing and makes no two blocks alike.
func writeNoise(out io.Writer, size int) (err error) {
	const piece = 1 << 20
	source := rand.NewChaCha8([32]byte{})
	noise := make([]byte, 2*piece)
	_, _ = source.Read(noise)
	for ; size > 0 && err == nil; size -= piece {
		_, err = out.Write(noise[source.Uint64()%piece:][:min(size, piece)])
	}
	return err
}
