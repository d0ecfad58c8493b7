// Package pipe runs the commands of a streaming job, as PipeMapRed does.
package pipe

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/record"
	"github.com/bobbin/bobbin/localrunner/internal/lines"
)

const runtimeException exception.Class = "java.lang.RuntimeException"

// Command is a job's mapper, combiner or reducer.
type Command struct {
	words          []string
	input          inputFraming
	output         outputFraming
	exitMatters    bool
	reporterPrefix string
}

// Read reads the command of a step: map, combine or reduce. Lines says whether its input comes from TextInputFormat.
func Read(settings *conf.Reader, step string, lines bool) (*Command, error) {
	key := "stream." + step + ".streamprocessor"
	text, err := url.QueryUnescape(settings.String(key, ""))
	c := &Command{
		words:          splitWords(text),
		exitMatters:    settings.Bool("stream.non.zero.exit.is.failure", true),
		reporterPrefix: settings.String("stream.stderr.reporter.prefix", "reporter:"),
	}
	if err != nil || len(c.words) == 0 {
		return nil, exception.IllegalArgument.Errorf("%s holds no URL-encoded command", key)
	}
	side := "reduce" // a combiner is framed as a reducer is
	if step == "map" {
		side = "map"
	}
	if c.input, err = readInputFraming(settings, side, lines); err != nil {
		return nil, err
	}
	c.output, err = readOutputFraming(settings, side)
	return c, err
}

// splitWords cuts at spaces outside quotes and at the quotes themselves, and drops empty words (PipeMapRed.splitArgs).
func splitWords(text string) (words []string) {
	var quote byte
	start := 0
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text), quote == 0 && text[i] == ' ':
		case quote == 0 && (text[i] == '\'' || text[i] == '"'):
			quote = text[i]
		case quote != 0 && text[i] == quote:
			quote = 0
		default:
			continue
		}
		if i > start {
			words = append(words, text[start:i])
		}
		start = i + 1
	}
	return words
}

// Output is the types of what the command emits.
func (c *Command) Output() record.Types { return c.output.types() }

// Function runs in place of a process.
type Function = func(ctx context.Context, command, env []string, dir string, stdin io.Reader, stdout, stderr io.Writer) error

// Task is what a command runs in.
type Task struct {
	Env       []string // of two entries with one name, the later holds
	Path      string   // where programs are looked for, after Dir
	Dir       string
	InProcess Function // or nil
	Buffers   *lines.Pool
	Reporter  Reporter
}

// Run starts the command, writes the records that feed yields to it, and passes its output to out on another goroutine.
func (c *Command) Run(ctx context.Context, task Task, types record.Types, feed func(record.Sink) error, out record.Sink) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	child, err := start(ctx, c.words, task)
	if err != nil {
		return err
	}
	defer child.close()
	defer context.AfterFunc(ctx, child.close)()

	stderr := make(chan string, 1)
	go func() { stderr <- readStderr(child.stderr, c.reporterPrefix, task.Reporter) }()
	ended := make(chan error, 1)
	go func() { ended <- c.collect(child, task, out, stop) }()

	writeErr := c.input.write(watchedWriter{child.stdin, task.Reporter}, task.Buffers, types, feed)
	child.stdin.Close()
	err = <-ended
	tail := <-stderr
	if cause := context.Cause(ctx); cause != nil {
		err = cause
	} else if err == nil && writeErr != nil {
		err = exception.IO.Errorf("Broken pipe: %s ended before it had read all of its input", c.words[0])
	}
	if err != nil && tail != "" {
		return fmt.Errorf("%w\nThe end of its standard error:\n%s", err, tail)
	}
	return err
}

// collect reads the command's output and then waits for its end.
func (c *Command) collect(child *child, task Task, out record.Sink, stop context.CancelCauseFunc) error {
	buffer, release := task.Buffers.Get()
	defer release()
	readErr := c.output.read(watchedReader{child.stdout, task.Reporter}, buffer, out)
	if readErr != nil && !errors.Is(readErr, errCutShort) { // output that is cut short has its cause in how the command ended
		stop(readErr)
	}
	child.stdout.Close()
	status, err := child.wait()
	switch {
	case err != nil:
		return err
	case status != 0 && c.exitMatters:
		return runtimeException.Errorf("PipeMapRed.waitOutputThreads(): subprocess failed with code %d", status)
	}
	return readErr
}

type watchedReader struct {
	io.Reader
	reporter Reporter
}

func (r watchedReader) Read(data []byte) (int, error) {
	defer r.reporter.Alive()
	return r.Reader.Read(data)
}

type watchedWriter struct {
	io.Writer
	reporter Reporter
}

func (w watchedWriter) Write(data []byte) (int, error) {
	defer w.reporter.Alive()
	return w.Writer.Write(data)
}
