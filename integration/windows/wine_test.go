//go:build full

// Package windows runs the real Windows build under Wine.
package windows

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/integration/internal/clusters"
)

// home is the test's folder, as Windows calls it.
const home = `C:\Users\Ann Lee\My Jobs`

// machine is a Windows machine with no Java and no Hadoop.
type machine struct{ prefix string }

func newMachine(t *testing.T) *machine {
	m := &machine{prefix: filepath.Join(t.TempDir(), "wine")}
	clusters.Run(t, clusters.Command(t, clusters.Path(t, "scripts/wine-prefix"), m.prefix)).MustSucceed(t)
	require.NoError(t, os.MkdirAll(m.path(""), 0o755))
	t.Cleanup(func() {
		stop := exec.Command("wineserver", "--kill")
		stop.Env = m.environment()
		require.NoError(t, stop.Run())
	})
	return m
}

// path is the name here of a file below home.
func (m *machine) path(name string) string {
	return filepath.Join(m.prefix, "drive_c/users/Ann Lee/My Jobs", name)
}

func (m *machine) environment() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + m.prefix, "LANG=C.UTF-8",
		"WINEPREFIX=" + m.prefix, "WINEDEBUG=-all", "WINEPATH=" + home,
	}
}

func (m *machine) command(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := clusters.Command(t, name, args...)
	cmd.Env, cmd.Dir = m.environment(), m.path("")
	return cmd
}

// install builds packages of the project into home.
func (m *machine) install(t *testing.T, packages ...string) {
	build := clusters.Command(t, "go", append([]string{"build", "-o", m.path("")}, packages...)...)
	build.Dir, build.Env = clusters.Path(t, "."), append(build.Env, "GOOS=windows", "CGO_ENABLED=0")
	clusters.Run(t, build).MustSucceed(t)
}

// run takes leading NAME=VALUE words as variables.
func (m *machine) run(t *testing.T, words ...string) clusters.Outcome {
	var variables []string
	for strings.Contains(words[0], "=") {
		variables, words = append(variables, words[0]), words[1:]
	}
	cmd := m.command(t, "wine", words...)
	cmd.Env = append(cmd.Env, variables...)
	return clusters.Run(t, cmd)
}

func (m *machine) write(t *testing.T, name, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(m.path(name)), 0o755))
	require.NoError(t, os.WriteFile(m.path(name), []byte(text), 0o644))
}

func (m *machine) read(t *testing.T, name string) string {
	data, err := os.ReadFile(m.path(name))
	require.NoError(t, err)
	return string(data)
}
