package submitter

import (
	"fmt"
	"io"
	"sync"

	"github.com/bobbin/bobbin/doctor"
)

func (c *Client) logf(format string, args ...any) {
	if c.log != nil {
		fmt.Fprintf(c.log, format+"\n", args...)
	}
}

// lockedWriter lets jobs and their tasks share a log.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}

func (c *Client) logFindings(findings doctor.Findings) {
	if c.log != nil && len(findings) > 0 {
		fmt.Fprint(c.log, findings)
	}
}
