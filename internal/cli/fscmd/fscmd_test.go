package fscmd

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
