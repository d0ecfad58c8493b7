package ports

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/mux"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestTheDefaultsAreHadoops(t *testing.T) {
	got, err := readLimits(nil)
	require.NoError(t, err)
	assert.Equal(t, limits{
		rpc:       ipc.Limits{MaxRequest: 128 << 20, MaxIdle: 20 * time.Second, IdleThreshold: 4000, WriteTimeout: 15 * time.Minute},
		transfers: 4096, webHeader: 64 << 10, webIdle: time.Minute,
	}, got)
	_, err = readLimits(conf.FromMap(map[string]string{transfersKey: "many"}))
	assert.ErrorContains(t, err, transfersKey)
}

func TestAFullPortHangsUpAtOnce(t *testing.T) {
	limittest.Cap(t)
	set, err := Listen(t.Context(), Config{
		Bind: netip.MustParseAddr("127.0.0.1"), Log: slog.New(slog.DiscardHandler), Endpoints: map[env.Endpoint]int{rpc: 0, transfer: 0},
		Site: conf.FromMap(map[string]string{rpcConnectionsKey: "2", transfersKey: "3"}),
	})
	require.NoError(t, err)
	set.Transfer(transfer, func(_ context.Context, conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
	set.Serve()
	for endpoint, most := range map[env.Endpoint]int{rpc: 2, transfer: 3} {
		var conn net.Conn
		for range most + 1 {
			conn, err = set.Dial(t.Context(), "tcp", set.Advertised(endpoint).String())
			require.NoError(t, err)
			defer conn.Close()
		}
		_, err = conn.Read(make([]byte, 1))
		assert.Error(t, err)
		assert.EqualValues(t, most, set.byEndpoint[endpoint].connections.Load())
	}
	set.Close()
	assert.Zero(t, set.byEndpoint[rpc].connections.Load())
}

// held gives how long a web server keeps a client that sends request and then nothing, up to a day, and what it answers.
func held(t *testing.T, request string, reads bool) (kept time.Duration, answer string) {
	synctest.Test(t, func(t *testing.T) {
		set, err := Listen(t.Context(), Config{Bind: netip.MustParseAddr("127.0.0.1"), Log: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		defer set.Close()
		server := newWebServer(&port{set: set, routes: []func(*mux.Router){func(router *mux.Router) {
			router.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, rand.Reader) })
			router.HandleFunc("/unread", func(http.ResponseWriter, *http.Request) {})
			router.HandleFunc("/slow", func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(w, r.Body)
				time.Sleep(time.Hour)
				assert.NoError(t, r.Context().Err())
			})
			router.HandleFunc("/delayed", func(w http.ResponseWriter, r *http.Request) { // as by a fault
				time.Sleep(time.Hour)
				read, _ := io.Copy(io.Discard, r.Body)
				fmt.Fprint(w, "read ", read)
			})
			router.PathPrefix("/").HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) })
		}}})
		near, far := net.Pipe()
		defer time.AfterFunc(24*time.Hour, func() { near.Close() }).Stop()
		var heard strings.Builder
		go func() { _, _ = io.WriteString(near, request) }()
		if reads {
			go func() { _, _ = io.Copy(&heard, near) }()
		}
		start := time.Now()
		server.serve(t.Context(), far)
		synctest.Wait()
		kept, answer = time.Since(start).Truncate(time.Minute), heard.String()
	})
	return kept, answer
}

func TestWebClientsThatStallOrSayTooMuchAreDropped(t *testing.T) {
	limittest.Cap(t)
	const header = " HTTP/1.1\r\nHost: localhost\r\n"
	for _, c := range []struct {
		request string
		kept    time.Duration
		answer  string
	}{
		{"", time.Minute, ""},
		{"GET /" + header, time.Minute, ""},
		{"GET /" + header + "\r\n", time.Minute, "200 OK"},
		{"PUT /" + header + "Content-Length: 9\r\n\r\nhalf", time.Minute, ""},
		{"GET /" + header + "Cookie: " + strings.Repeat("x", 70<<10), 0, "431 Request Header Fields Too Large"},
		{"PUT /slow" + header + "Content-Length: 4\r\n\r\nlate", time.Hour + time.Minute, "late"},
		{"PUT /delayed" + header + "Content-Length: 9000\r\n\r\n" + strings.Repeat("x", 9000), time.Hour + time.Minute, "read 9000"},
		{"PUT /unread" + header + "Content-Length: 9\r\n\r\nhalf", time.Minute, ""},
		{"PUT /webhdfs/v1/file" + header + "Content-Length: 9\r\n\r\nhalf", 24 * time.Hour, ""},
	} {
		kept, answer := held(t, c.request, true)
		assert.Equal(t, c.kept, kept, "%.60q", c.request)
		assert.Contains(t, answer, c.answer)
	}
	kept, _ := held(t, "GET /endless"+header+"\r\n", false)
	assert.Equal(t, time.Minute, kept)
}
