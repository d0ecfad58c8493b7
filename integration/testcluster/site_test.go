package testcluster

import (
	"flag"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite docker/conf")

func TestComposeHasTheSameSiteFiles(t *testing.T) {
	const dir = "../../docker/conf/"
	site := hadoopSite(strconv.Itoa)
	if *update {
		require.NoError(t, site.WriteDir(dir))
	}
	files, err := site.SiteFiles()
	require.NoError(t, err)
	require.Len(t, files, 5)
	for name, want := range files {
		got, err := os.ReadFile(dir + name)
		require.NoError(t, err)
		assert.Equal(t, string(want), string(got), "go test -update rewrites %s", name)
	}
}

func TestKindsThatCannotStart(t *testing.T) {
	for _, variable := range []string{"HADOOP_CONF_DIR", "YARN_CONF_DIR", "HADOOP_HOME"} {
		t.Setenv(variable, "")
	}
	for kind, cause := range map[string]string{"existing": "HADOOP_CONF_DIR", "dokcer": "takes embedded, bobbin, hadoop or existing"} {
		t.Setenv("BOBBIN_CLUSTER", kind)
		_, err := Start(t.Context(), Config{})
		assert.ErrorContains(t, err, cause)
	}
}
