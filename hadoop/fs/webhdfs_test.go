package fs_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
)

// bothWays gives two clients of one cluster.
func bothWays(t *testing.T) (overRPC, overHTTP *fs.Client, webAddress string) {
	site := emulator.StartT(t, emulator.Config{Settings: map[string]string{"dfs.ls.limit": "2"}}).Conf()
	overRPC = newClient(t, site)
	site.Set("bobbin.transport", "http")
	return overRPC, newClient(t, site), site.Get("dfs.namenode.http-address")
}

func TestWebHDFSSeesWhatRPCSees(t *testing.T) {
	overRPC, overHTTP, _ := bothWays(t)
	ctx, dir := t.Context(), fs.Path{Path: "/a b+c;d%41?ü"}
	require.NoError(t, overHTTP.Mkdirs(ctx, dir.Join("sub"), 0o750))
	require.NoError(t, overHTTP.WriteFile(ctx, dir.Join("empty"), nil, fs.CreateOptions{}))
	require.NoError(t, overHTTP.WriteFile(ctx, dir.Join("x"), make([]byte, 1<<20+1), fs.CreateOptions{BlockSize: 1 << 20, Replication: 2, Permission: 0o640}))
	require.NoError(t, overHTTP.Rename(ctx, dir.Join("x"), dir.Join("y&z")))
	require.NoError(t, overHTTP.SetOwner(ctx, dir.Join("empty"), "bo", ""))
	require.NoError(t, overHTTP.SetPermission(ctx, dir.Join("sub"), fs.Sticky|0o777))
	require.NoError(t, overHTTP.SetTimes(ctx, dir.Join("empty"), time.UnixMilli(5000), time.Time{}))

	want, err := overRPC.ListLocated(ctx, dir)
	require.NoError(t, err)
	got, err := overHTTP.ListLocated(ctx, dir)
	require.NoError(t, err)
	require.Len(t, got, 3)
	assert.Equal(t, want[1:], got[1:])
	assert.Equal(t, []any{"bo", int64(5000)}, []any{got[0].Owner, got[0].ModTime.UnixMilli()})
	assert.Equal(t, []any{fs.Permission(0o640), 2, 2}, []any{got[2].Permission, got[2].Replication, len(got[2].Blocks)})

	assert.ErrorIs(t, overHTTP.Rename(ctx, dir.Join("empty"), dir.Join("y&z")), os.ErrExist)
	assert.ErrorIs(t, overHTTP.WriteFile(ctx, dir.Join("empty"), make([]byte, 8<<20), fs.CreateOptions{}), os.ErrExist)
	require.NoError(t, overHTTP.Delete(ctx, dir, true))
	_, err = overHTTP.Stat(ctx, dir)
	assert.ErrorIs(t, err, os.ErrNotExist)
	_, err = overHTTP.Checksum(ctx, dir)
	assert.ErrorIs(t, err, errors.ErrUnsupported)
}

func TestWebHDFSPathsAreReadAndAppendedTo(t *testing.T) {
	files, _, address := bothWays(t)
	p, half := parse(t, "webhdfs://"+address+"/file"), strings.Repeat("warp and weft\n", 3)
	require.NoError(t, files.WriteFile(t.Context(), p, []byte(half), fs.CreateOptions{}))
	w, err := files.Append(t.Context(), p)
	require.NoError(t, err)
	_, err = io.WriteString(w, half)
	require.NoError(t, errors.Join(err, w.Close()))

	r, err := files.Open(t.Context(), p)
	require.NoError(t, err)
	defer r.Close()
	assert.NoError(t, iotest.TestReader(r, []byte(half+half)))
}

func TestAnInterruptedUploadIsNoSuccess(t *testing.T) {
	_, files, _ := bothWays(t)
	ctx, interrupt := context.WithCancel(t.Context())
	w, err := files.Create(ctx, newFile, fs.CreateOptions{})
	require.NoError(t, err)
	_, err = w.Write([]byte("half"))
	require.NoError(t, err)
	interrupt()
	assert.ErrorIs(t, w.Close(), context.Canceled)
}

func TestWebHDFSKeepsToTheNameNodesTrash(t *testing.T) {
	site := emulator.StartT(t, emulator.Config{Settings: map[string]string{"fs.trash.interval": "60"}}).Conf()
	site.Set("fs.trash.interval", "0")
	site.Set("bobbin.transport", "http")
	files := newClient(t, site)
	require.NoError(t, files.WriteFile(t.Context(), oldFile, nil, fs.CreateOptions{}))
	moved, err := files.MoveToTrash(t.Context(), oldFile)
	require.NoError(t, err)
	assert.Equal(t, files.Home().Join(".Trash/Current/old"), moved)
}

func TestWebHDFSSummariesCountReplicas(t *testing.T) {
	overRPC, overHTTP, _ := bothWays(t)
	require.NoError(t, overRPC.WriteFile(t.Context(), newFile, []byte("four"), fs.CreateOptions{Replication: 3}))
	for _, p := range []fs.Path{newFile, newFile.Parent()} {
		want, err := overRPC.Summarize(t.Context(), p)
		require.NoError(t, err)
		got, err := overHTTP.Summarize(t.Context(), p)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		assert.EqualValues(t, 12, got.SpaceConsumed)
	}
}

func TestTheNameNodeDecidesAccessEitherWay(t *testing.T) {
	site := emulator.StartT(t, emulator.Config{}).Conf()
	require.NoError(t, newClient(t, site).WriteFile(t.Context(), oldFile, nil, fs.CreateOptions{}))
	for _, transport := range []string{"rpc", "http"} {
		site.Set("bobbin.transport", transport)
		files := newClient(t, site, fs.WithUser("a-stranger"))
		assert.NoError(t, files.CheckAccess(t.Context(), oldFile, 4), transport)
		assert.ErrorIs(t, files.CheckAccess(t.Context(), oldFile, 2), os.ErrPermission, transport)
	}
}

func TestARenameThatHttpFSAnswersWithFalseIsNoSuccess(t *testing.T) {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"boolean":%t}`, r.FormValue("destination") == newFile.Path)
	}))
	defer gateway.Close()
	files := newClient(t, conf.FromMap(map[string]string{"fs.defaultFS": "webhdfs://" + gateway.Listener.Addr().String()}))
	assert.NoError(t, files.Rename(t.Context(), oldFile, newFile))
	assert.ErrorContains(t, files.Replace(t.Context(), newFile, oldFile), "Could not rename")
}
