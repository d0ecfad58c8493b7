//go:build unix

package posixtest

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// WithTools is for TestMain. The system has the tools.
func WithTools(tests Tests) Tests { return tests }

// Pipe is where a test and a shell command wait for each other.
type Pipe struct {
	Name string
	t    testing.TB
}

// NewPipe makes a named pipe that lasts as long as the test.
func NewPipe(t testing.TB) *Pipe {
	p := &Pipe{Name: filepath.Join(t.TempDir(), "pipe"), t: t}
	require.NoError(t, syscall.Mkfifo(p.Name, 0o600))
	return p
}

// Await returns once a command has opened the pipe for writing, and closed it.
func (p *Pipe) Await() {
	_, err := os.ReadFile(p.Name)
	require.NoError(p.t, err)
}

// Send returns once a command has opened the pipe for reading, and gives it text.
func (p *Pipe) Send(text string) {
	require.NoError(p.t, os.WriteFile(p.Name, []byte(text), 0))
}
