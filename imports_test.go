package bobbin

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/bobbin/bobbin/"

// layers go from the top down. A part may import itself and the layers below it, but not its neighbours.
var layers = [][]string{
	{"cmd", "examples", "integration"},
	{"internal/cli"},
	{"emulator", "submitter"},
	{"localrunner", "doctor"},
	{"hadoop"},
	{"internal"},
}

func partOf(dir string) (part string, layer int) {
	for layer, parts := range layers {
		for _, part := range parts {
			if dir == part || strings.HasPrefix(dir, part+"/") {
				return part, layer
			}
		}
	}
	return "", -1
}

func mayImport(from, to string) bool {
	fromPart, fromLayer := partOf(from)
	toPart, toLayer := partOf(to)
	return fromLayer >= 0 && (fromPart == toPart || fromLayer < toLayer)
}

// eachImport visits the imports of all files but tests, whatever their build tags.
func eachImport(t *testing.T, visit func(file, imported string)) {
	require.NoError(t, filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			imported, err := strconv.Unquote(spec.Path.Value)
			require.NoError(t, err)
			visit(filepath.ToSlash(name), imported)
		}
		return nil
	}))
}

func TestImportsRunOneWay(t *testing.T) {
	checked := 0
	eachImport(t, func(file, imported string) {
		if to, ours := strings.CutPrefix(imported, module); ours {
			checked++
			assert.True(t, mayImport(path.Dir(file), to), "%s imports %s", file, to)
		}
	})
	assert.Positive(t, checked)
}

func TestTheRuleRefusesNeighboursAndUpwardImports(t *testing.T) {
	assert.False(t, mayImport("emulator/internal/env", "submitter"))
	assert.False(t, mayImport("internal/ipc", "hadoop/conf"))
	assert.False(t, mayImport("unlisted", "hadoop"))
	assert.True(t, mayImport("internal/cli/command", "hadoop/conf"))
}

func TestHeavyLibrariesStayOutOfUsersBuilds(t *testing.T) {
	eachImport(t, func(file, imported string) {
		if strings.Contains(imported, "testcontainers") || strings.Contains(imported, "chromedp") {
			assert.True(t, strings.HasPrefix(file, "integration/"), "%s imports %s", file, imported)
		}
	})
}
