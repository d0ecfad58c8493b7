// Package emulator is an HDFS and YARN cluster that starts in a millisecond and speaks Hadoop's own protocols. What
// fails on a real cluster fails here with the same error, and what the emulator cannot do it refuses by name.
package emulator

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/bobbin/bobbin/emulator/internal/clock"
	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/emulator/internal/fault"
	"github.com/bobbin/bobbin/emulator/internal/ports"
	"github.com/bobbin/bobbin/emulator/internal/scratch"
	"github.com/bobbin/bobbin/hadoop/conf"
)

// Cluster is a running emulator. Its methods are safe for concurrent use.
type Cluster struct {
	config Config
	env    *env.Env
	ports  *ports.Set
	services
	injections injections
	resetting  sync.Mutex

	closers []func() error // in the order of starting
	resets  []func()       // likewise
	close   func() error
}

// Start runs a cluster until Close. It is ready for clients when Start returns; ctx bounds only the start.
func Start(ctx context.Context, config Config) (*Cluster, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	listening, err := config.listen(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cluster{config: config, ports: listening}
	c.env = &env.Env{
		Conf:       c.Conf(),
		Site:       c.Conf,
		User:       conf.User(),
		Groups:     func(user string) []string { return c.hdfs.User(user).Groups() },
		SharedDisk: config.SharedDisk,
		Clock:      &clock.Clock{},
		Faults:     &fault.Set{},
		Log:        config.Log,
		Scratch:    &scratch.Folder{Parent: config.TempDir},
		Network:    listening,
	}
	c.env.Started = c.env.Clock.Now()
	c.close = sync.OnceValue(c.stop)
	if err := c.startServices(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	listening.Serve()
	if err := c.settlePairs(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	if err := c.prepare(ctx); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// TB is the part of *testing.T and *testing.B that StartT uses.
type TB interface {
	Helper()
	Context() context.Context
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// StartT starts a private cluster that is closed when the test ends, and fails the test if it cannot.
func StartT(t TB, config Config) *Cluster {
	t.Helper()
	c, err := Start(t.Context(), config)
	if err != nil {
		t.Fatalf("start the emulator: %v", err)
	}
	t.Cleanup(func() {
		if err := c.Close(); err != nil {
			t.Errorf("close the emulator: %v", err)
		}
	})
	return c
}

// URL is the ResourceManager's web address, such as http://127.0.0.1:8088. The control API is below it.
func (c *Cluster) URL() string {
	return "http://" + c.env.Address(env.ResourceManagerWeb).String()
}

// Close stops every container and discards the cluster's state. It returns once no process, goroutine, socket or file
// of the cluster is left.
func (c *Cluster) Close() error {
	return c.close()
}

// stop ends the services while the ports are open, since a container that is ending may still use HDFS.
func (c *Cluster) stop() error {
	var errs []error
	for _, closeService := range slices.Backward(c.closers) {
		errs = append(errs, closeService())
	}
	c.ports.Close()
	return errors.Join(append(errs, c.env.Scratch.Remove())...)
}
