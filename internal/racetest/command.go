package racetest

import (
	"log"
	"os"
	"os/exec"

	"github.com/rogpeppe/go-internal/testscript"
)

// Main is the TestMain of tests that run the command bobbin, which it puts on PATH. That is the test binary itself,
// calling main, or if Light a build without the detector.
func Main(tests testscript.TestingM, main func()) {
	testscript.Main(withCommand{tests}, map[string]func(){"bobbin": main})
}

type withCommand struct{ tests testscript.TestingM }

func (w withCommand) Run() int {
	// A command would sleep for a second at its end, and one that is meant to fail would hide its races.
	err := os.Setenv("GORACE", "atexit_sleep_ms=0 halt_on_error=1 "+os.Getenv("GORACE"))
	if err == nil && Light {
		err = usePlainBuild()
	}
	if err != nil {
		log.Print(err)
		return 1
	}
	return w.tests.Run()
}

// usePlainBuild replaces the copy that testscript has made, and will remove.
func usePlainBuild() error {
	copied, err := exec.LookPath("bobbin")
	if err != nil {
		return err
	}
	if err := os.Remove(copied); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-race=false", "-o", copied, "github.com/bobbin/bobbin/cmd/bobbin")
	build.Stderr = os.Stderr
	return build.Run()
}
