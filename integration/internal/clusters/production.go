package clusters

import (
	"path/filepath"
	"strconv"
	"testing"
)

// Production is a private real Hadoop with Kerberos, high availability or both.
type Production struct {
	*Cluster
	dir string
}

// StartProduction runs scripts/reference/production, of the kind "kerberos" or "ha", on the 30 ports from the given
// one. The options are a protection level, then KEY=VALUE settings. For the rest of the test, this process and its
// commands hold the ticket of the user alice.
func StartProduction(t testing.TB, kind string, port int, options ...string) *Production {
	t.Helper()
	dir := t.TempDir()
	script := Path(t, "scripts/reference/production")
	t.Cleanup(func() { cleanUp(t, script, "stop", dir) })
	Run(t, Command(t, script, append([]string{kind, dir, strconv.Itoa(port)}, options...)...)).MustSucceed(t)
	p := &Production{Cluster: load(t, dir), dir: dir}
	if p.Conf.Get("hadoop.security.authentication") == "kerberos" {
		t.Setenv("KRB5_CONFIG", p.File("krb5.conf"))
		t.Setenv("KRB5CCNAME", p.File("alice.ccache"))
		t.Setenv("JAVA_TOOL_OPTIONS", "-Djava.security.krb5.conf="+p.File("krb5.conf"))
	}
	return p
}

// File is one of the cluster's own files, such as "keytabs/alice.keytab" or "ca.pem".
func (p *Production) File(name string) string {
	return filepath.Join(p.dir, name)
}

// Failover makes the other NameNode and ResourceManager the active ones.
func (p *Production) Failover(t testing.TB) {
	t.Helper()
	Run(t, Command(t, Path(t, "scripts/reference/production"), "failover", p.dir)).MustSucceed(t)
}
