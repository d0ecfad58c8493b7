package history

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestFilesPastTheLimitsAreNotRead(t *testing.T) {
	limittest.Cap(t)
	files, err := fs.New(conf.New())
	require.NoError(t, err)
	defer files.Close()
	_, err = new(Server).load(t.Context(), files, fs.Status{Length: maxFileSize + 1})
	assert.ErrorContains(t, err, "larger than the limit of 256 MB")

	name := filepath.Join(t.TempDir(), "job_1_0001"+confSuffix)
	limittest.Grow(t, name, env.MaxJobXML+1)
	_, err = readConf(t.Context(), files, fs.LocalPath(name))
	assert.ErrorContains(t, err, "_conf.xml is larger than the limit of 64 MB")
}
