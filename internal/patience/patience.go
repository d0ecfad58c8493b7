// Package patience says how long a client waits for a master that is silent or away. Hadoop's defaults for the latter
// come to minutes, so those settings count only where the user has set them.
package patience

import (
	"errors"
	"math"
	"time"

	"github.com/bobbin/bobbin/internal/ipc"
)

const forever time.Duration = math.MaxInt64

// Site is a configuration.
type Site interface {
	IsSet(key string) bool
}

// Reader reads a configuration, and keeps the first bad value for its owner to report.
type Reader interface {
	Bool(key string, fallback bool) bool
	Int(key string, fallback int) int
	Duration(key string, fallback time.Duration) time.Duration
}

// Reply is how long a call over RPC waits for its reply (Client.getTimeout).
func Reply(r Reader) time.Duration {
	if timeout := r.Duration("ipc.client.rpc-timeout.ms", 0); timeout > 0 {
		return timeout
	}
	if interval := r.Duration("ipc.ping.interval", 0); interval > 0 && !r.Bool("ipc.client.ping", true) {
		return interval
	}
	return forever
}

// NameNodes is how long a call over RPC looks for the active NameNode.
func NameNodes(site Site, r Reader) time.Duration { return hdfs(site, r, "dfs.client.failover.") }

// WebHDFS is NameNodes for a call over HTTP.
func WebHDFS(site Site, r Reader) time.Duration { return hdfs(site, r, "dfs.http.client.failover.") }

func hdfs(site Site, r Reader, prefix string) time.Duration {
	attempts, base, longest := prefix+"max.attempts", prefix+"sleep.base.millis", prefix+"sleep.max.millis"
	if !site.IsSet(attempts) && !site.IsSet(base) && !site.IsSet(longest) {
		return ipc.DefaultFailoverTimeout
	}
	return sleeps(r.Int(attempts, 0), r.Duration(base, 0), r.Duration(longest, 0))
}

// ResourceManagers is how long a call looks for the active ResourceManager, and how long a wait for an application
// outlasts one that is down (RMProxy).
func ResourceManagers(site Site, r Reader) time.Duration {
	const waitKey = "yarn.resourcemanager.connect.max-wait.ms"
	if attempts := r.Int("yarn.client.failover-max-attempts", -1); attempts >= 0 && r.Bool("yarn.resourcemanager.ha.enabled", false) {
		interval := r.Duration("yarn.resourcemanager.connect.retry-interval.ms", 0)
		return sleeps(attempts, r.Duration("yarn.client.failover-sleep-base-ms", interval), r.Duration("yarn.client.failover-sleep-max-ms", interval))
	}
	if !site.IsSet(waitKey) {
		return ipc.DefaultFailoverTimeout
	}
	if wait := r.Duration(waitKey, 0); wait >= 0 {
		return notZero(wait)
	}
	return forever
}

// sleeps is what Hadoop's client sleeps on average between that many failovers: nothing after the first, and then twice
// as long each time (FailoverOnNetworkExceptionRetry).
func sleeps(failovers int, base, longest time.Duration) time.Duration {
	const doublings = 63 // after which any base has reached the longest
	var total float64
	for n := 1; n < min(failovers, doublings); n++ {
		total += min(math.Ldexp(float64(base), n), float64(longest))
	}
	if total += float64(max(failovers-doublings, 0)) * float64(longest); total >= float64(forever) {
		return forever
	}
	return notZero(time.Duration(total))
}

// notZero keeps clients from taking a limit for the default. They try each server once, however short it is.
func notZero(limit time.Duration) time.Duration { return max(limit, time.Nanosecond) }

// Watch carries a wait for an application over a restart of the ResourceManager.
type Watch struct {
	limit    time.Duration
	answered time.Time
}

// NewWatch starts a wait.
func NewWatch(site Site, r Reader) *Watch {
	return &Watch{limit: ResourceManagers(site, r), answered: time.Now()}
}

// Answered notes that the ResourceManager is there.
func (w *Watch) Answered() { w.answered = time.Now() }

// Outlasts reports whether the wait goes on after a question has failed with err.
func (w *Watch) Outlasts(err error) bool {
	away := errors.Is(err, ipc.ErrUnreachable) || errors.Is(err, ipc.ErrOutcomeUnknown)
	return away && time.Since(w.answered) < w.limit
}
