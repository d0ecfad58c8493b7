package namespace

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/exception"
)

// What each call answers is checked against real Hadoop in integration/hdfs. These tests are of what cannot be seen there.

// lengths is a DataNode that has 10 bytes of every block that it was told of.
type lengths map[uint64]int64

func (l lengths) Allocate(id uint64)                     { l[id] = 10 }
func (l lengths) Finalized(id uint64, length int64) bool { return l[id] == length }
func (l lengths) Recover(id, _ uint64) int64             { return l[id] }
func (l lengths) Delete(id uint64)                       { delete(l, id) }

func (l lengths) CopyPrefix(_, to, _ uint64, length int64) error {
	l[to] = length
	return nil
}

type fixture struct {
	*Namespace
	time     time.Time
	replicas lengths
	admin    *User
}

func newFixture() *fixture {
	f := &fixture{time: time.Unix(1e9, 0), replicas: lengths{}, admin: member("admin")}
	f.Namespace = New(Config{
		Now: func() time.Time { return f.time }, Replicas: f.replicas, Superuser: "admin", Supergroup: "admins", Permissions: true,
		SoftLease: time.Minute, HardLease: time.Hour, MaxBlocksPerFile: 100, MaxReplication: 5, MaxDirectoryItems: 1 << 20, PageSize: 1000,
	})
	return f
}

func anywhere(string, int64) error { return nil }

// start leaves a file open with one block.
func (f *fixture) start(client, path string) (Handle, *Block, error) {
	status, err := f.Create(f.admin, Client{Name: client}, path, NewFile{Replication: 2, BlockSize: 16, Overwrite: true, Parents: true})
	if err != nil {
		return Handle{}, nil, err
	}
	h := Handle{Path: path, ID: status.ID, Client: client}
	block, err := f.AddBlock(f.admin, h, nil, anywhere)
	return h, block, err
}

func (f *fixture) isOpen(t *testing.T, path string) bool {
	status, err := f.File(f.admin, path)
	require.NoError(t, err)
	return status.Locations.Open
}

func member(name string, groups ...string) *User {
	return &User{Name: name, Groups: func() []string { return groups }}
}

func TestSoftLimitLetsAnotherClientTakeOver(t *testing.T) {
	f := newFixture()
	old, block, err := f.start("old", "/log")
	require.NoError(t, err)
	reopen := func() error {
		_, _, err := f.Append(f.admin, Client{Name: "new"}, "/log", false)
		return err
	}

	f.time = f.time.Add(59 * time.Second)
	require.NoError(t, f.RenewLease("old"))
	f.time = f.time.Add(59 * time.Second)
	assert.True(t, alreadyBeingCreated.Matches(reopen()))
	f.time = f.time.Add(2 * time.Second)
	assert.True(t, recoveryInProgress.Matches(reopen()))
	assert.NoError(t, reopen())

	_, err = f.Complete(f.admin, old, block)
	assert.True(t, leaseExpired.Matches(err))
}

func TestHardLimitClosesFilesExceptInSafeMode(t *testing.T) {
	f := newFixture()
	for _, name := range []string{"silent", "later"} {
		_, _, err := f.start(name, "/"+name)
		require.NoError(t, err)
		f.time = f.time.Add(20 * time.Minute)
	}
	f.SetSafeMode(true)
	f.time = f.time.Add(21 * time.Minute)
	assert.True(t, f.isOpen(t, "/silent"))
	f.SetSafeMode(false)
	assert.False(t, f.isOpen(t, "/silent"))
	assert.True(t, f.isOpen(t, "/later"))
	f.time = f.time.Add(20 * time.Minute)
	assert.False(t, f.isOpen(t, "/later"))

	status, err := f.File(f.admin, "/silent")
	require.NoError(t, err)
	assert.EqualValues(t, 10, status.Length)
}

func TestRepeatedCallsOfAWriterChangeNothing(t *testing.T) {
	f := newFixture()
	h, first, err := f.start("client", "/file")
	require.NoError(t, err)
	again, err := f.AddBlock(f.admin, h, nil, anywhere)
	require.NoError(t, err)
	assert.Equal(t, first, again)

	moved, err := f.Rename(f.admin, "/file", "/moved")
	require.True(t, moved, err)
	for _, step := range []struct {
		claimed int64
		closed  bool
	}{{11, false}, {10, true}, {10, true}} {
		first.Length = step.claimed
		closed, err := f.Complete(f.admin, h, first)
		require.NoError(t, err)
		assert.Equal(t, step.closed, closed)
	}
}

func TestGroupsDecideAccess(t *testing.T) {
	f := newFixture()
	require.NoError(t, f.Mkdirs(f.admin, "/team", Modes{0o770, 0o770}, true))
	require.NoError(t, f.SetOwner(f.admin, "/team", "", "staff"))
	assert.NoError(t, f.CheckAccess(member("ann", "staff"), "/team", All))
	assert.NoError(t, f.CheckAccess(member("eve", "admins"), "/team", All))
	assert.True(t, exception.AccessControl.Matches(f.CheckAccess(member("bob"), "/team", Read)))
}

func TestBooksBalanceAfterRandomChanges(t *testing.T) {
	f, random := newFixture(), rand.New(rand.NewPCG(1, 1))
	require.NoError(t, f.AllowSnapshots(f.admin, "/", true))
	path := func() string { return []string{"/a", "/b", "/a/f", "/a/g", "/b/f", "/b/c/f"}[random.IntN(6)] }
	client := Client{Name: "client"}
	changes := []func(){
		func() { _, _, _ = f.start(client.Name, path()) },
		func() { _, _ = f.RecoverLease(f.admin, path()) },
		func() { _, _ = f.RecoverLease(f.admin, path()) },
		func() { _, _, _ = f.Append(f.admin, client, path(), false) },
		func() { _, _ = f.Truncate(f.admin, client, path(), random.Int64N(12)) },
		func() { _ = f.Concat(f.admin, "/a/f", []string{"/a/g"}) },
		func() { _, _ = f.SetReplication(f.admin, path(), 1+random.IntN(3)) },
		func() { _ = f.RenameStrictly(f.admin, path(), path(), RenameOptions{Overwrite: true}) },
		func() { _, _ = f.Delete(f.admin, path(), random.IntN(4) == 0) },
		func() { _, _ = f.CreateSnapshot(f.admin, "/", fmt.Sprint(random.IntN(2))) },
		func() { _ = f.DeleteSnapshot(f.admin, "/", fmt.Sprint(random.IntN(2))) },
	}
	for range 5000 {
		changes[random.IntN(len(changes))]()
		var counted Counts
		users := map[uint64]int{}
		for n := range f.root.subtree {
			counted.add(n)
			countUsers(users, n)
		}
		require.Equal(t, counted.usage(), f.root.usage())
		require.Len(t, f.inodes, int(counted.Files+counted.Directories))
		for held := range f.copiesOf(f.root) {
			for n := range held.subtree {
				countUsers(users, n)
			}
		}
		require.Len(t, f.replicas, len(users))
		for id, count := range users {
			require.Equal(t, count, f.blocks[id].users)
		}
	}
	f.Reset()
	assert.Empty(t, f.replicas)
}

func countUsers(users map[uint64]int, n *inode) {
	if n.isFile() {
		for _, e := range n.file.extents {
			users[e.id]++
		}
	}
}

// fill makes a folder of entries in random order, and lists it page by page.
func (f *fixture) fill(t testing.TB, entries int) {
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(entries) {
		if err := f.Mkdirs(f.admin, fmt.Sprintf("/big/%07d", i), Modes{}, true); err != nil {
			t.Fatal(err)
		}
	}
	for seen, after := 0, ""; seen < entries; {
		page, err := f.List(f.admin, "/big", after, false)
		require.NoError(t, err)
		seen += len(page.Entries)
		after = page.Entries[len(page.Entries)-1].Name
		require.Equal(t, fmt.Sprintf("%07d", seen-1), after)
		require.Equal(t, entries-seen, page.Remaining)
	}
}

func TestListingsComeInPages(t *testing.T) { newFixture().fill(t, 2500) }

func BenchmarkMillionEntries(b *testing.B) {
	for b.Loop() {
		newFixture().fill(b, 1_000_000)
	}
}
