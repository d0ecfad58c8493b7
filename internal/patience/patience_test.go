package patience

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/ipc"
)

func siteWith(settings string) *conf.Conf {
	site := conf.New()
	for setting := range strings.FieldsSeq(settings) {
		key, value, _ := strings.Cut(setting, "=")
		site.Set(key, value)
	}
	return site
}

func TestOnlyWhatTheUserSetCounts(t *testing.T) {
	for _, test := range []struct {
		of       func(Site, Reader) time.Duration
		settings string
		want     time.Duration
	}{
		{NameNodes, "dfs.http.client.failover.max.attempts=4", 30 * time.Second},
		{NameNodes, "dfs.client.failover.max.attempts=15", (1 + 2 + 4 + 8 + 10*15) * time.Second},
		{NameNodes, "dfs.client.failover.max.attempts=0", time.Nanosecond},
		{NameNodes, "dfs.client.failover.sleep.max.millis=100", 1400 * time.Millisecond},
		{NameNodes, "dfs.client.failover.max.attempts=2147483647", forever},
		{WebHDFS, "dfs.http.client.failover.max.attempts=4", 7 * time.Second},
		{ResourceManagers, "yarn.client.failover-sleep-base-ms=100", 30 * time.Second},
		{ResourceManagers, "yarn.resourcemanager.connect.max-wait.ms=900000", 15 * time.Minute},
		{ResourceManagers, "yarn.resourcemanager.connect.max-wait.ms=-1", forever},
		{ResourceManagers, "yarn.resourcemanager.ha.enabled=true yarn.resourcemanager.connect.max-wait.ms=-1 yarn.client.failover-max-attempts=101", 50 * time.Minute},
		{ResourceManagers, "yarn.client.failover-max-attempts=1", 30 * time.Second},
	} {
		site := siteWith(test.settings)
		assert.Equal(t, test.want, test.of(site, site.Reader()), test.settings)
	}
}

func TestAReplyTimeoutOfZeroIsNoLimitWhileTheClientPings(t *testing.T) {
	for settings, want := range map[string]time.Duration{
		"":                               2 * time.Minute,
		"ipc.client.rpc-timeout.ms=5000": 5 * time.Second,
		"ipc.client.rpc-timeout.ms=0":    forever,
		"ipc.client.rpc-timeout.ms=-1":   forever,
		"ipc.client.rpc-timeout.ms=0 ipc.client.ping=false": time.Minute,
	} {
		assert.Equal(t, want, Reply(siteWith(settings).Reader()), settings)
	}
}

func TestAWatchCountsFromTheLastAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		site := siteWith("yarn.resourcemanager.connect.max-wait.ms=120000")
		watch := NewWatch(site, site.Reader())
		time.Sleep(time.Hour)
		watch.Answered()
		time.Sleep(time.Minute)
		assert.True(t, watch.Outlasts(ipc.ErrUnreachable))
		assert.False(t, watch.Outlasts(errors.New("refused")))
		time.Sleep(time.Minute)
		assert.False(t, watch.Outlasts(ipc.ErrUnreachable))
	})
}
