package flink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/bobbin/bobbin/doctor"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/patience"
	"github.com/bobbin/bobbin/internal/poll"
	"github.com/bobbin/bobbin/submitter/internal/staging"
)

const (
	// queuePatience is how long an application may wait for its container before the log says why.
	queuePatience = 3 * time.Second

	// cleanUpTimeout bounds the tidying that goes on after the caller's context has ended.
	cleanUpTimeout = 10 * time.Second
)

// Cluster is a Flink cluster that is, or was, running.
type Cluster struct {
	ID  yarn.ApplicationID `json:"applicationId,omitzero"` // zero for one from [Client.Connect]
	URL string             `json:"url"`                    // of the JobManager's web interface and REST API

	client  *Client
	staging *staging.Folder // known only to the client that deployed it
}

// Attach finds the cluster of a YARN application, whoever deployed it. It waits for one that is still starting.
func (c *Client) Attach(ctx context.Context, id yarn.ApplicationID) (*Cluster, error) {
	if err := refuseUnsupported(c.config); err != nil {
		return nil, err
	}
	report, err := c.rm.Report(ctx, id)
	if err != nil {
		return nil, err
	}
	if report.State.Ended() || report.FinalStatus != yarn.FinalUndefined {
		return nil, fmt.Errorf("The Yarn application %s doesn't run anymore: it ended %s", id, report.FinalStatus)
	}
	cluster := &Cluster{ID: id, client: c}
	return cluster, cluster.awaitRunning(ctx)
}

// Connect names a cluster by its JobManager's host:port, without asking YARN.
func (c *Client) Connect(address string) (*Cluster, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("the JobManager's %w", err)
	}
	return &Cluster{URL: "http://" + address, client: c}, refuseUnsupported(c.config)
}

// await is the ResourceManager's Await, but outlasts its restart.
func (c *Cluster) await(ctx context.Context, done func(yarn.ApplicationReport) bool) (report yarn.ApplicationReport, err error) {
	watch := patience.NewWatch(c.client.site, c.client.site.Reader())
	err = poll.Until(ctx, firstPoll, longestPoll, func() (bool, error) {
		report, err = c.client.rm.Await(ctx, c.ID, func(r yarn.ApplicationReport) bool {
			watch.Answered()
			return done(r)
		})
		if watch.Outlasts(err) {
			return false, nil
		}
		return true, err
	})
	return report, err
}

func (c *Cluster) awaitRunning(ctx context.Context) error {
	var said string
	report, err := c.await(ctx, func(r yarn.ApplicationReport) bool {
		if r.State == yarn.StateAccepted && r.Diagnostics != said && r.Launched.IsZero() && time.Since(r.Started) > queuePatience {
			said = r.Diagnostics
			c.client.logf("Waiting for YARN: %s", said)
		}
		return r.State == yarn.StateRunning
	})
	if err != nil {
		return err
	}
	if report.State.Ended() && report.FinalStatus != yarn.FinalSucceeded {
		return c.client.failure(ctx, report, true)
	}
	if report.RPCPort > 0 { // the JobManager registers its REST port as its RPC port
		c.URL = "http://" + net.JoinHostPort(report.Host, strconv.Itoa(report.RPCPort))
	}
	return nil
}

// abandon undoes a deployment that failed or was interrupted. Its files stay unless the application has surely ended.
func (c *Cluster) abandon(ctx context.Context, cause error) error {
	killing, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	if err := c.client.rm.Kill(killing, c.ID, "the Flink client gave up the deployment"); err != nil {
		return fmt.Errorf("%w; %s could not be killed, so its files stay in %s: %w", cause, c.ID, c.staging.Path, err)
	}
	return c.staging.Abandon(ctx, cause)
}

// Wait returns when the YARN application has ended, with a [*FailedError] unless it succeeded. An application cluster
// ends as its job did; a session that was shut down has succeeded, whatever its jobs did.
func (c *Cluster) Wait(ctx context.Context) error {
	if c.ID == (yarn.ApplicationID{}) {
		return errors.New("the cluster's YARN application is not known")
	}
	report, err := c.await(ctx, func(yarn.ApplicationReport) bool { return false })
	if err != nil {
		return fmt.Errorf("%s may still be running: %w", c.ID, err)
	}
	if report.FinalStatus == yarn.FinalSucceeded {
		return nil
	}
	failure := doctor.Explain(c.client.failure(ctx, report, false), c.client.site)
	if report.State != yarn.StateFinished && c.staging != nil { // the JobManager had no chance to remove it
		return c.staging.Abandon(ctx, failure)
	}
	return failure
}

// Shutdown ends the cluster with all its jobs, and returns when YARN has seen it end.
func (c *Cluster) Shutdown(ctx context.Context) error {
	err := c.call(ctx, http.MethodDelete, "/cluster", nil, nil)
	// The JobManager may close the connection before it answers.
	if c.ID == (yarn.ApplicationID{}) || err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return c.Wait(ctx)
}
