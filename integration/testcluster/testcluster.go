// Package testcluster runs one test suite on any kind of cluster: the emulator in this process, bobbin's image, real
// Hadoop in a container, or a cluster that exists already. The environment variable BOBBIN_CLUSTER chooses.
//
// It is the only package of bobbin that needs testcontainers-go.
package testcluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
)

// Kind is a kind of cluster, and a value of BOBBIN_CLUSTER.
type Kind string

// The kinds.
const (
	Embedded Kind = "embedded" // the emulator, in this process
	Bobbin   Kind = "bobbin"   // the emulator's image: BOBBIN_IMAGE, or else bobbin
	Hadoop   Kind = "hadoop"   // real Hadoop: HADOOP_IMAGE, or else apache/hadoop:3.4.2
	Existing Kind = "existing" // the one that HADOOP_CONF_DIR describes
)

// Config describes a cluster. The zero value leaves the choice to the environment.
type Config struct {
	// Kind is BOBBIN_CLUSTER if unset, or else Embedded.
	Kind Kind
	// Image stands in for the kind's own.
	Image string
	// Settings are Hadoop keys for the daemons and their clients. An existing cluster's daemons keep their own.
	Settings map[string]string
	// Timeout is how long a container may take to be ready once it has started, 5 minutes if unset.
	Timeout time.Duration
}

// Cluster is a cluster that is ready for jobs. Unless it is an existing one, conf.User is its HDFS superuser.
type Cluster struct {
	site *conf.Conf
	stop func() error
}

// Conf returns what a client needs to use this cluster, as a copy that the caller may change.
func (c *Cluster) Conf() *conf.Conf { return c.site.Clone() }

// Close removes the cluster and all its state. An existing cluster stays as it is.
func (c *Cluster) Close() error { return c.stop() }

// Start returns once the cluster can run a job. If it cannot, the error has the cause and the container's last log
// lines, and nothing is left behind.
func Start(ctx context.Context, config Config) (*Cluster, error) {
	config.Timeout = cmp.Or(config.Timeout, 5*time.Minute)
	switch kind := cmp.Or(config.Kind, Kind(os.Getenv("BOBBIN_CLUSTER")), Embedded); kind {
	case Embedded:
		cluster, err := emulator.Start(ctx, emulator.Config{Settings: config.Settings})
		if err != nil {
			return nil, err
		}
		return &Cluster{cluster.Conf(), cluster.Close}, nil
	case Bobbin:
		return startBobbin(ctx, config)
	case Hadoop:
		return startHadoop(ctx, config)
	case Existing:
		return existing(config)
	default:
		return nil, fmt.Errorf("no kind of cluster is called %q: BOBBIN_CLUSTER takes embedded, bobbin, hadoop or existing", kind)
	}
}

// StartT starts a cluster that is closed when the test ends, and fails the test if it cannot.
func StartT(t emulator.TB, config Config) *Cluster {
	t.Helper()
	cluster, err := Start(t.Context(), config)
	if err != nil {
		t.Fatalf("start a cluster: %v", err)
	}
	t.Cleanup(func() {
		if err := cluster.Close(); err != nil {
			t.Errorf("close the cluster: %v", err)
		}
	})
	return cluster
}

func existing(config Config) (*Cluster, error) {
	site, err := conf.FromEnv()
	if err != nil {
		return nil, err
	} else if site.Dir() == "" {
		return nil, errors.New("an existing cluster needs its site files in HADOOP_CONF_DIR")
	}
	for key, value := range config.Settings {
		site.Set(key, value)
	}
	return &Cluster{site, func() error { return nil }}, nil
}
