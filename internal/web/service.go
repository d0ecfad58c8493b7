package web

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/limit"
)

const (
	resends     = 2
	maxDocument = 256 << 20
)

// Service is one server, or the members of a highly available one.
type Service struct {
	client *Client
	name   string
	bases  []string
	active atomic.Int32

	// FailoverTimeout is how long a call looks for an active member. It may be changed before the first call.
	FailoverTimeout time.Duration
}

// Service names a server for errors, and gives the URLs of its members without a path.
func (c *Client) Service(name string, bases ...string) *Service {
	return &Service{client: c, name: name, bases: bases, FailoverTimeout: ipc.DefaultFailoverTimeout}
}

// Request is a call of a REST API.
type Request struct {
	Method string // GET if empty
	Path   string // escaped
	Query  url.Values
	Body   any // sent as JSON
	// Once marks a call that is not safe to repeat when its reply is lost.
	Once bool
	// Redirected marks a call that WebHDFS answers by naming a DataNode. Other redirects come from a standby.
	Redirected bool
}

// JSON makes a call and decodes its reply, unless reply is nil.
func (s *Service) JSON(ctx context.Context, request Request, reply any) error {
	response, err := s.Do(ctx, request)
	if err != nil {
		return err
	}
	if reply == nil {
		discard(response)
		return nil
	}
	defer response.Body.Close()
	document, err := limit.ReadAll(response.Body, response.ContentLength, maxDocument)
	if err != nil {
		return fmt.Errorf("%w to %s from %s at %s that could be read: %w", ipc.ErrOutcomeUnknown, request.Path, s.name, response.Request.URL.Host, err)
	}
	if err := json.Unmarshal(document, reply); err != nil {
		return fmt.Errorf("%s at %s does not answer %s as Hadoop does: %w", s.name, response.Request.URL.Host, request.Path, err)
	}
	return nil
}

// Do makes a call on whichever member is active. What the server throws comes back as an *exception.Error; see also
// ipc.ErrOutcomeUnknown and ipc.ErrUnreachable. The caller closes the response's body.
func (s *Service) Do(ctx context.Context, request Request) (*http.Response, error) {
	var lost error // of a try that the server may have carried out
	for tries, resent, start := 1, 0, time.Now(); ; tries++ {
		member := s.active.Load()
		response, err := s.try(ctx, s.bases[member], request)
		if err == nil {
			return response, nil
		}
		inactive := len(s.bases) > 1 && (errors.Is(err, ipc.ErrUnreachable) || ipc.Standby.Matches(err))
		again := inactive || ipc.Retriable.Matches(err)
		if errors.Is(err, ipc.ErrOutcomeUnknown) {
			resent++
			lost, again = err, !request.Once && resent <= resends
		}
		if !again || tries >= len(s.bases) && time.Since(start) > s.FailoverTimeout || pause(ctx, tries/len(s.bases)) != nil {
			if lost != nil && !errors.Is(err, ipc.ErrOutcomeUnknown) && !settles(err) {
				return nil, fmt.Errorf("%w; then %v", lost, err) //nolint:errorlint // only the lost reply may decide what the caller does
			}
			if inactive && tries >= len(s.bases) {
				return nil, fmt.Errorf("no server is active: %w", err)
			}
			return nil, err
		}
		s.active.CompareAndSwap(member, (member+1)%int32(len(s.bases)))
	}
}

// settles reports whether err is the server's answer to the call itself, and so tells what came of an earlier try.
// A failed login does not.
func settles(err error) bool {
	thrown, ok := errors.AsType[*exception.Error](err)
	return ok && !slices.Contains([]exception.Class{ipc.Standby, ipc.Retriable, exception.AccessControl}, thrown.Class)
}

func pause(ctx context.Context, rounds int) error {
	select {
	case <-time.After(min(time.Duration(rounds*rounds)*10*time.Millisecond, time.Second)):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (s *Service) try(ctx context.Context, base string, request Request) (*http.Response, error) {
	query := url.Values{}
	maps.Copy(query, request.Query)
	s.client.nameUser(query)
	var body io.Reader
	if request.Body != nil {
		encoded, err := json.Marshal(request.Body)
		if err != nil {
			return nil, err
		}
		body = bytes.NewReader(encoded)
	}
	var sent atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteHeaders: func() { sent.Store(true) }})
	outgoing, err := http.NewRequestWithContext(ctx, request.Method, base+request.Path+"?"+query.Encode(), body)
	if err != nil {
		return nil, err
	}
	outgoing.Header.Set("Accept", "application/json, */*;q=0.1")
	outgoing.Header.Set("Content-Type", "application/json")
	outgoing.Header.Set("X-XSRF-Header", "bobbin") // for a cluster that guards against forged requests
	response, err := s.client.send(outgoing)
	_, refused := errors.AsType[refusal](err)
	switch {
	case refused:
		return nil, fmt.Errorf("%s at %s: %w", s.name, base, err)
	case err != nil && sent.Load():
		return nil, fmt.Errorf("%w from %s at %s: %w", ipc.ErrOutcomeUnknown, s.name, base, err)
	case err != nil:
		return nil, fmt.Errorf("%w to %s at %s: %w", ipc.ErrUnreachable, s.name, base, err)
	case response.StatusCode == http.StatusTemporaryRedirect && request.Redirected:
		return response, nil
	}
	return checked(response, s.name)
}

// Follow makes the request that a Redirected one was told to make. The address holds whatever token that takes.
func (s *Service) Follow(ctx context.Context, redirect *http.Response, body io.Reader) (*http.Response, error) {
	discard(redirect)
	from := redirect.Request
	to, err := redirect.Location()
	if err != nil {
		return nil, fmt.Errorf("%s at %s answered %s, and named no DataNode", s.name, from.URL.Host, redirect.Status)
	}
	if from.URL.Scheme == "https" && to.Scheme != "https" {
		return nil, fmt.Errorf("%s at %s redirects from HTTPS to %s://%s, which would send data in clear", s.name, from.URL.Host, to.Scheme, to.Host)
	}
	request, err := http.NewRequestWithContext(ctx, from.Method, to.String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/octet-stream")
	request.Header.Set("X-XSRF-Header", "bobbin")
	if cookie, ok := s.client.sessions.Load(to.Scheme + "://" + to.Host); ok { // HttpFS redirects to itself
		request.Header.Set("Cookie", cookie.(string))
	}
	response, err := s.client.roundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("the DataNode at %s: %w", to.Host, err)
	}
	return checked(response, "the DataNode")
}
