package flink

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/bobbin/bobbin/internal/limit"
	"github.com/bobbin/bobbin/internal/poll"
)

const (
	connectTimeout = 15 * time.Second
	replyTimeout   = 5 * time.Minute // rest.idleness-timeout
	leaderTimeout  = time.Minute
	maxReply       = 64 << 20

	firstPoll   = 20 * time.Millisecond
	longestPoll = 500 * time.Millisecond
)

// payload opens a request's body afresh for each try.
type payload func() (body io.Reader, contentType string, err error)

// call sends request as JSON and decodes the reply. Either may be nil.
func (c *Cluster) call(ctx context.Context, method, path string, request, reply any) error {
	return c.send(ctx, method, path, reply, func() (io.Reader, string, error) {
		if request == nil {
			return nil, "application/json", nil
		}
		encoded, err := json.Marshal(request)
		return bytes.NewReader(encoded), "application/json", err
	})
}

// send tries again while the JobManager says that it has no leader yet, which it does for a moment after it starts.
func (c *Cluster) send(ctx context.Context, method, path string, reply any, open payload) error {
	if c.URL == "" {
		return fmt.Errorf("%s has registered no JobManager port", c.ID)
	}
	deadline := time.Now().Add(leaderTimeout)
	return poll.Until(ctx, firstPoll, longestPoll, func() (bool, error) {
		status, body, err := c.exchange(ctx, method, path, open)
		switch {
		case err != nil:
			return false, fmt.Errorf("calling the JobManager: %w", err)
		case status == http.StatusServiceUnavailable && time.Now().Before(deadline):
			return false, nil
		case status >= http.StatusMultipleChoices:
			return false, fmt.Errorf("the JobManager at %s answered %s %s with %d: %s", c.URL, method, path, status, refusal(body))
		case reply == nil:
			return true, nil
		}
		if err := json.Unmarshal(body, reply); err != nil {
			return false, fmt.Errorf("%s does not answer as a JobManager does: %w", c.URL, err)
		}
		return true, nil
	})
}

func (c *Cluster) exchange(ctx context.Context, method, path string, open payload) (status int, body []byte, err error) {
	content, contentType, err := open()
	if err != nil {
		return 0, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, c.URL+"/v1"+path, content)
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", contentType)
	response, err := c.client.web.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if body, err = limit.ReadAll(response.Body, response.ContentLength, maxReply); err != nil {
		return 0, nil, fmt.Errorf("its reply to %s: %w", path, err)
	}
	return response.StatusCode, body, nil
}

func refusal(body []byte) string {
	var reply struct{ Errors []string }
	if json.Unmarshal(body, &reply) != nil {
		return fmt.Sprintf("%.200q", body)
	}
	return causes(strings.Join(reply.Errors, "\n"))
}
