package emulator

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/ports"
	"github.com/bobbin/bobbin/emulator/internal/stub"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

// Stub stands in for the masters of one kind of application, with no JVM. The emulator still localizes each and looks
// for its main class as the node's JVM would, and fails it if that would fail. Its reports say that it was stubbed.
type Stub struct {
	// Name is "flink", "spark", or the full name of a main class.
	Name string
	// Life is what a stubbed application does once it has started.
	Life Life
	// After is how long it runs, by the cluster's clock, before it finishes or fails.
	After time.Duration
}

// Life is the script of a stubbed application.
type Life string

// The lives of a stubbed application. The zero value is Runs.
const (
	Runs     Life = "runs"     // until it is cancelled or killed
	Finishes Life = "finishes" // with the final status SUCCEEDED
	Fails    Life = "fails"    // with the final status FAILED
)

// ParseStub reads NAME[,LIFE][,after=DURATION], such as "flink" or "flink,fails,after=2s".
func ParseStub(spec string) (s Stub, err error) {
	parts := strings.Split(spec, ",")
	s.Name = strings.TrimSpace(parts[0])
	for _, part := range parts[1:] {
		part = strings.ToLower(strings.TrimSpace(part))
		if text, ok := strings.CutPrefix(part, "after="); !ok {
			s.Life = Life(part)
		} else if s.After, err = time.ParseDuration(text); err != nil {
			return s, fmt.Errorf("stub %s: %w", s.Name, err)
		}
	}
	_, err = s.runner()
	return s, err
}

func (s Stub) runner() (*stub.Runner, error) {
	r := &stub.Runner{Name: s.Name, Prefixes: []string{s.Name}, After: s.After}
	switch {
	case strings.EqualFold(s.Name, "flink"):
		r.Prefixes = []string{"org.apache.flink.yarn."}
	case strings.EqualFold(s.Name, "spark"):
		r.Prefixes = []string{"org.apache.spark.deploy.yarn."}
	case !strings.Contains(s.Name, ".") || strings.ContainsAny(s.Name, "=: "):
		return nil, fmt.Errorf("unknown stub %q: expected flink, spark or the full name of a main class", s.Name)
	}
	switch s.Life {
	case Finishes:
		r.End = yarn.FinalSucceeded
	case Fails:
		r.End = yarn.FinalFailed
	case Runs, "":
		if s.After != 0 {
			return nil, fmt.Errorf("stub %s has a time after which to end, but neither finishes nor fails", s.Name)
		}
	default:
		return nil, fmt.Errorf("stub %s: unknown life %q: expected runs, finishes or fails", s.Name, s.Life)
	}
	return r, nil
}

// startStubs puts them before the built-in master, for they were asked for by name.
func (c *Cluster) startStubs() error {
	var stubs []env.Runner
	for _, s := range c.config.Stubs {
		runner, err := s.runner()
		if err != nil {
			return err
		}
		runner.Env = c.env
		if strings.HasPrefix(runner.Prefixes[0], "org.apache.flink.") {
			runner.Serve = c.serveOnOwnPort
		}
		stubs = append(stubs, runner)
	}
	c.runners = slices.Concat(stubs, c.runners)
	return nil
}

// serveOnOwnPort opens a further port, with the same trust as the cluster's.
func (c *Cluster) serveOnOwnPort(ctx context.Context, handler http.Handler) (address env.Address, stop func(), err error) {
	endpoint := env.Endpoint{Service: "stubbed JobManager"}
	bind := netip.MustParseAddr(c.config.Bind).Unmap() // the cluster listens on it already
	own, err := ports.Listen(ctx, ports.Config{Bind: bind, Endpoints: map[env.Endpoint]int{endpoint: 0}, Log: c.config.Log})
	if err != nil {
		return address, nil, err
	}
	if err := own.Advertise(env.Address{Host: c.env.Address(env.ResourceManagerWeb).Host}); err != nil {
		own.Close()
		return address, nil, err
	}
	own.Web(endpoint, func(router *mux.Router) { router.PathPrefix("/").Handler(handler) })
	own.Serve()
	return own.Advertised(endpoint), own.Close, nil
}
