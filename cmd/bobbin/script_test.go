package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/bobbin/bobbin/internal/posixtest"
)

// TestMain puts this test binary on PATH under the name bobbin.
func TestMain(m *testing.M) {
	testscript.Main(posixtest.WithTools(m), map[string]func(){"bobbin": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", RequireExplicitExec: true})
}
