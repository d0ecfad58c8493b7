package ipc

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/kerberos"
	"github.com/bobbin/bobbin/internal/proto/rpcpb"
)

const downAddress = "down:1"

func dialUnlessDown(ctx context.Context, network, address string) (net.Conn, error) {
	if address == downAddress {
		return nil, errors.New("connection refused")
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func TestWrongPortsAreNamed(t *testing.T) {
	config := ClientConfig{Name: "the NameNode", User: "ann", Dial: dialUnlessDown}
	_, err := ask(t.Context(), connect(t, config, downAddress), "echo", "")
	assert.ErrorIs(t, err, ErrUnreachable)
	assert.EqualError(t, err, "cannot connect to the NameNode at down:1: connection refused")

	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	_, err = ask(t.Context(), connect(t, config, web.Listener.Addr().String()), "echo", "")
	assert.ErrorIs(t, err, ErrNotRPC)
	assert.ErrorContains(t, err, "it is a web port")
	assert.NotErrorIs(t, err, ErrOutcomeUnknown)
}

func TestSilentServerIsPingedAndThenGivenUp(t *testing.T) {
	for timeout, pings := range map[time.Duration]int{0: 1, time.Second: 1, 5 * time.Minute: 4} {
		synctest.Test(t, func(t *testing.T) {
			near, far := net.Pipe()
			ids := make(chan int32, 8)
			go func() {
				defer close(ids)
				in := bufio.NewReader(far)
				_, _ = in.Discard(preambleSize)
				for frame, err := readFrame(in); err == nil; frame, err = readFrame(in) {
					header, _, _ := cutCallHeader(frame)
					ids <- header.id
				}
			}()
			dial := func(context.Context, string, string) (net.Conn, error) { return near, nil }
			_, err := ask(t.Context(), connect(t, ClientConfig{Dial: dial, ReplyTimeout: timeout}, "server:1"), "echo", "")
			assert.ErrorIs(t, err, ErrOutcomeUnknown)
			assert.ErrorContains(t, err, "timed out after "+cmp.Or(timeout, 2*time.Minute).String())
			var got []int32
			for id := range ids {
				got = append(got, id)
			}
			assert.Equal(t, append([]int32{contextCallID, 0}, slices.Repeat([]int32{pingCallID}, pings)...), got)
		})
	}
}

func TestSilentKDCIsNotBlamedOnTheServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go func() {
			in := bufio.NewReader(far)
			_, _ = in.Discard(preambleSize)
			_, _ = readFrame(in)
			offer, _ := proto.Marshal(&rpcpb.Sasl{Step: rpcpb.Sasl_NEGOTIATE.Enum(), Offers: []*rpcpb.Sasl_Offer{{Method: new(methodKerberos)}}})
			_, _ = far.Write(replyHeader{id: saslCallID, retry: absent}.appendFrame(nil, offer))
		}()
		_, err := ask(t.Context(), connect(t, ClientConfig{
			Dial: func(context.Context, string, string) (net.Conn, error) { return near, nil },
			Kerberos: func(ctx context.Context, _, _, _ string) (*kerberos.Session, error) {
				<-ctx.Done()
				return nil, errors.New("Cannot contact any KDC")
			},
		}, "server:1"), "echo", "")
		assert.ErrorContains(t, err, "Cannot contact any KDC")
		assert.NotErrorIs(t, err, ErrUnreachable)
	})
}

func TestCancelledCallHasAnUnknownOutcomeOnlyOnceSent(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	client := connect(t, ClientConfig{Dial: dialUnlessDown}, listen(t, func(_ context.Context, conn net.Conn) {
		in := bufio.NewReader(conn)
		_, _ = in.Discard(preambleSize)
		_, _ = readFrame(in)
		_, _ = readFrame(in)
		cancel()
		_, _ = io.Copy(io.Discard, in)
	}), downAddress)
	_, err := ask(ctx, client, "echo", "")
	assert.ErrorIs(t, err, context.Canceled)
	assert.ErrorIs(t, err, ErrOutcomeUnknown)
	assert.Zero(t, client.server.Load(), "the server did nothing wrong")

	_, err = ask(ctx, client, "echo", "")
	assert.Equal(t, context.Canceled, err)
}

// counting serves the at-most-once method "count", and drops the first replies.
func counting(t *testing.T, drops int32) (address string, runs *atomic.Int32) {
	runs = new(atomic.Int32)
	var replies atomic.Int32
	count := textMethod(func(context.Context, *Call, string) (string, error) { return fmt.Sprint(runs.Add(1)), nil })
	return listen(t, NewServer(ServerConfig{
		Protocols: []Protocol{{Name: testProtocol, Methods: map[string]Method{"count": count}, AtMostOnce: []string{"count"}}},
		Intercept: func(ctx context.Context, call *Call, next Handler) (proto.Message, error) {
			response, err := next(ctx, call)
			if replies.Add(1) <= drops {
				return nil, ErrDropReply
			}
			return response, err
		},
	}).ServeConn), runs
}

func TestLostReplyIsFetchedWithoutRunningTheCallAgain(t *testing.T) {
	address, _ := counting(t, 2)
	client := connect(t, ClientConfig{}, address)
	assert.Equal(t, "1", mustAsk(t, client, "count", ""))
	assert.Equal(t, "2", mustAsk(t, client, "count", ""))

	address, runs := counting(t, maxLostReplies)
	_, err := ask(t.Context(), connect(t, ClientConfig{}, address), "count", "")
	assert.ErrorIs(t, err, ErrOutcomeUnknown)
	assert.EqualValues(t, 1, runs.Load())
}

func TestOutcomeStaysUnknownWhenTheServerThenGoesAway(t *testing.T) {
	address, _ := counting(t, 1)
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		defer func() { address = downAddress }()
		return dialUnlessDown(ctx, network, address)
	}
	_, err := ask(t.Context(), connect(t, ClientConfig{Dial: dial, FailoverTimeout: 20 * time.Millisecond}, address), "count", "")
	assert.ErrorIs(t, err, ErrOutcomeUnknown)
	assert.ErrorIs(t, err, ErrUnreachable)
}

func TestFailoverWaitsForAServerToBecomeActive(t *testing.T) {
	standbyFor := func(calls int32) string {
		var seen atomic.Int32
		return serve(t, Protocol{Name: testProtocol, Methods: map[string]Method{
			"echo": textMethod(func(context.Context, *Call, string) (string, error) {
				if seen.Add(1) <= calls {
					return "", Standby.Errorf("in state standby")
				}
				return "active", nil
			}),
		}})
	}
	config := ClientConfig{Dial: dialUnlessDown}
	assert.Equal(t, "active", mustAsk(t, connect(t, config, downAddress, standbyFor(1000), standbyFor(2)), "echo", ""))

	config.FailoverTimeout = 100 * time.Millisecond
	_, err := ask(t.Context(), connect(t, config, downAddress, standbyFor(1000)), "echo", "")
	assert.ErrorContains(t, err, "connection refused")
	assert.ErrorContains(t, err, "in state standby")
}

func TestACallThatMovesOnDoesNotCutOffOthers(t *testing.T) {
	arrived, moved := make(chan struct{}), make(chan struct{})
	first := serve(t, Protocol{Name: testProtocol, Methods: map[string]Method{
		"echo": textMethod(func(_ context.Context, _ *Call, s string) (string, error) {
			if s != "slow" {
				return "", Standby.Errorf("in state standby")
			}
			close(arrived)
			<-moved
			return "from the first", nil
		}),
	}})
	client, slow := connect(t, ClientConfig{}, first, serve(t, basics())), make(chan string, 1)
	go func() { reply, _ := ask(t.Context(), client, "echo", "slow"); slow <- reply }()
	<-arrived
	assert.Equal(t, "quick", mustAsk(t, client, "echo", "quick"))
	close(moved)
	assert.Equal(t, "from the first", <-slow)
}

func TestConcurrentCallsWaitForADeadHostOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dial := func(ctx context.Context, _, address string) (net.Conn, error) {
			if address == downAddress {
				<-ctx.Done()
				return nil, ctx.Err()
			}
			near, far := net.Pipe()
			go NewServer(ServerConfig{Protocols: []Protocol{basics()}}).ServeConn(t.Context(), far)
			return near, nil
		}
		client, start := connect(t, ClientConfig{User: "ann", Dial: dial}, downAddress, "up:1"), time.Now()
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() {
				_, err := ask(t.Context(), client, "echo", "x")
				assert.NoError(t, err)
			})
		}
		calls.Wait()
		assert.Equal(t, defaultConnectTimeout, time.Since(start))
	})
}

func TestEveryServerIsTriedHoweverShortTheTime(t *testing.T) {
	config := ClientConfig{Dial: dialUnlessDown, FailoverTimeout: time.Nanosecond}
	assert.Equal(t, "x", mustAsk(t, connect(t, config, downAddress, downAddress, serve(t, basics())), "echo", "x"))
}

func TestBridgeKeepsTheErrorsThatColinmarcWouldLose(t *testing.T) {
	for _, failure := range []error{exception.AccessControl.Errorf("Permission denied: user=ann"), Standby.Errorf("standby"), context.Canceled} {
		bridge := NewBridge(t.Context(), func(context.Context, string, []byte) ([]byte, error) { return nil, failure })
		client, err := hdfs.NewClient(hdfs.ClientOptions{Addresses: []string{"bridge"}, User: "ann", NamenodeDialFunc: bridge.Dial})
		require.NoError(t, err)
		for range 2 { // after a network error, colinmarc would not try again for five seconds
			assert.Equal(t, failure, bridge.Cause(client.Chmod("/a", 0o700)))
		}
		require.NoError(t, client.Close())
	}
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]string{
		"rm": "rm:8032", "rm:1": "rm:1", "http://rm:1/": "rm:1", "[::1]:2": "[::1]:2", ":1": "", "": "", "rm:x": "", "rm:70000": "",
	} {
		address, err := ParseAddress(text, "8032")
		assert.Equal(t, want, address)
		assert.Equal(t, want == "", err != nil, text)
	}
}
