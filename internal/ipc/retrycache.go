package ipc

import (
	"context"
	"sync"

	"google.golang.org/protobuf/proto"
)

const (
	clientIDSize = 16

	// retryGeneration is how many further at-most-once calls a reply is sure to outlast.
	retryGeneration = 8192
)

type retryKey struct {
	client [clientIDSize]byte
	id     int32
}

type retryEntry struct {
	running  sync.Mutex
	response proto.Message // nil until the call has succeeded
}

// retryCache remembers the replies to recent calls that must not run twice, like the NameNode's RetryCache.
// A call that failed is not remembered, and runs again.
type retryCache struct {
	mu           sync.Mutex
	young, older map[retryKey]*retryEntry
}

func (c *retryCache) guard(h callHeader, handle Handler) Handler {
	if len(h.client) != clientIDSize {
		return handle
	}
	key, resent := retryKey{[clientIDSize]byte(h.client), h.id}, h.retry > 0
	return func(ctx context.Context, call *Call) (proto.Message, error) {
		entry := c.entry(key, resent)
		entry.running.Lock()
		defer entry.running.Unlock()
		if entry.response == nil {
			response, err := handle(ctx, call)
			if err != nil {
				return nil, err
			}
			entry.response = response
		}
		return entry.response, nil
	}
}

func (c *retryCache) entry(key retryKey, resent bool) *retryEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if resent {
		for _, generation := range [...]map[retryKey]*retryEntry{c.young, c.older} {
			if entry, ok := generation[key]; ok {
				return entry
			}
		}
	}
	if c.young == nil || len(c.young) >= retryGeneration {
		c.older, c.young = c.young, map[retryKey]*retryEntry{}
	}
	entry := &retryEntry{}
	c.young[key] = entry
	return entry
}
