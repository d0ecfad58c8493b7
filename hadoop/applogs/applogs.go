// Package applogs reads a YARN application's container logs: from the nodes while it runs, and from the aggregated
// files once it has ended.
package applogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/web"
)

// aggregationTime is how long after an application's end its nodes are given to upload its logs.
const aggregationTime = 30 * time.Second

// ErrIncomplete says that some node had not uploaded its logs. The others' logs were read.
var ErrIncomplete = errors.New("not all nodes have aggregated their logs")

// Log describes one file of a container.
type Log struct {
	Container yarn.ContainerID `json:"container"`
	// Node is host:port, or host_port for an aggregated log.
	Node string `json:"node"`
	Name string `json:"name"`
	// Size is that of the whole file.
	Size       int64     `json:"size"`
	Modified   time.Time `json:"modified"`
	Aggregated bool      `json:"aggregated"`
	// Running says that the log may still grow.
	Running bool `json:"running"`
}

// Query chooses logs.
type Query struct {
	Application yarn.ApplicationID
	// Owner is needed only if the ResourceManager has forgotten the application, and other users' folders are closed.
	Owner string
	// Want is nil for all logs.
	Want func(Log) bool
	// Bytes limits each log to its first bytes, or if negative to its last. Zero is no limit.
	Bytes int64

	// User is who reads, if not the user of this process.
	User string
	// Dial, if set, opens every connection.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// Visit is given a log's content, which it can read only during the call.
type Visit func(log Log, content io.Reader) error

// Read calls visit for each log that the query wants. It waits for an aggregation that is under way. Where aggregation
// is off, it finds only the masters' logs of an application that has ended.
func Read(ctx context.Context, site *conf.Conf, query Query, visit Visit) error {
	identity, err := auth.New(site, query.User, conf.User())
	if err != nil {
		return err
	}
	client, err := web.New(site, identity, query.Dial)
	if err != nil {
		return err
	}
	defer client.Close()
	rm, err := yarn.NewClient(site, yarn.WithUser(query.User), yarn.WithDialer(query.Dial))
	if err != nil {
		return err
	}
	defer rm.Close()
	if query.Want == nil {
		query.Want = func(Log) bool { return true }
	}
	query.Bytes = cmp.Or(query.Bytes, math.MaxInt64)
	r := &reader{site: site, rm: rm, web: client, Query: query, visit: visit}
	report, err := rm.Report(ctx, query.Application)
	if err != nil { // old logs outlive the ResourceManager's memory, and the ResourceManager too
		if found, readErr := r.readAggregated(ctx); found || readErr != nil && yarn.IsNotFound(err) {
			return readErr
		}
		return err
	}
	r.Owner = cmp.Or(r.Owner, report.User)
	switch {
	case !report.State.Ended():
		return r.readRunning(ctx)
	case report.LogStatus == yarn.LogsDisabled:
		return r.readMasters(ctx)
	}
	return r.readEnded(ctx, report)
}

type reader struct {
	Query
	site  *conf.Conf
	rm    *yarn.Client
	web   *web.Client
	visit Visit
}

func (r *reader) readEnded(ctx context.Context, report yarn.ApplicationReport) (err error) {
	recent := func() bool { return report.Finished.IsZero() || time.Since(report.Finished) < aggregationTime }
	deadline := time.Now().Add(aggregationTime)
	for pause := time.Millisecond; isAggregating(report) && recent() && time.Now().Before(deadline); pause = min(2*pause, 250*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if report, err = r.rm.Report(ctx, r.Application); err != nil {
			return err
		}
	}
	if _, err := r.readAggregated(ctx); err != nil {
		return err
	}
	if isAggregating(report) || report.LogStatus == yarn.LogsFailed || report.LogStatus == yarn.LogsTimedOut {
		return fmt.Errorf("%w: the status is %s", ErrIncomplete, report.LogStatus)
	}
	return nil
}

// isAggregating knows that an application that never had a container stays at NOT_START.
func isAggregating(report yarn.ApplicationReport) bool {
	return report.LogStatus == yarn.LogsRunning || report.LogStatus == yarn.LogsRunningWithFailure ||
		report.LogStatus == yarn.LogsNotStarted && !report.Launched.IsZero() && !report.Unmanaged
}
