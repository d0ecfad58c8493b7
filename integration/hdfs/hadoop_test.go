//go:build hadoop

package hdfs

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

var record = flag.Bool("record", false, "rewrite the scenarios with what real Hadoop answers")

func TestScenariosOnHadoop(t *testing.T) {
	eachScenario(t, "testdata/*.txt", func(t *testing.T, file string) {
		t.Parallel()
		checkOrRecord(t, clusters.Real(t).Conf, file)
	})
}

func checkOrRecord(t *testing.T, site *conf.Conf, file string) {
	if !*record {
		check(t, site, file)
		return
	}
	_, played := play(t, site, file)
	require.NoError(t, os.WriteFile(file, []byte(strings.Join(played, "\n")+"\n"), 0o644))
}
