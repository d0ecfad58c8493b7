package localrunner

import (
	"context"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
)

// report is the pipe.Reporter of an attempt.
type report struct {
	log         io.Writer
	logMu       *sync.Mutex
	fail        context.CancelCauseFunc
	watchdog    *time.Timer
	timeout     time.Duration
	maxCounters int

	counters mapreduce.Counters // the engine's own

	mu       sync.Mutex
	status   string
	reported map[string]*int64 // by group, comma and name
	key      []byte
}

func (r *report) watch(timeout time.Duration, cause error) {
	r.timeout, r.watchdog = timeout, time.AfterFunc(timeout, func() { r.fail(cause) })
}

func (r *report) Alive() {
	if r.watchdog != nil {
		r.watchdog.Reset(r.timeout)
	}
}

func (r *report) Log(line []byte) {
	if r.log != nil {
		r.logMu.Lock()
		defer r.logMu.Unlock()
		_, _ = r.log.Write(line) // a lost log does not fail a task
	}
}

func (r *report) SetStatus(message string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = message
}

func (r *report) Count(group, name []byte, amount int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.key = append(append(append(r.key[:0], shortened(group, 128)...), ','), shortened(name, 64)...)
	switch count, known := r.reported[string(r.key)]; {
	case known:
		*count += amount
	case len(r.reported) >= r.maxCounters:
		r.fail(tooManyCounters(r.maxCounters))
	case r.reported == nil:
		r.reported = map[string]*int64{string(r.key): new(amount)}
	default:
		r.reported[string(r.key)] = new(amount)
	}
}

// shortened cuts a name that is over the limit to one character less than it, as counters.Limits does.
func shortened(name []byte, limit int) []byte {
	if len(name) > limit {
		if characters := []rune(string(name)); len(characters) > limit {
			return []byte(string(characters[:limit-1]))
		}
	}
	return name
}

func (r *report) totals() mapreduce.Counters {
	for key, count := range r.reported {
		group, name, _ := strings.Cut(key, ",")
		r.counters.Add(group, name, *count)
	}
	return r.counters
}
