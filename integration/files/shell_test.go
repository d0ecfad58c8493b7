//go:build hadoop

package files_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/integration/internal/clusters"
	"github.com/bobbin/bobbin/internal/ipc"
	"github.com/bobbin/bobbin/internal/proto/hdfspb"
)

// session is the pair of folders that one run of the commands works in.
type session struct {
	cluster       *clusters.Cluster
	remote, local string
}

func newSession(t *testing.T, cluster *clusters.Cluster) session {
	s := session{cluster, cluster.TempDir(t).Path, t.TempDir()}
	for name, text := range map[string]string{
		"tree/a": "alpha\n", "tree/big": strings.Repeat("0123456789abcde\n", 80), "tree/sub/b": "beta", "moved/m": "m",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(s.local, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(s.local, name), []byte(text), 0o644))
	}
	nameNode := ipc.NewClient(ipc.ClientConfig{
		Addresses: []string{strings.TrimPrefix(cluster.Conf.Get("fs.defaultFS"), "hdfs://")},
		Protocol:  "org.apache.hadoop.hdfs.protocol.ClientProtocol", User: conf.User(),
	})
	defer nameNode.Close()
	require.NoError(t, nameNode.Call(t.Context(), "allowSnapshot", &hdfspb.PathRequest{Path: &s.remote}, new(hdfspb.Empty)))
	return s
}

func (s session) args(line string) []string {
	args := strings.Fields(strings.TrimPrefix(line, "?"))
	for i := range args {
		args[i] = strings.NewReplacer("@", s.remote, "%/", s.local+"/", "~", " ").Replace(args[i])
	}
	return args
}

// describe is an outcome without what differs between runs: folders, addresses, today's dates and the usage text.
func (s session) describe(line string, outcome clusters.Outcome) string {
	complaint, _, _ := strings.Cut(outcome.Stderr, "\n")
	if outcome.Status != 255 {
		complaint = outcome.Stderr
	}
	if strings.HasPrefix(line, "?") {
		complaint = ""
	}
	text := fmt.Sprintf("%s\nstatus %d\n%s\n%s", line, outcome.Status, outcome.Stdout, complaint)
	text = strings.NewReplacer(s.remote, "@", s.local, "%", s.cluster.Conf.Get("fs.defaultFS"), "hdfs:", "file://", "file:").Replace(text)
	return regexp.MustCompile(`20(2[2-9]|[3-9]\d)-\d\d-\d\d \d\d:\d\d`).ReplaceAllString(text, "TODAY")
}

func stockOutcomes(t *testing.T, lines []string) (outcomes []string) {
	s, dir := newSession(t, clusters.Real(t)), t.TempDir()
	var script strings.Builder
	for _, line := range lines {
		script.WriteString(strings.Join(s.args(line), "\t") + "\n")
	}
	require.NoError(t, os.WriteFile(dir+"/script", []byte(script.String()), 0o644))
	s.cluster.Run(t, "hadoop", "testdata/Shell.java", dir+"/script", dir).MustSucceed(t)
	for i, line := range lines {
		read := func(kind string) string {
			text, err := os.ReadFile(fmt.Sprintf("%s/%d.%s", dir, i, kind))
			require.NoError(t, err)
			return string(text)
		}
		status, err := strconv.Atoi(read("status"))
		require.NoError(t, err)
		stderr := regexp.MustCompile(`.*NativeCodeLoader.*\n`).ReplaceAllString(read("err"), "")
		outcomes = append(outcomes, s.describe(line, clusters.Outcome{Stdout: read("out"), Stderr: stderr, Status: status}))
	}
	return outcomes
}

func TestShellAnswersAsHadoopDoes(t *testing.T) {
	text, err := os.ReadFile("testdata/commands.txt")
	require.NoError(t, err)
	lines := regexp.MustCompile(`(?m)^[^#\n].*`).FindAllString(string(text), -1)
	want := stockOutcomes(t, lines)
	clusters.OnBoth(t, func(t *testing.T, cluster *clusters.Cluster) {
		s := newSession(t, cluster)
		for i, line := range lines {
			got := s.describe(line, cluster.Run(t, "bobbin", append([]string{"fs"}, s.args(line)...)...))
			assert.Equal(t, want[i], got)
		}
	})
}
