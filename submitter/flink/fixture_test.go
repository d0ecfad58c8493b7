package flink_test

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/submitter/flink"
)

const entryPoints = "org/apache/flink/yarn/entrypoint/"

func write(t *testing.T, path, content string) string {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// jarOf is a jar with that manifest and those empty classes.
func jarOf(t *testing.T, manifest string, classes ...string) string {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	entry, err := archive.Create("META-INF/MANIFEST.MF")
	require.NoError(t, err)
	_, err = entry.Write([]byte(manifest))
	require.NoError(t, err)
	for _, class := range classes {
		_, err := archive.Create(class + ".class")
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return content.String()
}

// distribution has the layout of a Flink release, with a job beside it.
type distribution struct {
	home string
	job  flink.Job
}

func newDistribution(t *testing.T, version string) distribution {
	d := distribution{home: t.TempDir()}
	configFile := "config.yaml"
	if version < "1.19" {
		configFile = "flink-conf.yaml"
	}
	for name, content := range map[string]string{
		"conf/" + configFile:    "jobmanager.memory.process.size: 1600m\ntaskmanager.memory.process.size: 1728m\ntaskmanager.host: localhost\n",
		"conf/log4j.properties": "rootLogger.level = INFO",
		"lib/table.jar":         jarOf(t, ""),
		"plugins/jmx/jmx.jar":   jarOf(t, ""),
		"lib/flink-dist-" + version + ".jar": jarOf(t, "Implementation-Version: "+version,
			entryPoints+"YarnApplicationClusterEntryPoint", entryPoints+"YarnSessionClusterEntrypoint"),
	} {
		write(t, d.path(name), content)
	}
	d.job.Jar = write(t, d.path("job.jar"), jarOf(t, "Main-Class: Job"))
	return d
}

func (d distribution) path(name string) string { return filepath.Join(d.home, name) }

// client has the distribution's configuration with these KEY=VALUE settings over it.
func (d distribution) client(t *testing.T, site *conf.Conf, settings []string, options ...flink.Option) *flink.Client {
	t.Helper()
	config, err := flink.LoadConfig(flink.Installation{Home: d.home})
	require.NoError(t, err)
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		config.Set(key, value)
	}
	client, err := flink.New(site, config, options...)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

// offline is a client that reaches nothing.
func (d distribution) offline(t *testing.T, settings []string, options ...flink.Option) *flink.Client {
	t.Helper()
	refuse := func(context.Context, string, string) (net.Conn, error) { return nil, errors.New("offline") }
	options = append([]flink.Option{flink.WithUser("ann"), flink.WithDialer(refuse)}, options...)
	return d.client(t, conf.FromMap(map[string]string{"fs.defaultFS": "hdfs://nn:8020"}), settings, options...)
}
