package testcluster

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/testcontainers/testcontainers-go"
	"github.com/testcontainers/testcontainers-go/wait"

	"github.com/bobbin/bobbin/hadoop/conf"
)

const bobbinPort = "8088"

func startBobbin(ctx context.Context, config Config) (*Cluster, error) {
	var flags []string
	for key, value := range config.Settings {
		flags = append(flags, "-D", key+"="+value)
	}
	started, err := run(ctx, cmp.Or(config.Image, os.Getenv("BOBBIN_IMAGE"), "bobbin"), map[string]string{bobbinPort: ""},
		testcontainers.WithCmd(flags...),
		testcontainers.WithEnv(map[string]string{"HADOOP_USER_NAME": conf.User()}),
		waitForLine("ready: ", config.Timeout, 10*time.Millisecond))
	if err != nil {
		return nil, err
	}
	site, err := advertise(ctx, started)
	if err != nil {
		return nil, giveUp(started, fmt.Errorf("tell the cluster its address: %w", err))
	}
	return &Cluster{site, func() error { return remove(started) }}, nil
}

func waitForLine(start string, timeout, gap time.Duration) testcontainers.ContainerCustomizer {
	return testcontainers.WithWaitStrategyAndDeadline(timeout,
		wait.ForLog("(?m)^"+start).AsRegexp().WithPollInterval(gap).WithStartupTimeout(timeout))
}

// advertise tells the emulator which port it has on the host, and gives its site files.
func advertise(ctx context.Context, started *testcontainers.DockerContainer) (*conf.Conf, error) {
	port, err := started.MappedPort(ctx, bobbinPort)
	if err != nil {
		return nil, err
	}
	address := net.JoinHostPort(loopback, port.Port())
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/bobbin/advertise",
		strings.NewReader(`{"address": "`+address+`"}`))
	if err != nil {
		return nil, err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var site struct {
		Settings map[string]string
		Error    string
	}
	if err := json.NewDecoder(response.Body).Decode(&site); err != nil || response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s %s", request.URL, response.Status, site.Error)
	}
	return conf.FromMap(site.Settings), nil
}
