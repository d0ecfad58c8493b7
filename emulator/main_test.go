package emulator_test

import (
	"os"
	"testing"

	"github.com/bobbin/bobbin/internal/posixtest"
)

func TestMain(m *testing.M) { os.Exit(posixtest.WithTools(m).Run()) }
