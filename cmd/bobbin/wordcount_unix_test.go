//go:build unix

package main

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestWordCountOfRealText(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), "sh", "testdata/count-go-source.sh", t.TempDir(), "src/text").CombinedOutput()
	require.NoError(t, err, "%s", out)
}
