//go:build full

package production

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// runsFlink runs a job whose TaskManager writes to HDFS, first on tokens alone and then with a keytab.
func runsFlink(t *testing.T, cluster *clusters.Production) {
	f, home := clusters.InstallFlink(t, "1.20.3"), cluster.Files(t).Home()
	count := func(name string, options ...string) {
		out := home.Join(name).String()
		options = append(options, "--wait", "-Dsecurity.kerberos.krb5-conf.path="+cluster.File("krb5.conf"))
		clusters.Run(t, f.Bobbin(t, cluster.Cluster, append(f.Start("application", options...), f.Jar, "wordcount", out)...)).MustSucceed(t)
		t.Setenv("KRB5CCNAME", cluster.File("alice.ccache"))
		assert.Contains(t, cluster.Run(t, "bobbin", "fs", "-cat", out).MustSucceed(t).Stdout, "thread\t300")
	}
	count("flink-by-ticket")
	t.Setenv("KRB5CCNAME", filepath.Join(t.TempDir(), "none"))
	count("flink-by-keytab", "-Dsecurity.kerberos.login.keytab="+cluster.File("keytabs/alice.keytab"), "-Dsecurity.kerberos.login.principal=alice")
}
