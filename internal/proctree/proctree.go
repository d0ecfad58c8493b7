// Package proctree runs a command so that it and all that it starts can be ended together, and end with this process
// however it dies.
package proctree

import (
	"context"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// Tree is a running command and its descendants.
type Tree struct {
	cmd       *exec.Cmd
	stopWatch func() bool

	mu    sync.Mutex
	group *group // nil once the tree has ended
}

// Start starts cmd, which should come from exec.Command, and kills its tree when ctx ends. The caller must call the
// tree's Wait in place of cmd's.
func Start(ctx context.Context, cmd *exec.Cmd) (*Tree, error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	group, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	t := &Tree{cmd: cmd, group: group}
	t.stopWatch = context.AfterFunc(ctx, t.Kill)
	return t, nil
}

// Wait is cmd.Wait, and then kills what the command left running.
func (t *Tree) Wait() error {
	err := t.cmd.Wait()
	t.stopWatch()
	t.Kill()
	return err
}

// Terminate asks the tree to end, with SIGTERM. Windows has no such request, so there it kills.
func (t *Tree) Terminate() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.group != nil {
		t.group.terminate()
	}
}

// Kill ends every process of the tree. It may be called at any time, and more than once.
func (t *Tree) Kill() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.group != nil {
		t.group.end()
		t.group = nil
	}
}

// Memory is the bytes that the tree's processes use together. It is known only on Linux, and zero elsewhere.
func (t *Tree) Memory() (virtual, physical int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.group == nil {
		return 0, 0
	}
	return t.group.memory()
}

// ExitCode is an ended process's status as a shell reports it: 128 plus the number of the signal that killed it.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
