package nodemanager

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/internal/launch"
)

// failAsJudged leaves the logs that bash or the JVM would have left.
func (c *container) failAsJudged(verdict *launch.Verdict) (exit, error) {
	out, err := c.openOutputs(verdict)
	if err != nil {
		return exit{}, err
	}
	_, err = io.WriteString(out.stderr, verdict.Failure.Message)
	return exit{verdict.Failure.ExitCode, verdict.Failure.Hint}, errors.Join(err, out.close())
}

// offerToRunners runs the real command if none of them takes the container.
func (c *container) offerToRunners(verdict *launch.Verdict) (exit, error) {
	out, err := c.openOutputs(verdict)
	if err != nil {
		return exit{}, err
	}
	defer out.close()
	launched := c.asLaunched(verdict, out)
	var reasons []string
	for _, runner := range c.node.runners {
		run, whyNot := runner.Take(c.ctx, launched)
		if run != nil {
			code := run(c.ctx)
			if c.ctx.Err() != nil {
				code = exitTerminated
			}
			return exit{code: code}, nil
		}
		if whyNot != "" {
			reasons = append(reasons, whyNot)
		}
	}
	return c.runProcess(verdict, reasons)
}

func (c *container) asLaunched(verdict *launch.Verdict, out *outputs) *env.Launched {
	machine := c.node.machine
	withRealNames := func(values map[string]string) map[string]string {
		for name, value := range values {
			values[name] = machine.realNames(value)
		}
		return values
	}
	return &env.Launched{
		Container: c.Container, Node: c.node.index,
		MainClass: verdict.Java.MainClass, Arguments: verdict.Java.Arguments,
		Properties: withRealNames(verdict.Java.Properties), Environment: withRealNames(verdict.Environment),
		WorkDir: c.workDir, LogDir: c.logDir, Stdout: out.stdout, Stderr: out.stderr,
		Attempt: c.node.rm.Attempt(c.ID.Attempt),
		Judge: func(commands []string, environment map[string]string) *launch.Verdict {
			other := machine.verdict(c.describe(commands, environment))
			withRealNames(other.Environment)
			return other
		},
	}
}

// outputs are the files to which a command that is not run would write.
type outputs struct {
	stdout, stderr io.Writer
	files          []*os.File
}

func (c *container) openOutputs(verdict *launch.Verdict) (*outputs, error) {
	out := &outputs{}
	var stdoutErr, stderrErr error
	err := c.writeLog(launch.PrelaunchErr, "")
	out.stdout, stdoutErr = out.open(c, verdict.Stdout)
	out.stderr, stderrErr = out.open(c, verdict.Stderr)
	if err = errors.Join(err, stdoutErr, stderrErr); err != nil {
		return nil, errors.Join(err, out.close())
	}
	return out, nil
}

// open drops what would go anywhere but to the container's logs.
func (o *outputs) open(c *container, nodePath string) (io.Writer, error) {
	name, ok := launch.Within(c.node.machine.nodePath(c.relativeLogDir()), nodePath)
	if !ok || !filepath.IsLocal(name) {
		return io.Discard, nil
	}
	file, err := os.OpenFile(filepath.Join(c.logDir, name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		o.files = append(o.files, file)
	}
	return file, err
}

func (o *outputs) close() (err error) {
	for _, file := range o.files {
		err = errors.Join(err, file.Close())
	}
	return err
}
