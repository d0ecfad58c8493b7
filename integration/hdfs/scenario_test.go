package hdfs

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
)

const arrow = " => "

func TestScenariosOnTheEmulator(t *testing.T) {
	eachScenario(t, "testdata/*.txt", func(t *testing.T, file string) {
		t.Parallel()
		check(t, emulator.StartT(t, emulator.Config{}).Conf(), file)
	})
	eachScenario(t, "testdata/alone/*.txt", func(t *testing.T, file string) {
		check(t, emulator.StartT(t, emulator.Config{}).Conf(), file)
	})
}

func eachScenario(t *testing.T, pattern string, test func(t *testing.T, file string)) {
	files, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) { test(t, file) })
	}
}

func newRoot() string { return "/test-" + strings.ToLower(rand.Text()[:10]) }

// play makes a scenario's calls, and returns its lines with the outcomes that were written down and with these.
func play(t *testing.T, site *conf.Conf, file string) (written, played []string) {
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	s := newSession(t, site, newRoot())
	for line := range strings.Lines(string(text)) {
		line = strings.TrimRight(line, "\r\n")
		written = append(written, line)
		if call, _, _ := strings.Cut(line, arrow); call != "" && !strings.HasPrefix(call, "#") {
			line = call + arrow + s.do(call)
		}
		played = append(played, line)
	}
	return written, played
}

func check(t *testing.T, site *conf.Conf, file string) {
	written, played := play(t, site, file)
	for i := range written {
		assert.Equal(t, written[i], played[i], "%s:%d", file, i+1)
	}
}
