package bobbin

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/manual"
)

func TestLinksInTheManualLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`]\(([\w./-]*)(#[\w-]+)?\)`)
	for _, page := range manual.Pages(t) {
		for _, found := range link.FindAllStringSubmatch(manual.Read(t, page), -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			_, err := os.Stat(target)
			if assert.NoError(t, err, page) && anchor != "" {
				assert.Contains(t, anchors(manual.Read(t, target)), anchor, "%s links to %s", page, target)
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, "#") {
			heading := strings.TrimSpace(punctuation.ReplaceAllString(strings.ToLower(line), ""))
			names = append(names, "#"+strings.ReplaceAll(heading, " ", "-"))
		}
	}
	return names
}

func TestTheManualsCodeIsCompiled(t *testing.T) {
	sources := map[string][]string{
		"go":     {"snippets_test.go", "readme_test.go", "integration/testcluster/submission_test.go"},
		"java":   {"examples/junit/src/test/java/example/WordCountTest.java"},
		"python": {"examples/pytest/test_wordcount.py"},
	}
	checked := 0
	for _, page := range manual.Pages(t) {
		for _, block := range manual.Blocks(t, page) {
			if files := sources[block.Language]; files != nil {
				checked++
				stands := slices.ContainsFunc(files, func(file string) bool { return standsIn(block.Text, manual.Read(t, file)) })
				assert.True(t, stands, "the code at %s is in none of %s", block, files)
			}
		}
	}
	assert.Greater(t, checked, 10)
}

// standsIn reports whether the source has the snippet's lines in their order. Comments, indentation and a whole file's
// head do not count.
func standsIn(snippet, source string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	snippet = regexp.MustCompile(`(?s)\Apackage .*?\n\)\n|(?m:\s(//|#) [^\n]*$)`).ReplaceAllString(snippet, "")
	source = squeeze(source)
	for part := range strings.FieldsFuncSeq(snippet, func(r rune) bool { return r == '\n' || r == '…' }) {
		var found bool
		if _, source, found = strings.Cut(source, squeeze(part)); !found {
			return false
		}
	}
	return true
}

func TestASnippetMayOnlyLeaveLinesOut(t *testing.T) {
	const source = "a, err := open()\ncheck(err)\nif a.Ready() {\n\tuse(a)\n}\n"
	assert.True(t, standsIn("a, err := open() // note\nif a.Ready() { … }\n", source))
	assert.False(t, standsIn("a, err := Open()\n", source))
	assert.False(t, standsIn("use(a)\ncheck(err)\n", source))
}
