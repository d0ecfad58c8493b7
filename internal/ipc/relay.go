package ipc

import (
	"sync"
	"time"
)

// relayAfter is how long a handler may keep its connection from being read: between one and two of these.
const relayAfter = time.Millisecond

// relay lets the goroutine that reads a connection run a call itself, which saves a hand-off, and starts another
// reader when the call turns out slow. Its timer is not touched by each call, since that would wake the poller.
type relay struct {
	workers *sync.WaitGroup
	read    func()

	mu      sync.Mutex
	timer   *time.Timer
	armed   bool
	turns   uint64
	running uint64 // the turn whose call holds up the reader, or 0
	watched uint64 // the turn that was running when the timer was set
}

// begin is called by the reader before it runs a call.
func (r *relay) begin() (turn uint64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turns++
	r.running = r.turns
	if !r.armed {
		r.arm()
	}
	return r.turns
}

// end reports whether the caller is still the reader.
func (r *relay) end(turn uint64) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running != turn {
		return false
	}
	r.running = 0
	return true
}

func (r *relay) arm() {
	r.armed, r.watched = true, r.running
	if r.timer == nil {
		r.timer = time.AfterFunc(relayAfter, r.check)
	} else {
		r.timer.Reset(relayAfter)
	}
}

func (r *relay) check() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.armed = false
	switch r.running {
	case 0:
	case r.watched:
		r.running = 0
		r.workers.Go(r.read)
	default:
		r.arm()
	}
}

func (r *relay) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.timer != nil {
		r.timer.Stop()
	}
}
