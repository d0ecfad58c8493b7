//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/bobbin/bobbin/internal/manual"
)

// TestTheManualsCommands runs each block of commands in the manual, as ARCHITECTURE.md describes.
func TestTheManualsCommands(t *testing.T) {
	t.Parallel()
	ran := 0
	for _, page := range manual.Pages(t) {
		for _, block := range manual.Blocks(t, page) {
			require.NotContains(t, []string{"bash", "shell"}, block.Language, "%s: commands go in a block of sh", block)
			if block.Language != "sh" && block.Language != "console" {
				continue
			}
			if !runsHere(t, block) {
				for _, call := range callsOfBobbin(t, block.Text) {
					assert.Empty(t, unknownOptions(t, call), block)
				}
				continue
			}
			ran++
			t.Run(block.String(), func(t *testing.T) {
				t.Parallel()
				runBlock(t, block)
			})
		}
	}
	assert.Greater(t, ran, 15)
}

func runsHere(t *testing.T, block manual.Block) bool {
	if test, ok := strings.CutPrefix(block.Note, "run by "); ok {
		assert.Contains(t, manual.Read(t, test), `"`+block.Page+`"`, "%s does not run %s", test, block)
		return false
	}
	if strings.HasPrefix(block.Note, "not run: ") {
		return false
	}
	onlySuites := regexp.MustCompile(`^((\w+=\S+ )*(go test|scripts/)(.*\\\n)*.*\n)+$`)
	return !onlySuites.MatchString(block.Text)
}

// helpers stand in for what a reader does by hand: start a cluster in another terminal, and copy an id.
const helpers = `
up() { mkfifo ready; bobbin up --free-ports "$@" >ready & trap "kill $!; wait" EXIT; read -r line <ready; }
stamp() { bobbin yarn application -list -appStates ALL | sed -n 's/^application_\([0-9]*\)_0001.*/\1/p'; }
`

func runBlock(t *testing.T, block manual.Block) {
	desk := newDesk(t, block)
	script, want := block.Text, ""
	if block.Language == "console" {
		script, want, _ = strings.Cut(strings.TrimPrefix(script, "$ "), "\n")
		script += " || [ $? = 1 ]" // the output decides
	}
	script = strings.NewReplacer(
		"bobbin up ", "up ", "APP_ID", "application_$(stamp)_0001", "_1700000000000_", "_$(stamp)_",
		"/etc/hadoop/conf", filepath.Join(desk.dir, "site"), "/opt/flink", filepath.Join(desk.dir, "flink"),
	).Replace(script)
	if absent, ok := strings.CutPrefix(block.Note, "run without "); ok {
		script = absent + "() { :; }\n" + script
	} else if words, ok := strings.CutPrefix(block.Note, "run, and fails with "); ok {
		script = "if " + strings.TrimSpace(script) + " 2>said; then exit 1; fi; cat said >&2; grep -qF '" + words + "' said"
	} else {
		require.Empty(t, block.Note, "no test knows this note")
	}

	got := desk.sh(helpers + script)

	if want != "" {
		assert.Equal(t, want, got)
	}
}

func (d *desk) sh(script string) string {
	var stderr strings.Builder
	cmd := exec.CommandContext(d.t.Context(), "sh", "-exc", script)
	cmd.Dir, cmd.Stderr = d.dir, &stderr
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + os.TempDir(), "GORACE=atexit_sleep_ms=0"}, d.env...)
	out, err := cmd.Output()
	require.NoError(d.t, err, "%s\n%s", out, &stderr)
	return string(out)
}
