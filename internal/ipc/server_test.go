package ipc

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/token"
)

func TestConcurrentCallsOfAnySizeGetTheirOwnReplies(t *testing.T) {
	client := connect(t, ClientConfig{User: "ann/host@REALM"}, serve(t, basics()))
	assert.Equal(t, "ann", mustAsk(t, client, "whoami", ""))

	var callers sync.WaitGroup
	for i := range 2 * maxCallsInFlight {
		callers.Go(func() {
			sent := strings.Repeat(fmt.Sprint(i), i%8*i)
			reply, err := ask(t.Context(), client, "echo", sent)
			assert.NoError(t, err)
			assert.True(t, reply == sent, i)
		})
	}
	callers.Wait()
}

func TestFailuresKeepTheirClassAndTheConnection(t *testing.T) {
	address := serve(t, basics())
	client := connect(t, ClientConfig{}, address)
	mustAsk(t, client, "echo", "")
	conn := client.conns[0].Load()
	for method, want := range map[string]*exception.Error{
		"throw":  {Class: exception.FileNotFound, Message: "two\nlines"},
		"fail":   {Class: exception.IO, Message: "plain"},
		"panic":  {Class: runtimeFailure, Message: "bobbin failed in panic: bug"},
		"absent": {Class: NoSuchMethod, Message: "Unknown method absent called on test.Protocol protocol."},
	} {
		_, err := ask(t.Context(), client, method, string(exception.FileNotFound))
		assert.Equal(t, want, err)
	}
	_, err := client.CallRaw(t.Context(), "echo", []byte{0x0a, 9})
	assert.True(t, invalidProtobuf.Matches(err), err)
	assert.Same(t, conn, client.conns[0].Load())

	_, err = ask(t.Context(), connect(t, ClientConfig{Protocol: "other"}, address), "echo", "")
	assert.Equal(t, &exception.Error{Class: NoSuchProtocol, Message: "Unknown protocol: other"}, err)
}

func TestSlowCallsDoNotHoldUpOthersAndEndWithTheConnection(t *testing.T) {
	protocol, entered, ended := basics(), make(chan bool), make(chan bool)
	protocol.Methods["block"] = textMethod(func(ctx context.Context, _ *Call, _ string) (string, error) {
		entered <- true
		<-ctx.Done()
		ended <- true
		return "", ctx.Err()
	})
	client := connect(t, ClientConfig{}, serve(t, protocol))
	failures := make(chan error)
	for range 3 {
		go func() { _, err := ask(t.Context(), client, "block", ""); failures <- err }()
		<-entered
		assert.Equal(t, "next", mustAsk(t, client, "echo", "next"))
	}
	require.NoError(t, client.Close())
	for range 3 {
		<-ended
		assert.ErrorIs(t, <-failures, ErrOutcomeUnknown)
	}
	_, err := ask(t.Context(), client, "echo", "")
	assert.ErrorIs(t, err, net.ErrClosed)
}

func withTokens(name string, secret token.Secret) Protocol {
	protocol := basics()
	protocol.Name, protocol.TokenOnly = name, true
	protocol.Tokens = func(identifier []byte) (string, []byte, error) {
		if string(identifier) == "expired" {
			return "", nil, exception.InvalidToken.Errorf("it has expired")
		}
		return string(identifier), secret.Password(identifier), nil
	}
	return protocol
}

func TestLogin(t *testing.T) {
	first, second := token.NewSecret(), token.NewSecret()
	plain, guarded := serve(t, basics()), serve(t, withTokens(testProtocol, first))
	shared := serve(t, basics(), withTokens("first", first), withTokens("second", second))
	bearer := func(protocol string, secret token.Secret, owner string) ClientConfig {
		return ClientConfig{Protocol: protocol, User: "ann", Token: new(secret.Issue("KIND", []byte(owner)))}
	}
	for name, c := range map[string]struct {
		address       string
		config        ClientConfig
		user, refusal string
	}{
		"token":                {address: guarded, config: bearer("", first, "bob"), user: "bob"},
		"token nobody wants":   {address: plain, config: bearer("", first, "bob"), user: "ann"},
		"token on shared port": {address: shared, config: bearer("second", second, "bob"), user: "bob"},
		"plain on shared port": {address: shared, config: ClientConfig{User: "ann"}, user: "ann"},
		"no token":             {address: guarded, refusal: "SIMPLE authentication is not enabled.  Available:[TOKEN]"},
		"no token, shared":     {address: shared, config: ClientConfig{Protocol: "first"}, refusal: "SIMPLE authentication is not enabled"},
		"wrong password":       {address: guarded, config: bearer("", second, "bob"), refusal: "Mismatched response"},
		"expired":              {address: guarded, config: bearer("", first, "expired"), refusal: "it has expired"},
		"another's token":      {address: shared, config: bearer("first", second, "bob"), refusal: "not valid for first"},
		"impersonation":        {address: plain, config: ClientConfig{User: "bob", RealUser: "ann"}, refusal: "User: ann is not allowed to impersonate bob"},
	} {
		t.Run(name, func(t *testing.T) {
			user, err := ask(t.Context(), connect(t, c.config, c.address), "whoami", "")
			assert.Equal(t, c.user, user)
			if c.refusal != "" {
				assert.ErrorContains(t, err, c.refusal)
				assert.NotErrorIs(t, err, ErrOutcomeUnknown)
			}
		})
	}
}

func outOfBand(id int32, messages ...[]byte) string {
	return string(appendFrame(nil, append([][]byte{callHeader{id: id}.append(nil)}, messages...)...))
}

func malformedOpenings() map[string]string {
	plain := string(preamble(authNone))
	loggedIn := plain + outOfBand(contextCallID, nil)
	return map[string]string{
		"hrpc\x0a\x00\x00":               "Server IPC version 9 cannot communicate with client version 10",
		"hrpc\x09\x00\x07":               "Unknown auth protocol:7",
		plain + "\x7f\xff\xff\xff":       "Requested data length 2147483647 is longer than maximum",
		plain + "\x00\x00\x00\x02\x09x":  "Error decoding RpcRequestHeaderProto",
		plain + "\x00\x00\x00\x01\x00":   "No rpc op in rpcRequestHeader",
		plain + outOfBand(0):             "Connection context not established",
		plain + outOfBand(saslCallID):    "SASL protocol not requested by client",
		loggedIn + outOfBand(-9):         "Unknown out of band call #-9",
		loggedIn + loggedIn[len(plain):]: "Connection context already processed",

		loggedIn + outOfBand(pingCallID) + outOfBand(1):            "Error decoding RequestHeaderProto",
		string(preamble(authSasl)) + outOfBand(contextCallID, nil): "Connection header sent during SASL negotiation",
	}
}

func TestMalformedInputEndsOnlyItsConnection(t *testing.T) {
	address := serve(t, basics())
	for sent, want := range malformedOpenings() {
		conn, err := net.Dial("tcp", address)
		require.NoError(t, err)
		_, err = io.WriteString(conn, sent)
		require.NoError(t, err)
		in := bufio.NewReader(conn)
		frame, err := readFrame(in)
		require.NoError(t, err, want)
		reply, rest, err := cutReplyHeader(frame)
		require.NoError(t, err)
		assert.Equal(t, statusFatal, reply.status)
		assert.Contains(t, reply.message, want)
		assert.Empty(t, rest)
		_, err = in.ReadByte()
		assert.Equal(t, io.EOF, err)
		conn.Close()
	}
	assert.Equal(t, "alive", mustAsk(t, connect(t, ClientConfig{}, address), "echo", "alive"))
}

func TestBrowserIsToldOfTheWrongPort(t *testing.T) {
	response, err := http.Get("http://" + serve(t, basics()))
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Equal(t, http.StatusNotFound, response.StatusCode)
	assert.Contains(t, string(body), "HTTP request to a Hadoop IPC port")
}

// FuzzServeConn checks that no input makes the server crash, hang, or write a frame that cannot be read.
func FuzzServeConn(f *testing.F) {
	for opening := range malformedOpenings() {
		f.Add([]byte(opening[len(Magic):]))
	}
	f.Add([]byte("\x09\x00\xdf" + outOfBand(saslCallID, []byte{0x10, 1}) + outOfBand(saslCallID, []byte("\x10\x02\x1a\x04a=\"\\\x22\x07\x0a\x05TOKEN"))))
	f.Add([]byte("\x09\x00\x00" + outOfBand(contextCallID, nil) + outOfBand(0, appendMethodHeader(nil, "echo", testProtocol), nil)))
	server := NewServer(ServerConfig{Protocols: []Protocol{basics(), withTokens("guarded", token.NewSecret())}})
	f.Fuzz(func(t *testing.T, data []byte) {
		near, far := net.Pipe()
		var running sync.WaitGroup
		running.Go(func() { server.ServeConn(t.Context(), far) })
		running.Go(func() { _, _ = near.Write(append([]byte(Magic), data...)); near.Close() })
		for in := bufio.NewReader(near); ; {
			frame, err := readFrame(in)
			if err != nil {
				break
			}
			_, _, err = cutReplyHeader(frame)
			assert.NoError(t, err)
		}
		running.Wait()
	})
}
