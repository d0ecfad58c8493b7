package posixtest

import (
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

// Pipe is where a test and a shell command wait for each other.
type Pipe struct {
	Name string
	t    testing.TB
	next windows.Handle // an instance serves one command, and a command that finds none fails
}

// NewPipe makes a named pipe that lasts as long as the test.
func NewPipe(t testing.TB) *Pipe {
	p := &Pipe{Name: "//./pipe/" + rand.Text(), t: t}
	p.listen()
	t.Cleanup(func() { _ = windows.CloseHandle(p.next) })
	return p
}

func (p *Pipe) listen() {
	name := windows.StringToUTF16Ptr(filepath.FromSlash(p.Name))
	var err error
	p.next, err = windows.CreateNamedPipe(name, windows.PIPE_ACCESS_DUPLEX, 0, windows.PIPE_UNLIMITED_INSTANCES, 4096, 4096, 0, nil)
	require.NoError(p.t, err)
}

func (p *Pipe) accept() *os.File {
	handle := p.next
	err := windows.ConnectNamedPipe(handle, nil)
	if cameFirst := errors.Is(err, windows.ERROR_PIPE_CONNECTED) || errors.Is(err, windows.ERROR_NO_DATA); !cameFirst {
		require.NoError(p.t, err)
	}
	p.listen()
	return os.NewFile(uintptr(handle), p.Name)
}

// Await returns once a command has opened the pipe for writing, and closed it.
func (p *Pipe) Await() {
	file := p.accept()
	defer file.Close()
	_, err := io.Copy(io.Discard, file)
	require.NoError(p.t, err)
}

// Send returns once a command has opened the pipe for reading, and gives it text.
func (p *Pipe) Send(text string) {
	file := p.accept()
	defer file.Close()
	_, err := file.WriteString(text)
	require.NoError(p.t, err)
}
