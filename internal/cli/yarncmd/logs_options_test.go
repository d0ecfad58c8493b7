package yarncmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzLogsOptions(f *testing.F) {
	f.Add("-applicationId application_1_0001 -am 1,-1 -log_files_pattern std.* -size -10")
	f.Add("-containerId container_1_0001_01_000001 -size_limit_mb 1 -out a -list_nodes")
	f.Fuzz(func(t *testing.T, line string) {
		request, err := parseLogsRequest(strings.Split(line, " "))
		assert.True(t, err != nil || request != nil)
	})
}
