//go:build unix

package main

import (
	"archive/zip"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/manual"
)

// desk is what the manual takes its reader to have: a folder with the files that a block names, and mostly a cluster.
type desk struct {
	t   *testing.T
	dir string
	env []string
}

const (
	sampleLog  = "INFO started\nERROR disk full\n"
	smallJob   = "bobbin streaming -input /logs -output /report -mapper cat -reducer NONE"
	endlessJob = `<configuration>
	<property name="mapred.input.dir" value="/logs"/>
	<property name="mapred.output.dir" value="/slow"/>
	<property name="mapred.mapper.class" value="org.apache.hadoop.streaming.PipeMapper"/>
	<property name="mapred.map.runner.class" value="org.apache.hadoop.streaming.PipeMapRunner"/>
	<property name="stream.map.streamprocessor" value="sleep+600"/>
	<property name="mapreduce.job.reduces" value="0"/>
</configuration>`
	// sampleBzip2 is "a\n", compressed.
	sampleBzip2 = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x63\x3e\xd6\xe2\x00\x00\x00\xc1\x00\x00\x10\x20\x00\x20\x00\x21\x00\x82\xb1\x77\x24\x53\x85\x09\x06\x33\xed\x6e\x20"
)

func newDesk(t *testing.T, block manual.Block) *desk {
	d := &desk{t: t, dir: t.TempDir()}
	for name, text := range map[string]string{
		"LICENSE": "Apache License\n", "README.md": sampleLog, "words.txt": sampleLog, "logs/app.log": sampleLog,
		"submit.sh":             "#!/bin/sh\nfor try in 1 2 3; do bobbin fs -put words.txt / && exit; done; exit 1\n",
		"submit-nightly-report": "#!/bin/sh\nbobbin fs -put logs / && " + smallJob + "\n",
		"job.xml":               endlessJob,
	} {
		d.write(name, text)
	}
	if strings.Contains(block.Text, "flink") {
		d.jar("job.jar", "Job")
		d.jar("flink/lib/flink-dist-1.20.3.jar", "org.apache.flink.yarn.entrypoint.YarnApplicationClusterEntryPoint")
		d.write("flink/conf/config.yaml", "jobmanager.memory.process.size: 1g\ntaskmanager.memory.process.size: 2g\n")
		d.env = append(d.env, "FLINK_HOME="+filepath.Join(d.dir, "flink"))
	}
	if strings.Contains(block.Text, "cluster-ca.pem") {
		server := httptest.NewTLSServer(nil)
		server.Close()
		d.write("cluster-ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	}
	if !slices.Contains([]string{"README.md", "docs/engine.md"}, block.Page) {
		d.startCluster(block)
	}
	return d
}

func (d *desk) startCluster(block manual.Block) {
	cluster := emulator.StartT(d.t, emulator.Config{Stubs: []emulator.Stub{{Name: "flink", Life: emulator.Finishes}}})
	site := filepath.Join(d.dir, "site")
	if block.Page == "docs/docker.md" {
		site = filepath.Join(d.dir, "docker/conf")
	}
	require.NoError(d.t, cluster.Conf().WriteDir(site))
	d.env = append(d.env, "HADOOP_CONF_DIR="+site)

	files, err := fs.New(cluster.Conf())
	require.NoError(d.t, err)
	defer files.Close()
	stored := map[string]string{"/logs/app.log": sampleLog, files.Home().Path + "/logs/app.log": sampleLog, files.Home().Path + "/docs/a": sampleLog}
	if block.Page == "docs/fs.md" {
		stored = map[string]string{"/in/a.txt": sampleLog, "/backup/old.txt": sampleLog, "/out/part-00000.bz2": sampleBzip2}
	}
	for path, text := range stored {
		require.NoError(d.t, files.WriteFile(d.t.Context(), fs.Path{Path: path}, []byte(text), fs.CreateOptions{}))
	}
	namesAJob := strings.Contains(block.Text, "_0001") || strings.Contains(block.Text, "APP_ID")
	if namesAJob && !strings.Contains(block.Text, "bobbin up") {
		d.sh(smallJob)
	}
}

func (d *desk) write(name, text string) {
	path := filepath.Join(d.dir, name)
	require.NoError(d.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(d.t, os.WriteFile(path, []byte(text), 0o755))
}

// jar writes a jar with an empty main class, which is all that a node looks for.
func (d *desk) jar(name, mainClass string) {
	var data strings.Builder
	jar := zip.NewWriter(&data)
	manifest, err := jar.Create("META-INF/MANIFEST.MF")
	require.NoError(d.t, err)
	_, err = manifest.Write([]byte("Main-Class: " + mainClass + "\n"))
	require.NoError(d.t, err)
	_, err = jar.Create(strings.ReplaceAll(mainClass, ".", "/") + ".class")
	require.NoError(d.t, err)
	require.NoError(d.t, jar.Close())
	d.write(name, data.String())
}
