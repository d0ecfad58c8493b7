// Package command has what bobbin's commands share: exit statuses, Hadoop's style of options, and JSON output.
package command

import "fmt"

// Exit is an error with the status that the process ends with. Any other error gives status 1.
type Exit struct {
	Status int
	// Err is printed. It is nil when the command has said all there is to say.
	Err error
}

func (e *Exit) Error() string {
	if e.Err == nil {
		return fmt.Sprintf("exit status %d", e.Status)
	}
	return e.Err.Error()
}

func (e *Exit) Unwrap() error { return e.Err }
