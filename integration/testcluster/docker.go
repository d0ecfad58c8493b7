package testcluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/testcontainers/testcontainers-go"
)

const (
	loopback     = "127.0.0.1"
	lastLogLines = 20
)

// run starts a container whose ports are published on loopback alone, since whoever reaches a cluster can run commands
// in it. ports maps each of the container's to the host's, or to "" for a free one.
func run(ctx context.Context, image string, ports map[string]string, options ...testcontainers.ContainerCustomizer) (*testcontainers.DockerContainer, error) {
	if err := checkEngine(ctx); err != nil {
		return nil, fmt.Errorf("no Docker engine answers: %w", err)
	}
	bindings := network.PortMap{}
	for inside, outside := range ports {
		bindings[network.MustParsePort(inside+"/tcp")] = []network.PortBinding{{HostIP: netip.MustParseAddr(loopback), HostPort: outside}}
		options = append(options, testcontainers.WithExposedPorts(inside+"/tcp"))
	}
	options = append(options, testcontainers.WithHostConfigModifier(func(host *container.HostConfig) {
		host.PortBindings, host.Init = bindings, new(true)
	}))
	started, err := testcontainers.Run(ctx, image, options...)
	if err != nil {
		return nil, giveUp(started, fmt.Errorf("run the image %s: %w", image, err))
	}
	return started, nil
}

// checkEngine catches the panic with which testcontainers says that it has found no socket.
func checkEngine(ctx context.Context) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return err
	}
	return provider.Health(ctx)
}

// giveUp removes a container, if there is one, and adds its last words to the cause.
func giveUp(failed *testcontainers.DockerContainer, cause error) error {
	if failed == nil {
		return cause
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	if logs, err := failed.Logs(ctx); err == nil {
		defer logs.Close()
		if text, _ := io.ReadAll(logs); len(text) > 0 {
			lines := strings.Split(strings.TrimSpace(string(text)), "\n")
			cause = fmt.Errorf("%w\nits last log lines:\n%s", cause, strings.Join(lines[max(len(lines)-lastLogLines, 0):], "\n"))
		}
	}
	return errors.Join(cause, remove(failed))
}

func remove(c *testcontainers.DockerContainer) error {
	return testcontainers.TerminateContainer(c, testcontainers.StopTimeout(0))
}
