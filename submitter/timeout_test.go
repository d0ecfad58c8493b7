package submitter_test

import (
	"context"
	"io"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/hadoop/yarn"
)

func dialSilence(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, far) }()
	return near, nil
}

func TestClientsWaitForASilentMasterAsLongAsTheSiteSays(t *testing.T) {
	const callersLimit = time.Hour
	for timeout, want := range map[string]time.Duration{"5000": 5 * time.Second, "0": callersLimit} {
		synctest.Test(t, func(t *testing.T) {
			site := conf.New()
			site.Set("fs.defaultFS", "hdfs://127.0.0.1:1")
			site.Set("yarn.resourcemanager.address", "127.0.0.1:2")
			site.Set("ipc.client.rpc-timeout.ms", timeout)
			files, err := fs.New(site, fs.WithDialer(dialSilence))
			require.NoError(t, err)
			defer files.Close()
			rm, err := yarn.NewClient(site, yarn.WithDialer(dialSilence))
			require.NoError(t, err)
			defer rm.Close()
			for name, call := range map[string]func(context.Context) error{
				"NameNode":        func(ctx context.Context) error { _, err := files.Stat(ctx, files.Home()); return err },
				"ResourceManager": func(ctx context.Context) error { _, err := rm.Metrics(ctx); return err },
			} {
				ctx, cancel := context.WithTimeout(t.Context(), callersLimit)
				start := time.Now()
				assert.Error(t, call(ctx))
				assert.Equal(t, want, time.Since(start).Round(time.Second), name)
				cancel()
			}
		})
	}
}
