package command

import (
	"os"
	"os/signal"
	"syscall"
)

// StopSignals ask a command to end. Listening for SIGHUP would undo nohup.
func StopSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{os.Interrupt, syscall.SIGTERM}
	}
	return []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP}
}
