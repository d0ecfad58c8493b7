//go:build hadoop

package mapreduce

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// example is one of the jobs in Go under examples. Its inputs are in its testdata folder.
type example struct {
	name             string
	inputs, sideFile []string
	want             map[string]string
}

func examples() []example {
	return []example{
		{"wordcount", []string{"words.txt"}, nil, map[string]string{"part-00000": "and\t1\nover\t1\nwarp\t3\nweft\t2\nüber\t1\n"}},
		{"join", []string{"customers.csv", "orders.csv"}, []string{"countries.csv"}, map[string]string{
			"part-00000": "Acme Yarns\tNorway\t3\t1300\nLoom Works\tPeru\t2\t1300\nReed Supply\tNorway\t0\t0\n",
		}},
		{"secondarysort", []string{"readings.csv"}, nil, map[string]string{
			"part-00000": "Cairo\t18\t01-01\nLima\t27.25\t01-04\nLima\t26\t01-01\nLima\t26\t01-03\n",
			"part-00001": "Oslo\t0.5\t01-04\nOslo\t-0.25\t01-02\nOslo\t-7.5\t01-03\n",
		}},
	}
}

func (e example) build(t *testing.T) (program string) {
	program = filepath.Join(t.TempDir(), e.name)
	clusters.Run(t, clusters.Command(t, "go", "build", "-o", program, clusters.Path(t, "examples/"+e.name))).MustSucceed(t)
	return program
}

// check runs the example with its input and output in dir. With no site files it runs in-process.
func (e example) check(t *testing.T, program, confDir string, files *fs.Client, dir fs.Path) {
	testdata := clusters.Path(t, "examples/"+e.name+"/testdata")
	var args []string
	for _, name := range e.inputs {
		content, err := os.ReadFile(filepath.Join(testdata, name))
		require.NoError(t, err)
		require.NoError(t, files.WriteFile(t.Context(), dir.Join(name), content, fs.CreateOptions{}))
		args = append(args, dir.Join(name).Path)
	}
	for _, name := range e.sideFile {
		args = append(args, filepath.Join(testdata, name))
	}
	cmd := clusters.Command(t, program, append(args, dir.Join("out").Path)...)
	cmd.Env = append(os.Environ(), "HADOOP_CONF_DIR="+confDir, "YARN_CONF_DIR=", "HADOOP_HOME=")
	outcome := clusters.Run(t, cmd).MustSucceed(t)
	assert.Equal(t, confDir == "", strings.Contains(outcome.Stderr, "Running job: job_local"))
	assert.Equal(t, e.want, parts(t, files, dir.Join("out")))
}

func TestExamplesInProcessAndOnTheEmulator(t *testing.T) {
	t.Parallel()
	cluster := clusters.Emulator(t, emulator.Config{})
	for _, e := range examples() {
		t.Run(e.name, func(t *testing.T) {
			program := e.build(t)
			e.check(t, program, "", cluster.Files(t), fs.LocalPath(t.TempDir()))
			e.check(t, program, cluster.ConfDir, cluster.Files(t), cluster.TempDir(t))
		})
	}
}
