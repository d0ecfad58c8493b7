package posixtest

import (
	"context"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

func tools() map[string]func(args []string) error {
	return map[string]func([]string) error{"sh.exe": sh, "cat.exe": cat, "sleep.exe": sleep}
}

// WithTools is for TestMain. It puts the test program on PATH under each tool's name while the tests run, and it does
// not return in a program that was started under such a name.
func WithTools(tests Tests) Tests {
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") + ".exe"
	tool := tools()[name]
	if tool == nil {
		return withTools{tests}
	}
	err := tool(os.Args[1:])
	status, exited := errors.AsType[interp.ExitStatus](err)
	if err != nil && !exited {
		log.Fatalf("%s: %v", name, err)
	}
	os.Exit(int(status))
	return nil
}

type withTools struct{ Tests }

func (w withTools) Run() int {
	self, err := os.Executable()
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp(filepath.Dir(self), "tools") // a hard link stays on its volume
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for name := range tools() {
		err = errors.Join(err, os.Link(self, filepath.Join(dir, name)))
	}
	if err := errors.Join(err, os.Setenv("PATH", dir+";"+os.Getenv("PATH"))); err != nil {
		log.Print(err)
		return 1
	}
	return w.Tests.Run()
}

// sh takes FILE ARG…, or -c SCRIPT [NAME ARG…].
func sh(args []string) (err error) {
	var script []byte
	if args[0] != "-c" {
		script, err = os.ReadFile(args[0])
	} else if script, args = []byte(args[1]), args[2:]; len(args) == 0 {
		args = []string{"sh"}
	}
	if err != nil {
		return err
	}
	parsed, err := syntax.NewParser().Parse(strings.NewReader(string(script)), args[0])
	if err != nil {
		return err
	}
	shell, err := interp.New(interp.StdIO(os.Stdin, os.Stdout, os.Stderr), interp.Params(append([]string{"--"}, args[1:]...)...))
	if err != nil {
		return err
	}
	return shell.Run(context.Background(), parsed)
}

// cat takes no argument, or one file.
func cat(args []string) (err error) {
	from := os.Stdin
	if len(args) > 0 {
		if from, err = os.Open(args[0]); err != nil {
			return err
		}
	}
	_, err = io.Copy(os.Stdout, from)
	return err
}

func sleep(args []string) error {
	duration, err := time.ParseDuration(args[0] + "s")
	time.Sleep(duration)
	return err
}
