//go:build hadoop && full

package mapreduce

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// buildJar compiles Java sources, by class name, into a jar.
func buildJar(t *testing.T, sources map[string]string) string {
	dir := t.TempDir()
	for class, source := range sources {
		require.NoError(t, os.WriteFile(filepath.Join(dir, class+".java"), []byte(source), 0o644))
	}
	build := clusters.Command(t, "sh", "-c", `javac -proc:none -cp "$0" *.java && jar cf own.jar *.class`, clusters.HadoopJar(t, "mapreduce/*-client-core-*.jar"))
	build.Dir = dir
	clusters.Run(t, build).MustSucceed(t)
	return filepath.Join(dir, "own.jar")
}

// These families need a JVM to provoke. Each job follows the cure of the one before.
func TestDoctorOnJavaJobs(t *testing.T) {
	t.Parallel()
	stale := buildJar(t, map[string]string{"Lib": "public class Lib {}"})
	own := buildJar(t, map[string]string{
		"Lib": "public class Lib { static void call() {} }",
		"Own": "public class Own extends org.apache.hadoop.mapreduce.Mapper<Object, Object, Object, Object> { public Own() { Lib.call(); } }",
	})
	cluster := clusters.Emulator(t, emulator.Config{})
	run := func(jar string, libJars ...string) error {
		job := oneLineJob(t, cluster, mapreduce.Java{Jar: jar, Mapper: "Own"})
		job.MapOnly, job.LibJars = true, libJars
		_, err := connect(t, cluster).Run(t.Context(), job)
		return err
	}
	requireNamed := func(family doctor.Family, err error) {
		explained, ok := errors.AsType[*doctor.Explained](err)
		require.True(t, ok, err)
		require.Equal(t, family, explained.Findings[0].ID, err)
	}
	requireNamed(doctor.UserCodeMissing, run(stale))
	requireNamed(doctor.JarConflict, run(stale, own))
	require.NoError(t, run(own))
}
