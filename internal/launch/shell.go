package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// maxArgument is Linux's MAX_ARG_STRLEN, the limit on one argument or variable.
const maxArgument = 128 << 10

var errNotSimple = errors.New("it takes a shell to run it")

// shell follows the little of bash that launches use: variables, quotes, globs and redirections. Its errors are a
// *Failure, or else say what it cannot follow.
type shell struct {
	variables map[string]string
	disk      *disk
	parser    *syntax.Parser
	config    *expand.Config
	frame     frame // of the command that was run
}

// frame is the assignments and the redirections of a command, as they were written.
type frame struct{ before, after []string }

// around is the command with other words.
func (f frame) around(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i], _ = syntax.Quote(word, syntax.LangBash) // fails only for a zero byte, which no argument can hold
	}
	return strings.Join(slices.Concat(f.before, quoted, f.after), " ")
}

func newShell(d *disk, environ map[string]string) *shell {
	sh := &shell{variables: maps.Clone(environ), disk: d, parser: syntax.NewParser()}
	sh.config = &expand.Config{Env: sh, ReadDir2: func(dir string) ([]fs.DirEntry, error) {
		return d.readDir(filepath.ToSlash(dir))
	}}
	return sh
}

// Get implements expand.Environ.
func (sh *shell) Get(name string) expand.Variable {
	value, ok := sh.variables[name]
	if name == "$" {
		value, ok = "1", true
	}
	if !ok {
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Exported: true, Kind: expand.String, Str: value}
}

// Each implements expand.Environ.
func (sh *shell) Each(yield func(string, expand.Variable) bool) {
	for name := range sh.variables {
		if !yield(name, sh.Get(name)) {
			return
		}
	}
}

// runScript sets the variables, and returns the command that the script hands to a second bash.
func (sh *shell) runScript(script *Script) (text string, err error) {
	number := 1
	for _, line := range script.lines {
		place := fmt.Sprintf("%s/%s: line %d", sh.disk.workDir, ScriptName, number)
		switch line.kind {
		case export:
			err = sh.runExport(line.text, place)
		case command:
			text, err = sh.runExec(line.text, place)
		}
		if err != nil {
			return "", err
		}
		number += 1 + strings.Count(line.text, "\n")
	}
	return text, nil
}

func (sh *shell) runExport(text, place string) error {
	name, value, _ := strings.Cut(strings.TrimPrefix(text, "export "), "=")
	if !syntax.ValidName(name) && !strings.ContainsAny(name, " \t\n;&|()<>$`\"'\\[+") && !strings.HasPrefix(name, "-") {
		return failf(1, "%s: export: `%s=%s': not a valid identifier", place, name, strings.Trim(value, `"`))
	}
	statement, err := sh.parse(text, place)
	if err != nil {
		return err
	}
	clause, ok := statement.Cmd.(*syntax.DeclClause)
	if !ok || len(statement.Redirs) > 0 || len(clause.Args) != 1 {
		return fmt.Errorf("variable %s: %w", name, errNotSimple)
	}
	return sh.assign(clause.Args[0])
}

func (sh *shell) assign(assignment *syntax.Assign) error {
	if assignment.Name == nil || assignment.Value == nil || assignment.Index != nil || assignment.Append {
		return errNotSimple
	}
	value, err := expand.AssignValue(sh.config, assignment.Value)
	if err == nil && len(value) >= maxArgument {
		err = errors.New("it is longer than Linux allows")
	}
	if err != nil {
		return fmt.Errorf("variable %s: %w", assignment.Name.Value, err)
	}
	sh.variables[assignment.Name.Value] = value
	return nil
}

func (sh *shell) runExec(text, place string) (string, error) {
	statement, err := sh.parse(text, place)
	if err != nil {
		return "", err
	}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok || len(statement.Redirs) > 0 {
		return "", errNotSimple
	}
	// A quoted space in the command ends it early: the rest become the second bash's $0, $1 and so on.
	words, err := expand.Fields(sh.config, call.Args...)
	if err != nil {
		return "", err
	}
	if len(words) < 4 {
		return "", errNotSimple
	}
	if len(words[3]) >= maxArgument {
		return "", failf(126, "%s: /bin/bash: Argument list too long", place)
	}
	return words[3], nil
}

// runCommand expands a simple command, and moves stdout and stderr as it says.
func (sh *shell) runCommand(text string, stdout, stderr *string) ([]string, error) {
	statement, err := sh.parse(text, "/bin/bash: line 1")
	if err != nil {
		return nil, err
	}
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return nil, errNotSimple
	}
	words, err := expand.Fields(sh.config, call.Args...)
	written := func(node syntax.Node) string { return text[node.Pos().Offset():node.End().Offset()] }
	for _, assignment := range call.Assigns {
		sh.frame.before = append(sh.frame.before, written(assignment))
		err = errors.Join(err, sh.assign(assignment))
	}
	for _, redirect := range statement.Redirs {
		sh.frame.after = append(sh.frame.after, written(redirect))
		err = errors.Join(err, sh.redirect(redirect, map[string]*string{"1": stdout, "2": stderr}))
	}
	if len(words) > 1 && words[0] == "exec" && !strings.HasPrefix(words[1], "%") {
		words = words[1:]
	}
	if err == nil && len(words) == 0 {
		err = errors.New("the command is empty")
	}
	return words, err
}

func (sh *shell) redirect(redirect *syntax.Redirect, streams map[string]*string) error {
	stream := streams["1"]
	if redirect.N != nil {
		stream = streams[redirect.N.Value]
	}
	targets, err := expand.Fields(sh.config, redirect.Word)
	if err != nil || stream == nil || len(targets) != 1 {
		return errNotSimple
	}
	file := sh.disk.absolute(targets[0])
	switch op := redirect.Op; {
	case op == syntax.DplOut && streams[targets[0]] != nil:
		*stream = *streams[targets[0]]
	case op == syntax.RdrOut || op == syntax.AppOut:
		*stream = file
	case op == syntax.RdrAll || op == syntax.AppAll:
		*streams["1"], *streams["2"] = file, file
	case op != syntax.RdrIn || file != "/dev/null":
		return errNotSimple
	}
	return nil
}

// A Hadoop property that nothing replaced, such as ${hdp.version}.
var dottedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^\\])\$\{[\w-]*\.[\w.-]*\}`) })

// parse reads exactly one statement.
func (sh *shell) parse(text, place string) (*syntax.Stmt, error) {
	if len(text) > 2*maxArgument {
		return nil, errors.New("a line of the script is longer than Linux allows")
	}
	file, err := sh.parser.Parse(strings.NewReader(text), "")
	if err != nil && dottedName().MatchString(text) {
		word := text
		if _, quoted, ok := strings.Cut(text, `"`); ok {
			word = strings.TrimSuffix(quoted, `"`)
		}
		return nil, failf(1, "%s: %s: bad substitution", place, word)
	}
	if err != nil {
		return nil, fmt.Errorf("shell syntax: %w", err)
	}
	if len(file.Stmts) != 1 || file.Stmts[0].Background || file.Stmts[0].Negated {
		return nil, errNotSimple
	}
	return file.Stmts[0], nil
}
