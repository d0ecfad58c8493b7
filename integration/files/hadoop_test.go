//go:build hadoop

package files_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

func TestClientOnHadoop(t *testing.T) {
	cluster := clusters.Real(t)
	testClient(t, func(t *testing.T) place { return place{cluster.Files(t), cluster.TempDir(t)} })
}

func TestErasureCodedFolderIsRefusedAndLosesNothing(t *testing.T) {
	cluster := clusters.Real(t)
	p := place{cluster.Files(t), cluster.TempDir(t)}
	replicated, coded := p.write(t, "replicated", []byte("kept")), p.dir.Join("coded")
	cluster.Run(t, "hdfs", "org.apache.hadoop.hdfs.tools.ECAdmin", "-setPolicy", "-path", p.dir.Path, "-policy", "RS-6-3-1024k").MustSucceed(t)
	cluster.Run(t, "hadoop", "fs", "-touchz", coded.Path).MustSucceed(t)

	_, openErr := p.Open(t.Context(), coded)
	_, appendErr := p.Append(t.Context(), coded)
	for _, err := range []error{
		openErr, appendErr, p.WriteFile(t.Context(), p.dir.Join("new"), nil, fs.CreateOptions{}),
		p.WriteFile(t.Context(), replicated, nil, fs.CreateOptions{Overwrite: true}),
	} {
		assert.ErrorContains(t, err, "is erasure coded")
	}
	assert.Equal(t, "kept", p.read(t, "replicated"))
	entries, err := p.List(t.Context(), p.dir)
	require.NoError(t, err)
	assert.Len(t, entries, 2)
}
