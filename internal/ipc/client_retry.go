package ipc

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
)

const (
	// maxLostReplies is how many times a call may go unanswered before the client gives up.
	maxLostReplies = 4
	firstPause     = 10 * time.Millisecond
	longestPause   = 2 * time.Second
)

type verdict int

const (
	giveUp verdict = iota
	tryAgain
	tryNext
)

// retries is the history of one call's failures.
type retries struct {
	config   *ClientConfig
	began    time.Time
	failures int
	lost     int
	lostErr  error            // the latest attempt that may have been carried out
	latest   map[string]error // by address
}

func (r *retries) judge(address string, err error) verdict {
	now := time.Now()
	if r.failures++; r.failures == 1 {
		r.began, r.latest = now, map[string]error{}
	}
	r.latest[address] = err
	if errors.Is(err, ErrOutcomeUnknown) {
		r.lost++
		r.lostErr = err
	}
	replicated := len(r.config.Addresses) > 1
	switch {
	case r.failures >= len(r.config.Addresses) && now.Sub(r.began) > r.config.FailoverTimeout, r.lost >= maxLostReplies:
		return giveUp
	case Retriable.Matches(err):
		return tryAgain
	case errors.Is(err, errSilent) && !replicated:
		return giveUp
	case errors.Is(err, ErrOutcomeUnknown), errors.Is(err, errNotSent):
		return tryNext
	case replicated && (Standby.Matches(err) || errors.Is(err, ErrUnreachable)):
		return tryNext
	case r.lost > 0 && r.failures < 2*maxLostReplies && errors.Is(err, ErrUnreachable):
		return tryAgain // the server may be restarting, and only it can say what happened
	}
	return giveUp
}

// pause is nothing for the first round of the addresses, and then doubles with each round.
func (r *retries) pause() time.Duration {
	servers := len(r.config.Addresses)
	if r.failures == 1 || r.failures%servers != 0 {
		return 0
	}
	return min(firstPause<<min(r.failures/servers-1, 16), longestPause)
}

// explain gives the call's error. A reply settles what an earlier attempt left open; nothing else does.
func (r *retries) explain(last error) error {
	if thrown, ok := last.(*exception.Error); ok && thrown.Class != Standby && thrown.Class != Retriable { //nolint:errorlint // a wrapped one refuses the connection, not the call
		return thrown
	}
	if len(r.latest) > 1 {
		var others []string
		for _, address := range r.config.Addresses {
			if err := r.latest[address]; err != nil && !errors.Is(err, last) {
				others = append(others, fmt.Sprintf("%s: %v", address, err))
			}
		}
		last = fmt.Errorf("no server is active: %w; %s", last, strings.Join(others, "; "))
	}
	if r.lost > 0 && !errors.Is(last, ErrOutcomeUnknown) {
		return fmt.Errorf("%w; then: %w", r.lostErr, last)
	}
	return last
}
