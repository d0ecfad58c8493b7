package flink

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDecidingLinesSkipFramesAndShutdownNoise(t *testing.T) {
	const failed = "2027-01-02 10:00:01,000 INFO  ExecutionGraph [] - Job switched from state FAILING to FAILED.\n"
	log := "\tat cut.Off(by the tail)\n" +
		"2027-01-02 10:00:00,000 ERROR Early [] - harmless\n" +
		failed + "JobException: Recovery is suppressed\n\tat a.B(B.java)\nCaused by: SQLException: jdbc://ann:hunter2@db\n\tat c.D(D.java)\n\t... 3 more\n" +
		"2027-01-02 10:00:02,000 WARN  Client [] - Interrupted\nInterruptedException\n\tat e.F(F.java)\n"
	assert.Equal(t, failed+"JobException: Recovery is suppressed\nCaused by: SQLException: jdbc://ann:<redacted>@db", decidingEntry(log))
	assert.Empty(t, decidingEntry("2027-01-02 10:00:00,000 INFO  All [] - is well\n"))
	assert.Equal(t, "Error: Could not find", decidingError("SLF4J: multiple bindings\nWARNING: Unknown module\nError: Could not find\n"))
}

func TestDeployRequestsAreFoundHoweverTheStreamIsCut(t *testing.T) {
	stream := "a\x00b" + deployRequest + "c\n" + deployRequest
	for cut := range len(stream) {
		var rest strings.Builder
		watcher := &requestWatcher{rest: &rest, onRequest: func() { rest.WriteString("<deploy>") }}
		for _, part := range []string{stream[:cut], stream[cut:]} {
			_, err := watcher.Write([]byte(part))
			assert.NoError(t, err)
		}
		assert.Equal(t, "a\x00b<deploy>c\n<deploy>", rest.String(), cut)
	}
}

func FuzzLogEntries(f *testing.F) {
	f.Add("x\n1 ERROR a\n\tat b\n2")
	f.Fuzz(func(t *testing.T, log string) {
		assert.Equal(t, log, strings.Join(logEntries(log), ""))
		assert.Less(t, strings.Count(decidingEntry(log), "\n"), maxCauseLines)
	})
}
