package archive

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestImpliedFoldersCountAsEntries(t *testing.T) {
	for _, entry := range []string{"file=1", ""} {
		_, err := unpacked(t, "a.zip", zipOf(t, strings.Repeat("a/", 20)+entry), "")
		assert.ErrorContains(t, err, "more than 10 entries")
	}
}

func TestABombIsRefusedBeforeItIsExpanded(t *testing.T) {
	limittest.Cap(t)
	var header bytes.Buffer
	require.NoError(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "a", Size: 2 << 30}))
	file := filepath.Join(t.TempDir(), "a.tgz")
	require.NoError(t, os.WriteFile(file, gzipped(t, header.Bytes()), 0o600))
	assert.ErrorContains(t, Unpack(t.Context(), file, file+".out", ""), "expands to more than 1073")
}
