package ports

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/gorilla/mux"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/rpcpb"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	web      = env.Endpoint{Service: env.ResourceManagerWeb}
	rpc      = env.Endpoint{Service: env.NameNodeRPC}
	transfer = env.Endpoint{Service: env.DataTransfer}
)

func serve(t *testing.T, onePort bool) *Set {
	set, err := Listen(t.Context(), Config{
		Bind: netip.MustParseAddr("127.0.0.1"), OnePort: onePort, Log: slog.New(slog.DiscardHandler),
		Endpoints: map[env.Endpoint]int{web: 0, rpc: 0, transfer: 0},
	})
	require.NoError(t, err)
	t.Cleanup(set.Close)
	set.Web(web, func(router *mux.Router) {
		router.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "web") })
	})
	set.RPC(rpc, func() []ipc.Protocol {
		echo := ipc.Handle(func(_ context.Context, _ *ipc.Call, token *rpcpb.Token) (*rpcpb.Token, error) { return token, nil })
		return []ipc.Protocol{{Name: "Echo", Methods: map[string]ipc.Method{"echo": echo}}}
	})
	set.Transfer(transfer, func(_ context.Context, conn net.Conn) { _, _ = io.CopyN(conn, conn, 2) })
	set.Serve()
	return set
}

func get(t *testing.T, set *Set, host, origin string) (int, string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+set.Advertised(web).String(), nil)
	require.NoError(t, err)
	request.Host = host
	request.Header.Set("Origin", origin)
	response, err := (&http.Transport{DialContext: set.Dial, DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(body)
}

func TestForeignHostsAndOriginsAreRefused(t *testing.T) {
	set := serve(t, false)
	require.NoError(t, set.Advertise(env.Address{Host: "cluster.invalid"}))
	for _, test := range []struct{ host, origin, want string }{
		{"127.0.0.1:1", "", "web"},
		{"LocalHost:1", "http://localhost:1", "web"},
		{"[::1]:1", "", "web"},
		{"cluster.invalid", "", "web"},
		{"rebound.invalid:1", "", `Host "rebound.invalid:1"`},
		{"127.0.0.1.rebound.invalid", "", "Host"},
		{"127.0.0.1:1", "http://other.invalid", `Origin "http://other.invalid"`},
		{"127.0.0.1:1", "http://127.0.0.1:2", "Origin"},
		{"127.0.0.1:1", "null", "Origin"},
	} {
		status, body := get(t, set, test.host, test.origin)
		assert.Contains(t, body, test.want, test)
		assert.Equal(t, test.want != "web", status == http.StatusForbidden, test)
	}
}

func TestOnePortTellsTheProtocolsApart(t *testing.T) {
	set := serve(t, true)
	require.NoError(t, set.Advertise(env.Address{Host: "cluster.invalid", Port: 4321}))
	require.Equal(t, "cluster.invalid:4321", set.Advertised(transfer).String())

	_, body := get(t, set, "cluster.invalid:4321", "")
	assert.Equal(t, "web", body)

	client := ipc.NewClient(ipc.ClientConfig{Addresses: []string{"cluster.invalid:4321"}, Protocol: "Echo", User: "u", Dial: set.Dial})
	defer client.Close()
	var echoed rpcpb.Token
	require.NoError(t, client.Call(t.Context(), "echo", &rpcpb.Token{Identifier: []byte("rpc")}, &echoed))
	assert.Equal(t, "rpc", string(echoed.Identifier))

	conn, err := set.Dial(t.Context(), "tcp", "cluster.invalid:4321")
	require.NoError(t, err)
	defer conn.Close()
	_, err = conn.Write([]byte{0, 28})
	require.NoError(t, err)
	answer, err := io.ReadAll(conn)
	require.NoError(t, err)
	assert.Equal(t, []byte{0, 28}, answer)
}

func TestDialReachesNoOtherCluster(t *testing.T) {
	set, other := serve(t, false), serve(t, false)
	for _, address := range []env.Address{other.Advertised(rpc), {Host: "production.invalid", Port: set.Advertised(rpc).Port}} {
		_, err := set.Dial(t.Context(), "tcp", address.String())
		assert.ErrorIs(t, err, errForeign, address)
	}
}

func TestOnlyOnePortCanBeAdvertisedAsAnother(t *testing.T) {
	assert.ErrorContains(t, serve(t, false).Advertise(env.Address{Host: "cluster.invalid", Port: 1}), "only a cluster on one port")
}

func TestAPortInUseIsNamed(t *testing.T) {
	taken := serve(t, false).Advertised(web).Port
	_, err := Listen(t.Context(), Config{Bind: netip.MustParseAddr("127.0.0.1"), Endpoints: map[env.Endpoint]int{web: 0, rpc: taken}})
	assert.ErrorContains(t, err, "take the NameNode RPC port")
}
