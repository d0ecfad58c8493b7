package streamingcmd

import (
	"strings"
	"testing"
)

// FuzzOptions checks that no command line makes the parser crash.
func FuzzOptions(f *testing.F) {
	f.Add("-input {a,b},c -output o -mapper cat -numReduceTasks 0 -cmdenv A=b -verbose")
	f.Fuzz(func(_ *testing.T, line string) {
		_, _ = parseOptions(strings.Split(line, " "))
		splitPaths(line)
	})
}
