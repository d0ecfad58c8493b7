package web

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
)

type settings map[string]string

func (s settings) Get(key string) string { return s[key] }

func service(t *testing.T, s settings, servers ...*httptest.Server) *Service {
	identity, err := auth.New(s, "", "ada")
	require.NoError(t, err)
	client, err := New(s, identity, nil)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	var bases []string
	for _, server := range servers {
		bases = append(bases, server.URL)
		t.Cleanup(server.Close)
	}
	return client.Service("the server", bases...)
}

func answering(status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, strings.ReplaceAll(body, "QUERY", r.URL.RawQuery))
	})
}

// secure returns a server, and the settings that trust it.
func secure(t *testing.T, handler http.Handler) (*httptest.Server, settings) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	file := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	return server, settings{CAKey: file}
}

func TestCertificatesAreVerified(t *testing.T) {
	server, trusting := secure(t, answering(200, `"QUERY"`))
	assert.ErrorContains(t, service(t, settings{}, server).JSON(t.Context(), Request{}, nil), "set bobbin.tls.ca")

	var query string
	trusting[auth.ProxyUserKey] = "bo"
	require.NoError(t, service(t, trusting, server).JSON(t.Context(), Request{}, &query))
	assert.Equal(t, "doAs=bo&user.name=ada", query)
}

func TestNoRedirectLeavesHTTPSOrShowsItsToken(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for scheme, want := range map[string]string{"http": "would send data in clear", "https": "the DataNode at 127.0.0.1"} {
		server, trusting := secure(t, http.RedirectHandler(scheme+"://"+closed.Listener.Addr().String()+"/?delegation=SECRET", http.StatusTemporaryRedirect))
		s := service(t, trusting, server)
		redirect, err := s.Do(t.Context(), Request{Redirected: true}) //nolint:bodyclose // Follow closes it
		require.NoError(t, err)
		_, err = s.Follow(t.Context(), redirect, nil) //nolint:bodyclose // it fails
		assert.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "SECRET")
	}
}

func TestFailoverPassesStandbysAndClosedPorts(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	s := service(t, settings{}, closed,
		httptest.NewServer(answering(403, `{"RemoteException":{"javaClassName":"org.apache.hadoop.ipc.StandbyException"}}`)),
		httptest.NewServer(answering(307, "This is standby RM.")), httptest.NewServer(answering(200, `{"one":{"n":1}}`)))
	var reply struct{ One List[struct{ N int }] }
	require.NoError(t, s.JSON(t.Context(), Request{Method: http.MethodPost}, &reply))
	assert.Equal(t, 1, reply.One[0].N)
	assert.EqualValues(t, 3, s.active.Load())
}

func TestPairWithNoActiveMemberIsNamedAsSuch(t *testing.T) {
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	s := service(t, settings{})
	s.bases = []string{"http://first.invalid", "http://second.invalid"}
	s.client.transport.DialContext = func(_ context.Context, _, address string) (net.Conn, error) {
		if address == "second.invalid:80" {
			giveUp()
		}
		return nil, net.ErrClosed
	}
	assert.ErrorContains(t, s.JSON(ctx, Request{}, nil), "no server is active")
}

func TestOnlySafeCallsAreRepeated(t *testing.T) {
	var calls atomic.Int32
	s := service(t, settings{}, httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		calls.Add(1)
		panic(http.ErrAbortHandler)
	})))
	assert.ErrorIs(t, s.JSON(t.Context(), Request{Method: http.MethodPut, Once: true}, nil), ipc.ErrOutcomeUnknown)
	assert.EqualValues(t, 1, calls.Swap(0))
	assert.ErrorIs(t, s.JSON(t.Context(), Request{Method: http.MethodPut}, nil), ipc.ErrOutcomeUnknown)
	assert.EqualValues(t, 1+resends, calls.Load())
}

func TestOnlyAnAnswerToTheCallSettlesALostReply(t *testing.T) {
	for status, body := range map[int]string{
		401: "the session has expired", 404: "a gateway's page", 400: `{"RemoteException":{"javaClassName":"BadRequestException"}}`,
	} {
		var calls atomic.Int32
		s := service(t, settings{}, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if calls.Add(1) == 1 {
				panic(http.ErrAbortHandler)
			}
			answering(status, body).ServeHTTP(w, r)
		})))
		err := s.JSON(t.Context(), Request{Method: http.MethodPost}, nil)
		require.Error(t, err)
		assert.Equal(t, status != 400, errors.Is(err, ipc.ErrOutcomeUnknown), err)
	}
}

func TestFailures(t *testing.T) {
	err := failure(404, []byte(`{"RemoteException":{"javaClassName":"java.io.FileNotFoundException","message":"gone\n\tat A.b"}}`), "it")
	assert.Equal(t, exception.FileNotFound.Errorf("gone"), err)
	assert.EqualError(t, failure(401, []byte("<h2>Authentication\n required</h2>"), "it"), `it answered 401 Unauthorized: "Authentication required"`)
	assert.ErrorIs(t, failure(504, nil, "it"), ipc.ErrOutcomeUnknown)
}

func TestAddresses(t *testing.T) {
	s := settings{"dfs.namenode.http-address": "0.0.0.0:9870", "dfs.namenode.https-address": "0.0.0.0:9871", "dfs.namenode.https-address.a": "web:1"}
	url := func(suffix string) string {
		base, err := NameNode().URL(s, suffix, "rpc:8020")
		require.NoError(t, err)
		return base
	}
	assert.Equal(t, "http://rpc:9870", url(""))
	s["dfs.http.policy"] = "HTTP_AND_HTTPS"
	assert.Equal(t, []string{"https://web:1", "https://rpc:9871"}, []string{url(".a"), url(".b")})
}
