package nodemanager

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/bobbin/bobbin/internal/launch"
	"github.com/bobbin/bobbin/internal/proctree"
)

const bash = "/bin/bash"

// runProcess runs the launch script. The reasons say why no runner would stand in for it.
func (c *container) runProcess(verdict *launch.Verdict, reasons []string) (exit, error) {
	if refusal := c.node.machine.cannotRun(verdict); refusal != "" {
		return exit{}, errors.New("bobbin: " + strings.Join(append(reasons, refusal), "; and "))
	}
	if len(reasons) > 0 {
		c.node.rm.Attempt(c.ID.Attempt).Note("bobbin runs the real master: " + strings.Join(reasons, "; and "))
	}
	cmd, err := c.command(verdict.Script)
	if err != nil {
		return exit{}, err
	}
	tree, err := proctree.Start(context.Background(), cmd)
	if err != nil {
		return exit{}, fmt.Errorf("Cannot run program %q: %w", bash, err)
	}
	exited := make(chan error)
	go func() { exited <- tree.Wait() }()
	if err := c.supervise(tree, cmd.Process, exited); cmd.ProcessState == nil {
		return exit{}, err
	}
	ended := exit{code: proctree.ExitCode(cmd.ProcessState)}
	if ended.code != 0 && c.missedAClass() {
		if ended.hint = c.node.machine.missingHadoop(); ended.hint == "" && verdict.Java != nil {
			ended.hint = verdict.Java.ClassPath.Hint()
		}
	}
	return ended, nil
}

// cannotRun says what this machine lacks for a real container.
func (m *Machine) cannotRun(verdict *launch.Verdict) string {
	what := "this container's command"
	if verdict.Java != nil {
		what = verdict.Java.MainClass
	}
	_, noBash := os.Stat(bash)
	switch {
	case runtime.GOOS == "windows":
		return what + " needs a real container, which the emulator cannot run on Windows: use a stub, WSL or the container image"
	case noBash != nil:
		return what + " needs " + bash + ", which this machine lacks"
	case m.nodeRoot != m.root:
		return fmt.Sprintf("%s cannot run in %q, a name that launch scripts would split: give the emulator another TMPDIR", what, m.root)
	case verdict.Java == nil:
		return ""
	}
	var missing []string
	if _, err := exec.LookPath(verdict.Command[0]); err != nil && (filepath.IsAbs(verdict.Command[0]) || verdict.Command[0] == "java") {
		missing = append(missing, "the nodes have no Java: set JAVA_HOME")
	}
	if reason := m.missingHadoop(); reason != "" && verdict.Java.ClassPath.Imagined {
		missing = append(missing, reason)
	}
	if len(missing) == 0 {
		return ""
	}
	return what + " needs a real JVM, but " + strings.Join(missing, "; and ")
}

func (c *container) missedAClass() bool {
	for _, log := range c.logs() {
		if strings.Contains(c.tail(log.Name()), "ClassNotFoundException") {
			return true
		}
	}
	return false
}

func (c *container) command(script *launch.Script) (*exec.Cmd, error) {
	name := filepath.Join(c.workDir, launch.ScriptName)
	_ = os.Remove(name) // a resource of that name is a link, not to be written through
	if err := errors.Join(c.node.machine.linkJars(), os.WriteFile(name, []byte(script.String()), 0o600)); err != nil {
		return nil, err
	}
	cmd := exec.Command(bash, name)
	cmd.Dir = c.workDir
	for name, value := range script.Environ {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	slices.Sort(cmd.Env)
	return cmd, nil
}

// supervise waits for the tree, and ends it when told: first with SIGTERM, then with SIGKILL.
func (c *container) supervise(tree *proctree.Tree, main *os.Process, exited <-chan error) error {
	stop := c.ctx.Done()
	var kill <-chan time.Time
	monitor := c.node.settings.memory.newMonitor(c)
	for {
		select {
		case err := <-exited:
			return err
		case <-stop:
			tree.Terminate()
			stop, kill = nil, time.After(c.node.settings.killDelay)
		case <-kill:
			tree.Kill()
		case signal := <-c.signals:
			deliver(signal, tree, main)
		case <-monitor.ticks:
			monitor.check(tree.Memory())
		}
	}
}

func deliver(signal string, tree *proctree.Tree, main *os.Process) {
	switch signal {
	case "OUTPUT_THREAD_DUMP":
		_ = main.Signal(syscall.SIGQUIT) // fails only if it has just ended
	case "GRACEFUL_SHUTDOWN":
		tree.Terminate()
	case "FORCEFUL_SHUTDOWN":
		tree.Kill()
	}
}
