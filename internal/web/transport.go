package web

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/bobbin/bobbin/internal/ipc"
)

const (
	maxReplyHeader = 1 << 20
	// keepIdle is Java's, and below any Hadoop's hadoop.http.idle_timeout.ms, so no call meets a connection as it closes.
	keepIdle = 5 * time.Second
)

// Transport gives up on a server that takes or sends nothing for too long, at any point of a call. Time that the caller
// spends between reads of a reply, or on making a request's body, does not count.
type Transport struct {
	http.Transport
}

// NewTransport makes a transport that waits so long for a silent server.
func NewTransport(dial ipc.Dialer, patience time.Duration) *Transport {
	return &Transport{http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dial(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return timedWrites{conn, patience}, nil
		},
		ResponseHeaderTimeout: patience, MaxResponseHeaderBytes: maxReplyHeader,
		MaxIdleConnsPerHost: 8, IdleConnTimeout: keepIdle, DisableCompression: true,
	}}
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, end := context.WithCancelCause(request.Context())
	response, err := t.Transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		end(nil)
		return nil, err
	}
	response.Body = &timedBody{ReadCloser: response.Body, host: request.URL.Host, patience: t.ResponseHeaderTimeout, end: end}
	return response, nil
}

type timedWrites struct {
	net.Conn
	patience time.Duration
}

func (c timedWrites) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(c.patience)) // a closed connection fails just below
	return c.Conn.Write(p)
}

// timedBody cannot leave its work to the connection, which net/http reads also while a long request is being sent.
type timedBody struct {
	io.ReadCloser
	host     string
	patience time.Duration
	end      context.CancelCauseFunc
}

func (b *timedBody) Read(p []byte) (int, error) {
	defer time.AfterFunc(b.patience, b.giveUp).Stop()
	return b.ReadCloser.Read(p)
}

func (b *timedBody) giveUp() {
	b.end(fmt.Errorf("%s was silent for %v in the middle of its reply: %w", b.host, b.patience, os.ErrDeadlineExceeded))
}

func (b *timedBody) Close() error {
	defer b.end(nil)
	return b.ReadCloser.Close()
}
