package pipe

import (
	"bytes"
	"io"
	"strings"

	"github.com/bobbin/bobbin/internal/javatext"
	"github.com/bobbin/bobbin/localrunner/internal/lines"
)

// Reporter hears what a command says on standard error. It is called from several goroutines.
type Reporter interface {
	// Alive tells that the command has read or written something.
	Alive()
	Count(group, name []byte, amount int64)
	SetStatus(message string)
	// Log takes a line with its ending.
	Log(line []byte)
}

// readStderr acts on reporter: lines and logs the others, of which it returns the last.
func readStderr(stderr io.Reader, prefix string, reporter Reporter) string {
	const tailSize, longestLine = 2 << 10, 1 << 20
	reader := lines.NewReader(watchedReader{stderr, reporter}, make([]byte, 4<<10))
	reader.Keep = longestLine
	var tail []byte
	for line, size := reader.Next(); size > 0; line, size = reader.Next() {
		if report, ok := bytes.CutPrefix(line, []byte(prefix)); ok && follow(report, reporter) {
			continue
		}
		if len(tail) > 2*tailSize {
			tail = tail[:copy(tail, tail[len(tail)-tailSize:])]
		}
		tail = append(append(tail, line...), '\n')
		reporter.Log(tail[len(tail)-len(line)-1:])
	}
	text := strings.TrimRight(string(tail[max(len(tail)-tailSize, 0):]), "\n")
	if _, whole, ok := strings.Cut(text, "\n"); ok && len(tail) > tailSize {
		text = whole
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// follow reports whether it understood a report.
func follow(report []byte, reporter Reporter) bool {
	if status, ok := bytes.CutPrefix(report, []byte("status:")); ok {
		reporter.SetStatus(string(javatext.Decoded(javatext.Trim(status))))
		return true
	}
	counter, ok := bytes.CutPrefix(report, []byte("counter:"))
	group, rest, _ := bytes.Cut(bytes.TrimRight(javatext.Decoded(javatext.Trim(counter)), ","), []byte{','})
	name, number, _ := bytes.Cut(rest, []byte{','})
	amount, err := javatext.ParseLong(number)
	if ok = ok && err == nil; ok {
		reporter.Count(group, name, amount)
	}
	return ok
}
