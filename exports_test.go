package bobbin

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// publicPackages gives the folders below the root whose packages users can import, with the files of every system.
func publicPackages(t *testing.T) (map[string][]*ast.File, *token.FileSet) {
	packages, positions := map[string][]*ast.File{}, token.NewFileSet()
	for _, top := range []string{"doctor", "emulator", "hadoop", "localrunner", "submitter", "integration/testcluster"} {
		require.NoError(t, filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && slices.Contains([]string{"internal", "testdata"}, entry.Name()) {
				return fs.SkipDir
			}
			if err != nil || !strings.HasSuffix(name, ".go") {
				return err
			}
			file, err := parser.ParseFile(positions, name, nil, parser.ParseComments|parser.SkipObjectResolution)
			packages[filepath.Dir(name)] = append(packages[filepath.Dir(name)], file)
			return err
		}))
	}
	return packages, positions
}

func TestPublicPackagesAreDocumented(t *testing.T) {
	packages, positions := publicPackages(t)
	require.Greater(t, len(packages), 10)
	for dir, files := range packages {
		examples := doc.Examples(files...)
		p, err := doc.NewFromFiles(positions, files, dir)
		require.NoError(t, err)

		assert.NotEmpty(t, p.Doc, "%s has no package comment", dir)
		assert.Empty(t, uncommented(p), dir)
		assert.NotEmpty(t, examples, "%s has no Example", dir)
	}
}

func uncommented(p *doc.Package) (names []string) {
	funcs, values := p.Funcs, slices.Concat(p.Consts, p.Vars)
	for _, typ := range p.Types {
		if typ.Doc == "" {
			names = append(names, typ.Name)
		}
		funcs, values = slices.Concat(funcs, typ.Funcs, typ.Methods), slices.Concat(values, typ.Consts, typ.Vars)
	}
	for _, f := range funcs {
		if f.Doc == "" {
			names = append(names, f.Recv+" "+f.Name)
		}
	}
	for _, group := range values {
		for _, spec := range group.Decl.Specs {
			if value := spec.(*ast.ValueSpec); group.Doc == "" && value.Doc == nil && value.Comment == nil {
				names = append(names, value.Names[0].Name)
			}
		}
	}
	return names
}
