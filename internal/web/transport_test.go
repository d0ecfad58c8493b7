package web

import (
	"bufio"
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/auth"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/limit/limittest"
)

// saying is a server that reads a request's header, says its piece, and then neither reads nor writes.
func saying(t *testing.T, piece string) *Service {
	identity, err := auth.New(settings{}, "", "ada")
	require.NoError(t, err)
	client, err := New(settings{}, identity, func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		t.Cleanup(func() { far.Close() })
		go func() {
			_, _ = http.ReadRequest(bufio.NewReader(far))
			_, _ = io.WriteString(far, piece)
		}()
		return near, nil
	})
	require.NoError(t, err)
	return client.Service("the server", "http://server.invalid")
}

const okWithLength = "HTTP/1.1 200 OK\r\nContent-Length: "

func TestRepliesThatStallOrAreTooLargeAreGivenUp(t *testing.T) {
	limittest.Cap(t)
	for piece, want := range map[string]string{
		"":                                 "timeout awaiting response headers",
		okWithLength + "9\r\n\r\n[1,":      "server.invalid was silent for 2m0s in the middle of its reply",
		okWithLength + "268435457\r\n\r\n": "larger than the limit of 256 MB",
		okWithLength + strings.Repeat("0", maxReplyHeader): "headers exceeded",
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			err := saying(t, piece).JSON(t.Context(), Request{Once: true}, new(any))
			assert.ErrorContains(t, err, want)
			assert.ErrorIs(t, err, ipc.ErrOutcomeUnknown)
			assert.LessOrEqual(t, time.Since(start), replyTimeout)
		})
	}
}

func TestAnUploadThatIsNotTakenIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPut, "http://server.invalid", rand.Reader)
		require.NoError(t, err)
		_, err = saying(t, "").client.roundTrip(request) //nolint:bodyclose // it fails
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
	})
}

func TestASlowCallerIsNoSilentServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		response, err := saying(t, okWithLength+"10000\r\n\r\n"+strings.Repeat("x", 10_000)).Do(t.Context(), Request{})
		require.NoError(t, err)
		defer response.Body.Close()
		for range 10 {
			time.Sleep(time.Hour)
			_, err := io.CopyN(io.Discard, response.Body, 1000)
			require.NoError(t, err)
		}
	})
}

func FuzzFailure(f *testing.F) {
	f.Add([]byte(`{"RemoteException":{"javaClassName":"a.B","message":"gone\n\tat A.b"}}`))
	f.Add([]byte("<h2>Authentication required</h2>"))
	f.Fuzz(func(t *testing.T, page []byte) {
		assert.Error(t, failure(http.StatusBadRequest, page, "it"))
		_ = new(List[struct{ N int }]).UnmarshalJSON(page)
	})
}
