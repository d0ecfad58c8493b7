//go:build unix

package proctree

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"syscall"
	"time"
)

// guardScript waits for its input to close, which happens only when this process dies, and then kills the tree. It is
// a shell script because the emulator may be a library, with no executable of its own to run again.
const guardScript = `trap '' HUP INT QUIT TERM
read -r _
for round in 1 2 3; do
	for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do
		pid=${file#/proc/}; pid=${pid%/*}
		kill -s KILL -- "-$pid" "$pid"
	done
done
kill -s KILL 0`

// group is a process group. Its leader is a guard that starts before the command and is reaped last, so that the
// command is never unguarded and the group's id is never another's.
type group struct {
	guard   *exec.Cmd
	mark    string // a variable by which Linux finds descendants that left the group
	started time.Time
	command int // its process id
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	g := &group{mark: "BOBBIN_TREE_" + rand.Text() + "=1", started: time.Now()}
	if err := g.startGuard(); err != nil {
		return nil, fmt.Errorf("start the shell that guards %s: %w", cmd.Path, err)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pgid = true, g.id()
	cmd.Env = append(cmd.Environ(), g.mark)
	if err := cmd.Start(); err != nil {
		g.end()
		return nil, err
	}
	g.command = cmd.Process.Pid
	return g, nil
}

func (g *group) startGuard() error {
	g.guard = exec.Command("/bin/sh", "-c", guardScript, "bobbin-guard", g.mark)
	g.guard.Dir = "/"
	g.guard.Env = []string{"PATH=/usr/bin:/bin:/run/current-system/sw/bin"}
	g.guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := g.guard.StdinPipe(); err != nil { // open until the guard is reaped
		return err
	}
	return g.guard.Start()
}

func (g *group) id() int { return g.guard.Process.Pid }

func (g *group) terminate() {
	_ = syscall.Kill(-g.id(), syscall.SIGTERM) // fails only if nothing is left
}

func (g *group) end() {
	g.killMembers()
	_ = syscall.Kill(-g.id(), syscall.SIGKILL)
	_ = g.guard.Wait() // reports the signal above
}
