package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/bobbin/bobbin/internal/posixtest"
	"github.com/bobbin/bobbin/internal/racetest"
)

func TestMain(m *testing.M) { racetest.Main(posixtest.WithTools(m), main) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", RequireExplicitExec: true})
}
