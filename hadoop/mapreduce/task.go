package mapreduce

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
)

// Task is the running map or reduce of a Go job. Use it only on the goroutine that was given it.
type Task struct {
	ctx    context.Context
	env    []string
	dir    string
	stderr io.Writer

	settings  map[string]string
	counters  map[[2]string]*int64
	sideFiles map[string]any
	err       error
}

// RunTask does what the task's command does, in this process.
func (g *Go[K, V, OutK, OutV]) RunTask(ctx context.Context, command, env []string, dir string, stdin io.Reader, stdout, stderr io.Writer) (err error) {
	defer func() {
		if value := recover(); value != nil {
			// The value comes last too, since only the end of a task's standard error is shown.
			err = fmt.Errorf("panic: %v\n\n%s\npanic: %[1]v", value, debug.Stack())
		}
	}()
	run := g.runMap
	if command[len(command)-1] == "reduce" {
		run = g.runReduce
	}
	task := &Task{
		ctx: ctx, env: env, dir: dir, stderr: stderr,
		settings: map[string]string{}, counters: map[[2]string]*int64{}, sideFiles: map[string]any{},
	}
	out := bufio.NewWriterSize(stdout, pipeBuffer)
	if err := task.check(run(task, stdin, out)); err != nil {
		return err
	}
	for name, value := range task.counters {
		fmt.Fprintf(stderr, "reporter:counter:%s,%s,%d\n", name[0], name[1], *value)
	}
	return out.Flush()
}

// fail keeps the error of a call that cannot return one.
func (t *Task) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

// check returns the task's first error, which may be the given one.
func (t *Task) check(err error) error {
	if t.err != nil {
		return t.err
	}
	return err
}

// Context ends when a task that runs in-process is killed. On a cluster its process is ended instead.
func (t *Task) Context() context.Context { return t.ctx }

// Setting returns a value of the job's configuration, or "".
func (t *Task) Setting(key string) string {
	value, known := t.settings[key]
	if known {
		return value
	}
	prefix := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, key) + "="
	for _, variable := range t.env {
		if rest, ok := strings.CutPrefix(variable, prefix); ok {
			value = rest
		}
	}
	t.settings[key] = value
	return value
}

// InputFile is the URI of the file that a map reads. It is empty for a combined split.
func (t *Task) InputFile() string { return t.Setting("mapreduce.map.input.file") }

// Reducers is the job's number of reduce tasks.
func (t *Task) Reducers() int {
	reducers, _ := strconv.Atoi(strings.TrimSpace(t.Setting(reducesKey))) // submission has checked it
	return reducers
}

// Count raises a counter. Its names cannot hold a comma or a line end.
func (t *Task) Count(group, name string, amount int64) {
	counter := t.counters[[2]string{group, name}]
	if counter == nil {
		if group == "" || name == "" || strings.ContainsAny(group+name, ",\r\n") {
			t.fail(fmt.Errorf("a counter cannot be called %q in group %q", name, group))
			return
		}
		counter = new(int64)
		t.counters[[2]string{group, name}] = counter
	}
	*counter += amount
}

// SetStatus sets the task's status message. It also shows that a task that reads and emits nothing for long is alive.
func (t *Task) SetStatus(message string) {
	fmt.Fprintln(t.stderr, "reporter:status:"+strings.Join(strings.Fields(message), " "))
}

// Path is where the task finds one of the job's Files or Archives.
func (t *Task) Path(name string) string { return filepath.Join(t.dir, filepath.FromSlash(name)) }

// ReadSideFile returns what parse makes of one of the job's Files. It parses the file once for each task.
func ReadSideFile[T any](task *Task, name string, parse func(content []byte) (T, error)) (T, error) {
	parsed, known := task.sideFiles[name].(T)
	if known {
		return parsed, nil
	}
	content, err := os.ReadFile(task.Path(name))
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(content); err != nil {
		return parsed, fmt.Errorf("%s: %w", name, err)
	}
	task.sideFiles[name] = parsed
	return parsed, nil
}
