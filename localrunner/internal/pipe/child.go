package pipe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proctree"
)

// child is a running command, seen from our ends of its pipes.
type child struct {
	stdin          io.WriteCloser
	stdout, stderr io.ReadCloser
	// wait returns the exit status once the command and all that it started have ended.
	wait func() (int, error)
}

func (c *child) close() {
	c.stdin.Close()
	c.stdout.Close()
	c.stderr.Close()
}

func start(ctx context.Context, words []string, task Task) (*child, error) {
	if task.InProcess != nil {
		return startFunction(ctx, words, task), nil
	}
	program := findProgram(words[0], task)
	started, err := startProcess(ctx, append([]string{program}, words[1:]...), task)
	if errors.Is(err, exec.ErrNotFound) { // on Windows, Go looks for the program before the system does
		err = syscall.ENOENT
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		reason := errno.Error()
		return nil, exception.IO.Errorf("Cannot run program %q: error=%d, %s", words[0], int(errno), strings.ToUpper(reason[:1])+reason[1:])
	} else if err != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("Cannot run program %q: %w", words[0], err)
	}
	return started, err
}

func startFunction(ctx context.Context, words []string, task Task) *child {
	stdin, toStdin := io.Pipe()
	fromStdout, stdout := io.Pipe()
	fromStderr, stderr := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := errors.New("the function left its goroutine without returning")
		defer func() {
			if reason := recover(); reason != nil {
				err = fmt.Errorf("panic: %v\n\n%s", reason, debug.Stack())
			}
			stdin.Close()
			stdout.Close()
			stderr.Close()
			ended <- err
		}()
		err = task.InProcess(ctx, words, task.Env, task.Dir, stdin, stdout, stderr)
	}()
	return &child{toStdin, fromStdout, fromStderr, func() (int, error) { return 0, awaitFunction(ctx, ended) }}
}

// awaitFunction gives up on a function that goes on after its context has ended, since nothing can stop a goroutine.
func awaitFunction(ctx context.Context, ended <-chan error) error {
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(time.Second):
		return context.Cause(ctx)
	}
}

// findProgram looks in the task's folder, where it makes the file executable as PipeMapRed does, and then along the path.
func findProgram(name string, task Task) string {
	if filepath.IsAbs(name) {
		return name
	}
	own := filepath.Join(task.Dir, name)
	if info, err := os.Stat(own); err == nil && info.Mode().IsRegular() {
		if info.Mode()&0o100 == 0 {
			_ = os.Chmod(own, info.Mode()|0o111) // if this fails, so does the start
		}
		return own
	}
	for _, dir := range append([]string{task.Dir}, filepath.SplitList(task.Path)...) {
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(task.Dir, dir)
		}
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return program
		}
	}
	return own
}

func startProcess(ctx context.Context, words []string, task Task) (*child, error) {
	var ours, theirs [3]*os.File
	for i := range ours {
		reader, writer, err := os.Pipe()
		if err != nil {
			closeAll(ours)
			return nil, err
		}
		if ours[i], theirs[i] = reader, writer; i == 0 {
			ours[i], theirs[i] = writer, reader
		}
		defer theirs[i].Close()
	}
	cmd, tree, err := launch(ctx, words, task, theirs)
	if err != nil {
		closeAll(ours)
		return nil, err
	}
	return &child{&feeder{File: ours[0], stdout: ours[1]}, ours[1], ours[2], func() (int, error) {
		if err := tree.Wait(); cmd.ProcessState == nil {
			return 0, err
		}
		return proctree.ExitCode(cmd.ProcessState), nil
	}}, nil
}

// feeder is the standard input of a process. It widens the pipes of one that has taken much. One that stops reading
// early meets the narrow pipe that it has under Hadoop, and fails as it does there.
type feeder struct {
	*os.File
	stdout *os.File
	fed    int64
}

func (f *feeder) Write(data []byte) (int, error) {
	const much, wide = 4 << 20, 256 << 10
	if f.fed < much && f.fed+int64(len(data)) >= much {
		widen(f.File, wide)
		widen(f.stdout, wide)
	}
	f.fed += int64(len(data))
	return f.File.Write(data)
}

func closeAll(files [3]*os.File) {
	for _, file := range files {
		file.Close()
	}
}

func launch(ctx context.Context, words []string, task Task, pipes [3]*os.File) (*exec.Cmd, *proctree.Tree, error) {
	for pause := time.Millisecond; ; pause *= 2 {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = task.Dir, task.Env, pipes[0], pipes[1], pipes[2]
		tree, err := proctree.Start(ctx, cmd)
		switch {
		case pause > time.Second:
			return cmd, tree, err
		case errors.Is(err, syscall.ENOEXEC): // Java, like a shell, takes a file without #! for a shell script
			words = append([]string{"/bin/sh"}, words...)
		case errors.Is(err, syscall.ETXTBSY): // another goroutine forked while the program was being written
			time.Sleep(pause)
		default:
			return cmd, tree, err
		}
	}
}
