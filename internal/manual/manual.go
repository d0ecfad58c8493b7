// Package manual gives tests the pages of the manual and their blocks of code, so that they run what readers copy.
package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Block is a fenced block of code.
type Block struct {
	Page     string // from the project's root, with slashes
	Line     int
	Language string
	Text     string
	// Note is the HTML comment on the line above the block, which tells tests how to treat it.
	Note string
}

func (b Block) String() string { return fmt.Sprintf("%s:%d", b.Page, b.Line) }

// Root is the project's folder.
func Root(t testing.TB) string {
	dir, err := os.Getwd()
	require.NoError(t, err)
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		require.NotEqual(t, dir, filepath.Dir(dir), "the test does not run inside the project")
		dir = filepath.Dir(dir)
	}
}

// Read gives the text of a file of the project.
func Read(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join(Root(t), name))
	require.NoError(t, err)
	return string(text)
}

// Pages names all pages.
func Pages(t testing.TB) []string {
	paths, err := filepath.Glob(filepath.Join(Root(t), "docs", "*.md"))
	require.NoError(t, err)
	pages := []string{"README.md", "ARCHITECTURE.md"}
	for _, path := range paths {
		pages = append(pages, "docs/"+filepath.Base(path))
	}
	return pages
}

// Blocks gives the blocks of a page.
func Blocks(t testing.TB, page string) (blocks []Block) {
	lines := strings.Split("\n"+Read(t, page), "\n") // so that an index is a line's number
	for i := 1; i < len(lines); i++ {
		language, opens := strings.CutPrefix(lines[i], "```")
		if !opens {
			continue
		}
		block := Block{Page: page, Line: i, Language: language}
		if note, ok := strings.CutPrefix(lines[i-1], "<!-- "); ok {
			block.Note = strings.TrimSuffix(note, " -->")
		}
		for i++; i < len(lines) && lines[i] != "```"; i++ {
			block.Text += lines[i] + "\n"
		}
		require.Less(t, i, len(lines), "%s is not closed", block)
		blocks = append(blocks, block)
	}
	return blocks
}

// Find gives the text of the page's one block that has the words.
func Find(t testing.TB, page, words string) string {
	var found []string
	for _, block := range Blocks(t, page) {
		if strings.Contains(block.Text, words) {
			found = append(found, block.Text)
		}
	}
	require.Len(t, found, 1, "blocks of %s with %q", page, words)
	return found[0]
}
