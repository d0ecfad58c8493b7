// Package stub stands in for an application's master, once its launch has been found right, and plays a scripted life.
package stub

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Runner implements env.Runner for one stub.
type Runner struct {
	Env *env.Env
	// Name is what reports call the stub.
	Name string
	// Prefixes choose main classes. One that does not end in a dot is a whole name.
	Prefixes []string
	// End is the final status, reached After the start. With none the application runs until it is ended.
	End   yarn.FinalStatus
	After time.Duration
	// Serve, if set, gives the application a port on which it answers as a Flink JobManager.
	Serve func(context.Context, http.Handler) (address env.Address, stop func(), err error)
}

// Take implements env.Runner.
func (r *Runner) Take(_ context.Context, launched *env.Launched) (env.Run, string) {
	for _, prefix := range r.Prefixes {
		if launched.MainClass == prefix || strings.HasSuffix(prefix, ".") && strings.HasPrefix(launched.MainClass, prefix) {
			return func(ctx context.Context) int {
				if err := r.play(ctx, launched); err != nil {
					fmt.Fprintf(launched.Stderr, "bobbin's stub %s: %v\n", r.Name, err)
					return 1
				}
				return 0
			}, ""
		}
	}
	return nil, ""
}

func (r *Runner) play(ctx context.Context, launched *env.Launched) error {
	note := fmt.Sprintf("stubbed by bobbin (%s): %s was found, but not run", r.Name, launched.MainClass)
	fmt.Fprintln(launched.Stdout, note)
	ended := make(chan yarn.FinalStatus, 1)
	end := func(status yarn.FinalStatus) {
		select {
		case ended <- status:
		default: // the first ending stands
		}
	}
	address, page := env.Address{Host: r.Env.NodeAddress(env.NodeRPC, launched.Node).Host, Port: -1}, ""
	if r.Serve != nil {
		served, stop, err := r.Serve(ctx, newJobManager(launched, r.Env.Clock.Now(), end))
		if err != nil {
			return err
		}
		defer stop()
		address, page = served, "http://"+served.String()
	}
	if r.End != "" { // timed from before the registration, which is what a test waits for before it moves the clock
		defer r.Env.Clock.AfterFunc(r.After, func() { end(r.End) }).Stop()
	}
	if _, err := launched.Attempt.Register(address, page, note); err != nil {
		return err
	}
	select {
	case status := <-ended:
		return launched.Attempt.Finish(status, "", "")
	case <-ctx.Done():
		return nil
	}
}
