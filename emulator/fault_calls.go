package emulator

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/fault"
	"github.com/bobbin/bobbin/emulator/internal/rest"
	"github.com/bobbin/bobbin/emulator/internal/webhdfs"
	"github.com/bobbin/bobbin/internal/ipc"
)

func (c *Cluster) startFaults() error {
	c.ports.Intercept(c.faultRPC)
	c.ports.Wrap(c.faultHTTP)
	c.ports.Web(env.Endpoint{Service: env.ResourceManagerWeb}, c.faultRoutes)
	c.onResetAndClose(func() {
		// A delayed call or safe mode would hold up the services that end next.
		for _, in := range c.Faults() {
			if in.fault.Condition != NodeLost && in.fault.Condition != NodeUnhealthy {
				in.Remove()
			}
		}
	})
	return nil
}

// prepareFaults keeps nodes away until the ResourceManager has ended, or it would launch what was waiting for them.
func (c *Cluster) prepareFaults() error {
	c.onResetAndClose(c.ClearFaults)
	return nil
}

func (c *Cluster) onResetAndClose(step func()) {
	c.onReset(step)
	c.onClose(func() error {
		step()
		return nil
	})
}

// injectConfigured adds Config.Faults.
func (c *Cluster) injectConfigured() error {
	for _, f := range c.config.Faults {
		if _, err := c.AddFault(f); err != nil {
			return err
		}
	}
	return nil
}

// beforeCall does what faults do ahead of a call that has these names. An error is to be thrown in its place.
func (c *Cluster) beforeCall(ctx context.Context, names ...string) (dropReply bool, err error) {
	arrived := c.env.Clock.Now() // before the fault counts as fired, when a test may move the clock
	struck := c.env.Faults.Strike(fault.Call, names...)
	if struck == nil {
		return false, nil
	}
	in := struck.Owner.(*Injected)
	f := in.fault
	c.env.Log.Info("fault fired", "fault", f.String(), "call", names[0])
	if f.Condition != "" {
		in.beginUnlessRemoved()
	}
	if f.Delay > 0 {
		due := make(chan struct{})
		defer c.env.Clock.AfterFunc(f.Delay-c.env.Clock.Now().Sub(arrived), func() { close(due) }).Stop()
		select {
		case <-due:
		case <-in.removed:
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
	if f.Error != "" {
		return false, f.class().Errorf("%s", cmp.Or(f.Message, "Fault injected into "+names[0]))
	}
	return f.DropReply, nil
}

func (in *Injected) beginUnlessRemoved() {
	in.cluster.injections.Lock()
	defer in.cluster.injections.Unlock()
	select {
	case <-in.removed:
	default:
		in.begin()
	}
}

func (c *Cluster) faultRPC(ctx context.Context, call *ipc.Call, next ipc.Handler) (proto.Message, error) {
	if c.env.Faults.Empty() {
		return next(ctx, call)
	}
	dropReply, err := c.beforeCall(ctx, call.Method)
	if err != nil {
		return nil, err
	}
	response, err := next(ctx, call)
	if dropReply {
		return nil, ipc.ErrDropReply
	}
	return response, err
}

func (c *Cluster) faultHTTP(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if c.env.Faults.Empty() || strings.HasPrefix(r.URL.Path, "/bobbin/") { // or a fault could keep itself from being cleared
			next.ServeHTTP(w, r)
			return
		}
		names, op := []string{r.Method + " " + r.URL.Path, r.URL.Path}, webhdfs.Operation(r)
		if op != "" {
			names = append(names, op)
		}
		switch dropReply, err := c.beforeCall(r.Context(), names...); {
		case err != nil && op != "":
			webhdfs.WriteError(w, err)
		case err != nil:
			rest.Handler(func(*http.Request) (rest.Reply, error) { return rest.Reply{}, err }).ServeHTTP(w, r)
		case dropReply:
			next.ServeHTTP(unheard{}, r)
			panic(http.ErrAbortHandler)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// unheard is a response that goes nowhere.
type unheard struct{}

func (unheard) Header() http.Header         { return http.Header{} }
func (unheard) Write(p []byte) (int, error) { return len(p), nil }
func (unheard) WriteHeader(int)             {}
