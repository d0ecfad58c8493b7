package doctor

import (
	"archive/zip"
	"context"
	"errors"
	"maps"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
)

func healthy(changes map[string]string) *conf.Conf {
	values := map[string]string{
		defaultFSKey: "hdfs://nn.invalid:8020", rmHostKey: "rm.invalid", frameworkKey: "yarn",
		auxServicesKey: "mapreduce_shuffle", whitelistKey: "JAVA_HOME,HADOOP_MAPRED_HOME",
	}
	maps.Copy(values, changes)
	return conf.FromMap(values)
}

func TestSettings(t *testing.T) {
	assert.Empty(t, Site(healthy(map[string]string{"mapreduce.application.classpath": "${PWD}/*,{{A}}<CPS>$B", masterOptsKey: "-Xmx1g -Xloggc:gc-%p-%t.log"})))
	for _, c := range []struct {
		changes  map[string]string
		family   Family
		severity Severity
		says     string
	}{
		{map[string]string{defaultFSKey: "hdfs://name_node:8020"}, WrongEndpoint, Error, "underscore"},
		{map[string]string{defaultFSKey: "hdfs://nn.invalid:9870"}, WrongEndpoint, Warning, "-D fs.defaultFS=hdfs://nn.invalid:8020"},
		{map[string]string{defaultFSKey: "file:///"}, ConfigNotLoaded, Error, "this machine's disk"},
		{map[string]string{frameworkKey: "local"}, ConfigNotLoaded, Warning, "inside the client"},
		{map[string]string{defaultFSKey: "hdfs://prod", "dfs.nameservices": "prod", "dfs.ha.namenodes.prod": "a"}, HAName, Error, "dfs.namenode.rpc-address.prod.a"},
		{map[string]string{"hadoop.security.authentication": "kerberos"}, Kerberos, Error, "dfs.namenode.kerberos.principal"},
		{map[string]string{"yarn.application.classpath": `%HADOOP_HOME%\lib\*;%HADOOP_CONF_DIR%`}, WindowsSyntax, Error, "{{HADOOP_HOME}}/lib/*,{{HADOOP_CONF_DIR}}"},
		{map[string]string{masterOptsKey: "-Ddb.password=hunter2 -Dv=${hdp.version}"}, UnresolvedVariable, Error, "password=<redacted>"},
		{map[string]string{"mapreduce.map.memory.mb": "1024", "mapred.child.java.opts": "-Xmx2g"}, ContainerMemoryKill, Warning, "-D mapreduce.map.memory.mb=2560"},
		{map[string]string{whitelistKey: "JAVA_HOME"}, FrameworkClasspathMissing, Warning, masterEnvKey},
		{map[string]string{auxServicesKey: "spark_shuffle"}, ShuffleServiceMissing, Warning, "yarn-site.xml"},
	} {
		findings := Site(healthy(c.changes))
		require.NotEmpty(t, findings, c.changes)
		assert.Equal(t, c.family, findings[0].ID, c.changes)
		assert.Equal(t, c.severity, findings[0].Severity, c.changes)
		assert.Contains(t, findings.String(), c.says)
	}
}

func TestEachMissingFileIsNamed(t *testing.T) {
	for _, name := range []string{"core-site.xml", "yarn-site.xml", "mapred-site.xml"} {
		dir := t.TempDir()
		require.NoError(t, healthy(nil).WriteDir(dir))
		require.NoError(t, os.Remove(filepath.Join(dir, name)))
		settings, err := conf.Load(dir)
		require.NoError(t, err)
		findings := Site(settings)
		require.True(t, findings.HasError())
		assert.Equal(t, ConfigNotLoaded, findings[0].ID)
		assert.Contains(t, findings[0].Cause, "has no "+name)
	}
}

func TestKeyInTheWrongFileIsShownWithItsLine(t *testing.T) {
	file := filepath.Join(t.TempDir(), "mapred-site.xml")
	require.NoError(t, os.WriteFile(file, []byte("<configuration>\n<property name='"+rmHostKey+"' value='rm'/></configuration>"), 0o644))
	settings, err := conf.Load(filepath.Dir(file))
	require.NoError(t, err)
	assert.Equal(t, []Evidence{{Source: file, Line: 2, Key: rmHostKey, Text: "rm"}}, Site(settings)[0].Evidence)
}

func TestNoDefaultAddressIsDialled(t *testing.T) {
	dial := WithDialer(func(_ context.Context, _, address string) (net.Conn, error) {
		t.Error("dialled", address)
		return nil, errors.ErrUnsupported
	})
	for _, settings := range []*conf.Conf{conf.New(), conf.FromMap(map[string]string{frameworkKey: "yarn"})} {
		findings, err := Cluster(t.Context(), settings, dial)
		require.NoError(t, err)
		assert.Equal(t, ConfigNotLoaded, findings[0].ID)
	}
}

func TestNameThatDoesNotResolve(t *testing.T) {
	dial := WithDialer(func(_ context.Context, _, address string) (net.Conn, error) {
		host, _, _ := net.SplitHostPort(address)
		return nil, &net.DNSError{Name: host, Err: "no such host", IsNotFound: true}
	})
	for uri, want := range map[string]Family{"hdfs://prod": HAName, "hdfs://prod:8020": WrongEndpoint, "hdfs://nn.invalid": WrongEndpoint} {
		findings, err := Cluster(t.Context(), conf.FromMap(map[string]string{defaultFSKey: uri}), dial)
		require.NoError(t, err)
		assert.Equal(t, want, findings[0].ID, uri)
	}
}

func writeJar(t *testing.T, entry, content string) string {
	file, err := os.CreateTemp(t.TempDir(), "*.jar")
	require.NoError(t, err)
	archive := zip.NewWriter(file)
	class, err := archive.Create(entry)
	require.NoError(t, err)
	_, err = class.Write([]byte(content))
	require.NoError(t, errors.Join(err, archive.Close(), file.Close()))
	return filepath.ToSlash(file.Name())
}

func TestJobsFiles(t *testing.T) {
	own, same, stale := writeJar(t, "a/Map.class", "new"), writeJar(t, "a/Map.class", "new"), writeJar(t, "a/Map.class", "old")
	const mapper = "mapreduce.job.map.class"
	assert.Empty(t, Job(healthy(map[string]string{mapper: "a.Map", jarKey: own, "tmpjars": same})))
	assert.Empty(t, Job(healthy(map[string]string{mapper: "b.Map", jarKey: own, "tmpjars": "hdfs:///lib.jar"})))
	for want, changes := range map[Family]map[string]string{
		JarConflict:            {jarKey: own, "tmpjars": stale},
		UserCodeMissing:        {mapper: "b.Map", jarKey: own},
		StreamingCommandFailed: {"stream.map.streamprocessor": "python3+map.py"},
	} {
		findings := Job(healthy(changes))
		require.Len(t, findings, 1, want)
		assert.Equal(t, want, findings[0].ID)
	}
}

func TestExplainKeepsTheError(t *testing.T) {
	unknown, known := errors.New("something else"), errors.New("launch_container.sh: bad substitution")
	settings := healthy(map[string]string{"yarn.application.classpath": "/usr/hdp/${hdp.version}/*"})
	assert.Same(t, unknown, Explain(unknown, settings))
	err := Explain(known, settings)
	assert.ErrorIs(t, err, known)
	assert.ErrorContains(t, err, "yarn.application.classpath = /usr/hdp/${hdp.version}/*")
	assert.Same(t, err, Explain(err, settings))
}
