// Package files_test holds the file system client to one behaviour on the local disk, the emulator and real HDFS.
package files_test

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"os"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

const blockSize = 1 << 20

// place is an empty folder and a client for it.
type place struct {
	*fs.Client
	dir fs.Path
}

func TestClientOnLocalDisk(t *testing.T) {
	testClient(t, func(t *testing.T) place {
		client, err := fs.New(conf.New())
		require.NoError(t, err)
		return place{client, fs.LocalPath(t.TempDir())}
	})
}

func TestClientOnEmulator(t *testing.T) {
	testClient(t, func(t *testing.T) place {
		cluster := &clusters.Cluster{Conf: emulator.StartT(t, emulator.Config{}).Conf()}
		return place{cluster.Files(t), cluster.TempDir(t)}
	})
}

func testClient(t *testing.T, newPlace func(*testing.T) place) {
	for name, test := range map[string]func(*testing.T, place){
		"create": testCreate, "seek": testSeek, "append": testAppend, "rename": testRename, "delete": testDelete,
		"missing": testMissing, "attributes": testAttributes, "glob": testGlob, "cancel": testCancel,
	} {
		t.Run(name, func(t *testing.T) { test(t, newPlace(t)) })
	}
}

func (p place) write(t *testing.T, name string, data []byte) fs.Path {
	t.Helper()
	path := p.dir.Join(name)
	require.NoError(t, p.WriteFile(t.Context(), path, data, fs.CreateOptions{BlockSize: blockSize}))
	return path
}

func (p place) read(t *testing.T, name string) string {
	t.Helper()
	data, err := p.ReadFile(t.Context(), p.dir.Join(name))
	require.NoError(t, err)
	return string(data)
}

func noise(length int) []byte {
	data := make([]byte, length)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func testCreate(t *testing.T, p place) {
	path := p.write(t, "new/parents/é f%20#", []byte("first"))
	assert.ErrorIs(t, p.WriteFile(t.Context(), path, []byte("second"), fs.CreateOptions{}), os.ErrExist)
	assert.Equal(t, "first", p.read(t, "new/parents/é f%20#"))
	require.NoError(t, p.WriteFile(t.Context(), path, nil, fs.CreateOptions{Overwrite: true}))
	assert.Empty(t, p.read(t, "new/parents/é f%20#"))
	assert.ErrorIs(t, p.Mkdirs(t.Context(), path, 0), os.ErrExist)
	assert.ErrorContains(t, p.Mkdirs(t.Context(), path.Join("a/b"), 0), "not a directory")
}

func testSeek(t *testing.T, p place) {
	data := noise(2*blockSize + 777)
	file, err := p.Open(t.Context(), p.write(t, "f", data))
	require.NoError(t, err)
	defer file.Close()
	// The third offset lies just past the second's place in its own block.
	for _, offset := range []int{0, blockSize + 100, 3000, blockSize - 10, len(data) - 1000, 513} {
		_, err := file.Seek(int64(offset), io.SeekStart)
		require.NoError(t, err)
		got := make([]byte, 1000)
		_, err = io.ReadFull(file, got)
		require.NoError(t, err)
		assert.Equal(t, data[offset:offset+1000], got, "offset %d", offset)
	}
	n, err := file.ReadAt(make([]byte, 10), int64(len(data)-4))
	assert.Equal(t, 4, n)
	assert.Equal(t, io.EOF, err)
	rest, err := io.ReadAll(file)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(data[1513:], rest), "ReadAt leaves the offset alone")

	small, err := p.Open(t.Context(), p.write(t, "small", data[:20]))
	require.NoError(t, err)
	defer small.Close()
	assert.NoError(t, iotest.TestReader(small, data[:20]))
}

func testAppend(t *testing.T, p place) {
	data := noise(blockSize + 5000)
	path := p.write(t, "f", data[:700])
	for _, part := range [][]byte{nil, data[700:blockSize], data[blockSize:]} {
		file, err := p.Append(t.Context(), path)
		require.NoError(t, err)
		_, err = file.Write(part)
		require.NoError(t, err)
		require.NoError(t, file.Close())
	}
	assert.True(t, string(data) == p.read(t, "f"))
}

func testRename(t *testing.T, p place) {
	ctx, a, b := t.Context(), p.write(t, "a", []byte("A")), p.write(t, "b", []byte("B"))
	assert.ErrorIs(t, p.Rename(ctx, a, b), os.ErrExist)
	assert.ErrorIs(t, p.Rename(ctx, a, p.dir.Join("no/parent")), os.ErrNotExist)
	assert.Error(t, p.Replace(ctx, a, p.write(t, "d/f", nil).Parent()))
	assert.ErrorContains(t, p.Rename(ctx, a, fs.Path{Scheme: "hdfs", Authority: "other", Path: "/a"}), "Wrong FS")
	require.NoError(t, p.Replace(ctx, a, b))
	assert.Equal(t, "A", p.read(t, "b"))
}

func testDelete(t *testing.T, p place) {
	folder := p.write(t, "d/f", nil).Parent()
	assert.ErrorContains(t, p.Delete(t.Context(), folder, false), "empty")
	require.NoError(t, p.Delete(t.Context(), folder, true))
	require.NoError(t, p.Delete(t.Context(), folder, true))
	entries, err := p.List(t.Context(), p.dir)
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func testMissing(t *testing.T, p place) {
	ctx, path := t.Context(), p.dir.Join("missing")
	errOf := func(_ any, err error) error { return err }
	for i, err := range []error{
		errOf(p.Stat(ctx, path)), errOf(p.List(ctx, path)), errOf(p.Open(ctx, path)), errOf(p.Append(ctx, path)),
		errOf(p.Blocks(ctx, path)), errOf(p.Glob(ctx, path)), p.SetPermission(ctx, path, 0o700), p.Rename(ctx, path, p.dir.Join("b")),
	} {
		assert.ErrorIs(t, err, os.ErrNotExist, "call %d", i)
		assert.ErrorContains(t, err, "/missing", "call %d", i)
	}
}

func testAttributes(t *testing.T, p place) {
	path, when := p.write(t, "f", []byte("abc")), time.UnixMilli(1_700_000_000_123)
	require.NoError(t, p.SetTimes(t.Context(), path, when, time.Time{}))
	require.NoError(t, p.SetPermission(t.Context(), path, 0o666))
	entries, err := p.ListLocated(t.Context(), p.dir)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	status := entries[0]
	assert.Equal(t, p.Qualify(path), status.Path)
	assert.Equal(t, "rw-rw-rw-", status.Permission.String())
	assert.True(t, when.Equal(status.ModTime), status.ModTime)
	require.Len(t, status.Blocks, 1)
	assert.EqualValues(t, 3, status.Blocks[0].Length)
	assert.NotEmpty(t, status.Blocks[0].Hosts)
}

func testGlob(t *testing.T, p place) {
	for _, name := range []string{"a/1", "a/2", "a-b/1", "b/c/3", "file", "x,y"} {
		p.write(t, name, nil)
	}
	for pattern, want := range map[string][]string{
		"*/1": {"a-b/1", "a/1"}, "{b/c,a}/[!1]": {"a/2", "b/c/3"}, "?": {"a", "b"}, "{file,none}": {"file"},
		"x,y": {"x,y"}, "file/*": nil, "none/*": nil, "a/[0-1]": {"a/1"},
	} {
		matches, err := p.Glob(t.Context(), p.dir.Join(pattern))
		require.NoError(t, err, pattern)
		var got []string
		for _, match := range matches {
			got = append(got, match.Path.Path[len(p.dir.Path)+1:])
		}
		assert.Equal(t, want, got, pattern)
	}
}

func testCancel(t *testing.T, p place) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reader, err := p.Open(ctx, p.write(t, "old", noise(100_000)))
	require.NoError(t, err)
	defer reader.Close()
	writer, err := p.Create(ctx, p.dir.Join("new"), fs.CreateOptions{})
	require.NoError(t, err)
	_, err = io.CopyN(writer, reader, 70_000)
	require.NoError(t, err)

	cancel()
	_, err = reader.Read(make([]byte, 1))
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorIs(t, writer.Close(), context.Canceled)
}
