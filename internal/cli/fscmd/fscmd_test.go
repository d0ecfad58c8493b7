package fscmd

import (
	"bytes"
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/cli/command"
)

func TestHumanSize(t *testing.T) {
	for n, want := range map[int64]string{
		1023: "1023", 1024: "1 K", 1025: "1.0 K", 1280: "1.3 K", 1<<20 - 1: "1.0 M", 5 << 40: "5 T", -1536: "-1.5 K",
	} {
		assert.Equal(t, want, humanSize(n))
	}
}

func TestInterruptedPutLeavesTheTargetAsItWas(t *testing.T) {
	dir := t.TempDir()
	target := filepath.Join(dir, "f")
	require.NoError(t, os.WriteFile(target, []byte("old"), 0o644))
	ctx, interrupt := context.WithCancel(t.Context())
	stdin, typed := io.Pipe()
	defer typed.Close()
	go func() {
		for range 3 { // the third write ends only when the first has been copied
			_, _ = typed.Write([]byte("new"))
		}
		interrupt()
	}()

	var stderr bytes.Buffer
	cmd := Command()
	cmd.SetArgs([]string{"-fs", "file:///", "-put", "-f", "-", target})
	cmd.SetIn(stdin)
	cmd.SetErr(&stderr)
	cmd.SilenceUsage = true
	assert.Equal(t, &command.Exit{Status: 130}, cmd.ExecuteContext(ctx))
	assert.Contains(t, stderr.String(), "put: Interrupted")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
	text, err := os.ReadFile(target)
	require.NoError(t, err)
	assert.Equal(t, "old", string(text))
}

func TestTwoCopiesToOneLocalNameDoNotMix(t *testing.T) {
	dir := t.TempDir()
	target := filepath.Join(dir, "f")
	put := func(stdin io.Reader) error {
		cmd := Command()
		cmd.SetArgs([]string{"-fs", "file:///", "-put", "-f", "-", target})
		cmd.SetIn(stdin)
		return cmd.ExecuteContext(t.Context())
	}
	require.NoError(t, os.WriteFile(target, []byte("old"), 0o644))
	stdin, typed := io.Pipe()
	slow := make(chan error)
	go func() { slow <- put(stdin) }()
	for range 3 { // the third write ends only when the first has been copied
		_, _ = typed.Write([]byte("slow "))
	}
	holds := func(want string) {
		text, err := os.ReadFile(target)
		require.NoError(t, err)
		assert.Equal(t, want, string(text))
	}

	require.NoError(t, put(strings.NewReader("quick")))
	holds("quick")
	typed.Close()
	require.NoError(t, <-slow)
	holds("slow slow slow ")
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, left, 1)
}

func TestABrokenPipelineLeavesTheTargetAsItWas(t *testing.T) {
	site := emulator.StartT(t, emulator.Config{}).Conf()
	target := fs.Path{Path: "/f"}
	files, err := fs.New(site, fs.WithDialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if address == site.Get("dfs.datanode.address") {
			conn = &breakingConn{Conn: conn, room: 100_000}
		}
		return conn, err
	}))
	require.NoError(t, err)
	defer files.Close()
	require.NoError(t, files.WriteFile(t.Context(), target, []byte("old"), fs.CreateOptions{}))

	for _, size := range []int{120_000, 1 << 20} { // it breaks in Close, and in Write
		s := &shell{ctx: t.Context(), files: files}
		err = s.replace(item{Status: fs.Status{Path: target}, exists: true}, func(w io.Writer) error {
			_, err := w.Write(make([]byte, size))
			return err
		})
		assert.ErrorContains(t, err, "the DataNode at "+site.Get("dfs.datanode.address"))
		left, err := files.List(t.Context(), target.Parent())
		require.NoError(t, err)
		assert.False(t, slices.ContainsFunc(left, func(s fs.Status) bool { return strings.HasSuffix(s.Path.Path, copyingSuffix) }))
		text, err := files.ReadFile(t.Context(), target)
		require.NoError(t, err)
		assert.Equal(t, "old", string(text))
	}
}

// breakingConn ends when it has been given more than it has room for.
type breakingConn struct {
	net.Conn
	room int
}

func (c *breakingConn) Write(b []byte) (int, error) {
	if c.room -= len(b); c.room < 0 {
		c.Close()
	}
	return c.Conn.Write(b)
}

func FuzzParseOptions(f *testing.F) {
	f.Add(uint8(0), "-t", "--", "-f")
	f.Fuzz(func(t *testing.T, which uint8, a, b, c string) {
		v := verbs()[int(which)%len(verbs())]
		if given, args, err := parseOptions(v, []string{a, b, c}); err == nil {
			assert.LessOrEqual(t, len(given)+len(args), 3)
			assert.GreaterOrEqual(t, len(args), v.fewest)
		}
	})
}

func FuzzFindTerms(f *testing.F) {
	f.Add("-name a*{b,c} -a -print0")
	f.Add("( -iname [a-")
	f.Fuzz(func(t *testing.T, line string) {
		if terms, err := new(shell).parseTerms(strings.Split(line, " ")); err == nil {
			assert.NotEmpty(t, terms, "one at least prints")
		}
	})
}
