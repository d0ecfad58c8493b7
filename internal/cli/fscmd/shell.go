package fscmd

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
)

// shell is one run of one verb. As in Hadoop, a path that fails is reported and the others still get their turn, while
// a misuse ends the run.
type shell struct {
	ctx     context.Context
	in      io.Reader
	answers *bufio.Scanner // of in, once a question has been asked
	out     *bufio.Writer
	errOut  io.Writer
	site    *conf.Conf
	files   *fs.Client
	name    string
	options options
	asJSON  bool
	records []any // what --json prints

	mu      sync.Mutex // copies report from several goroutines
	failed  bool
	misuse  error
	ballast []byte
}

func misusef(format string, args ...any) error {
	return exception.IllegalArgument.Errorf(format, args...)
}

func (s *shell) report(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err == nil || s.ctx.Err() != nil || s.misuse != nil:
	case exception.IllegalArgument.Matches(err):
		s.misuse = err
	default:
		s.failed = true
		_ = s.out.Flush() // keeps the order on a terminal; a failure comes again at the end
		message := err.Error()
		if thrown := exception.From(err); thrown.Message == message { // the rest of a server's message is its stack
			message, _, _ = strings.Cut(message, "\n\tat ")
		}
		fmt.Fprintf(s.errOut, "%s: %s\n", s.name, message)
	}
}

func (s *shell) stopped() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.misuse != nil || s.ctx.Err() != nil
}

func (s *shell) printf(format string, args ...any) { fmt.Fprintf(s.out, format, args...) }

// emit prints a line, or keeps the record for --json.
func (s *shell) emit(record any, format string, args ...any) {
	if s.asJSON {
		s.records = append(s.records, record)
	} else {
		s.printf(format, args...)
	}
}

// heading prints what only the text has.
func (s *shell) heading(format string, args ...any) {
	if !s.asJSON {
		s.printf(format, args...)
	}
}

// eachItem also visits the items that do not exist.
func (s *shell) eachItem(items []item, visit func(item) error) { s.eachIn(slices.Values(items), visit) }

func (s *shell) eachIn(items iter.Seq[item], visit func(item) error) {
	for it := range items {
		if s.stopped() {
			return
		}
		s.report(visit(it))
	}
}

// each visits what the arguments match, and reports what does not exist.
func (s *shell) each(args []string, visit func(item) error) error {
	s.eachItem(s.expandAll(args), existing(visit))
	return nil
}

func existing(visit func(item) error) func(item) error {
	return func(it item) error {
		if !it.exists {
			return it.fail(noSuchFile)
		}
		return visit(it)
	}
}

func fileOnly(visit func(item) error) func(item) error {
	return func(it item) error {
		if it.IsDir {
			return it.fail(isDirectory)
		}
		return visit(it)
	}
}

// descending visits all that is below an item too, if recursive is set.
func (s *shell) descending(recursive bool, visit func(item) error) func(item) error {
	var descend func(item) error
	descend = func(it item) error {
		if err := visit(it); err != nil || !recursive || !it.IsDir {
			return err
		}
		entries, err := s.entries(it)
		s.eachItem(entries, descend)
		return err
	}
	return descend
}

// await asks until the answer is yes. HDFS has no event for the things that the shell waits for.
func (s *shell) await(done func() (bool, error)) error {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if err := s.sleep(pause); err != nil {
			return err
		}
	}
}

func (s *shell) sleep(pause time.Duration) error {
	if err := s.out.Flush(); err != nil {
		return err
	}
	select {
	case <-time.After(pause):
		return nil
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}
