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

func TestEventsPastTheLimitsAreRefused(t *testing.T) {
	limittest.Cap(t)
	for want, file := range map[string]string{
		"more than 100000 values": "Avro-Binary\n" + `{"type":"array","items":"null"}` + "\n\xfe\xff\xff\xff\x0f" + string(make([]byte, 1<<20)),
		"nested too deep":         "Avro-Binary\n" + `{"type":"record","name":"r","fields":[{"name":"f","type":"r"}]}` + "\n" + string(make([]byte, 100)),
		"more than 1000000 tasks": "Avro-Json\n\n" + `{"type":"JOB_INITED","event":{"a":{"totalMaps":9223372036854775807,"totalReduces":1}}}` +
			`{"type":"JOB_FINISHED","event":{"a":{}}}`,
	} {
		_, err := parseHistory([]byte(file))
		assert.ErrorContains(t, err, want)
	}
}
