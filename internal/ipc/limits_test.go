package ipc

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/limit/limittest"
	"github.com/bobbin/bobbin/internal/proto/rpcpb"
	"github.com/bobbin/bobbin/internal/token"
)

func inMemory(t *testing.T, server *Server) Dialer {
	return func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		go server.ServeConn(t.Context(), far)
		return near, nil
	}
}

func TestFramesPastTheLimitsAreRefused(t *testing.T) {
	limittest.Cap(t)
	address := listen(t, NewServer(ServerConfig{Protocols: []Protocol{basics()}, Limits: Limits{MaxRequest: 2000}}).ServeConn)
	client := connect(t, ClientConfig{MaxReply: 1000}, address)
	_, err := ask(t.Context(), client, "echo", strings.Repeat("x", 2000))
	assert.ErrorContains(t, err, "longer than maximum configured RPC length 2000")
	_, err = ask(t.Context(), client, "echo", strings.Repeat("x", 1000))
	assert.ErrorContains(t, err, "exceeds maximum data length 1000")
	assert.Equal(t, "alive", mustAsk(t, client, "echo", "alive"))
}

func TestAnAnnouncedLengthTakesNoMemory(t *testing.T) {
	limittest.Cap(t)
	near, far := net.Pipe()
	go func() {
		_, _ = io.WriteString(near, string(preamble(authNone))+"\x08\x00\x00\x00and no more")
		near.Close()
	}()
	NewServer(ServerConfig{}).ServeConn(t.Context(), far)
}

func TestIdleConnectionsAreClosedOnlyInACrowd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		protocol := basics()
		protocol.Methods["slow"] = textMethod(func(context.Context, *Call, string) (string, error) {
			time.Sleep(time.Minute)
			return "", nil
		})
		server := NewServer(ServerConfig{Protocols: []Protocol{protocol}, Limits: Limits{MaxIdle: 20 * time.Second, IdleThreshold: 2}})
		idle, busy := connect(t, ClientConfig{Dial: inMemory(t, server)}, "server:1"), connect(t, ClientConfig{Dial: inMemory(t, server)}, "server:1")
		mustAsk(t, idle, "echo", "")
		time.Sleep(time.Hour)
		require.NoError(t, idle.conns[0].Load().failure())

		mustAsk(t, busy, "echo", "")
		first := busy.conns[0].Load()
		mustAsk(t, busy, "slow", "")
		assert.Same(t, first, busy.conns[0].Load())
		assert.ErrorIs(t, idle.conns[0].Load().failure(), io.EOF)
		assert.Equal(t, "again", mustAsk(t, idle, "echo", "again"))
	})
}

func TestAClientThatTakesNoReplyIsDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		go func() {
			_, _ = io.WriteString(near, string(preamble(authNone))+outOfBand(contextCallID, nil)+outOfBand(0, appendMethodHeader(nil, "echo", testProtocol), nil))
		}()
		start := time.Now()
		NewServer(ServerConfig{Protocols: []Protocol{basics()}, Limits: Limits{WriteTimeout: time.Minute}}).ServeConn(t.Context(), far)
		assert.Equal(t, time.Minute, time.Since(start))
	})
}

// scripted is a server that has said all that it has to say.
type scripted struct {
	net.Conn
	said io.Reader
}

func (s scripted) Read(p []byte) (int, error) { return s.said.Read(p) }
func (scripted) Write(p []byte) (int, error)  { return len(p), nil }

// FuzzReplies checks that no server makes a client crash or hang, in the login or after it.
func FuzzReplies(f *testing.F) {
	sasl := func(message *rpcpb.Sasl) string {
		encoded, _ := proto.Marshal(message)
		return string(replyHeader{id: saslCallID, retry: absent}.appendFrame(nil, encoded))
	}
	f.Add(string(replyHeader{}.appendFrame(nil, nil)), false)
	f.Add(sasl(&rpcpb.Sasl{Step: rpcpb.Sasl_NEGOTIATE.Enum(), Offers: []*rpcpb.Sasl_Offer{{
		Method: new("TOKEN"), Challenge: []byte(`realm="default",nonce="a\"b",qop="auth,auth-conf",cipher="rc4",algorithm=md5-sess`),
	}}})+sasl(&rpcpb.Sasl{Step: rpcpb.Sasl_SUCCESS.Enum(), Payload: []byte("rspauth=0")}), true)
	f.Fuzz(func(t *testing.T, said string, withToken bool) {
		config := ClientConfig{User: "ann", FailoverTimeout: -1, Dial: func(context.Context, string, string) (net.Conn, error) {
			near, _ := net.Pipe()
			return scripted{near, strings.NewReader(said)}, nil
		}}
		if withToken {
			config.Token = &token.Token{Identifier: []byte("ann")}
		}
		if _, err := ask(t.Context(), connect(t, config, "server:1"), "echo", ""); len(said) == 0 {
			assert.Error(t, err)
		}
	})
}

func FuzzUnwrap(f *testing.F) {
	f.Add([]byte("0123456789\x00\x01\x00\x00\x00\x00"), true)
	f.Fuzz(func(t *testing.T, forged []byte, seal bool) {
		_, err := newDigestLayer([16]byte{}).Unwrap(forged, seal)
		assert.Error(t, err)
	})
}
