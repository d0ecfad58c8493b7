package ipc

import (
	"context"
	"errors"
	"net"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/bobbin/bobbin/internal/exception"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type text = wrapperspb.StringValue

const testProtocol = "test.Protocol"

func textMethod(handle func(ctx context.Context, call *Call, request string) (string, error)) Method {
	return Handle(func(ctx context.Context, call *Call, request *text) (*text, error) {
		reply, err := handle(ctx, call, request.Value)
		return &text{Value: reply}, err
	})
}

// basics has the methods echo, whoami, throw (the class that it is given), fail and panic.
func basics() Protocol {
	return Protocol{Name: testProtocol, Methods: map[string]Method{
		"echo":   textMethod(func(_ context.Context, _ *Call, s string) (string, error) { return s, nil }),
		"whoami": textMethod(func(_ context.Context, call *Call, _ string) (string, error) { return call.User, nil }),
		"throw": textMethod(func(_ context.Context, _ *Call, class string) (string, error) {
			return "", exception.Class(class).Errorf("two\nlines\n\tat some.Frame(Frame.java:1)\n")
		}),
		"fail":  textMethod(func(context.Context, *Call, string) (string, error) { return "", errors.New("plain") }),
		"panic": textMethod(func(context.Context, *Call, string) (string, error) { panic("bug") }),
	}}
}

// listen hands each loopback connection to handle, until the test ends.
func listen(t testing.TB, handle func(context.Context, net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			running.Go(func() { defer conn.Close(); handle(t.Context(), conn) })
		}
	})
	t.Cleanup(func() { listener.Close(); running.Wait() })
	return listener.Addr().String()
}

func serve(t testing.TB, protocols ...Protocol) string {
	return listen(t, NewServer(ServerConfig{Protocols: protocols}).ServeConn)
}

func connect(t testing.TB, config ClientConfig, addresses ...string) *Client {
	config.Addresses = addresses
	if config.Protocol == "" {
		config.Protocol = testProtocol
	}
	client := NewClient(config)
	t.Cleanup(func() { client.Close() })
	return client
}

func ask(ctx context.Context, client *Client, method, request string) (string, error) {
	var reply text
	err := client.Call(ctx, method, &text{Value: request}, &reply)
	return reply.Value, err
}

func mustAsk(t testing.TB, client *Client, method, request string) string {
	t.Helper()
	reply, err := ask(t.Context(), client, method, request)
	require.NoError(t, err)
	return reply
}

func BenchmarkTinyCallsFromFourClients(b *testing.B) {
	address := serve(b, basics())
	b.ReportAllocs()
	var clients sync.WaitGroup
	for range 4 {
		client := connect(b, ClientConfig{User: "ann"}, address)
		clients.Go(func() {
			for range b.N / 4 {
				if _, err := ask(b.Context(), client, "echo", "x"); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	clients.Wait()
}
