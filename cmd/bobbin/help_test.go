package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"

	"github.com/bobbin/bobbin/internal/cli"
)

func printed(t *testing.T, args ...string) string {
	var out strings.Builder
	root := cli.Root()
	root.SetOut(&out)
	root.SetErr(&strings.Builder{})
	root.SetArgs(args)
	require.NoError(t, root.ExecuteContext(t.Context()), args)
	return out.String()
}

func completions(t *testing.T, args ...string) (words []string) {
	for line := range strings.Lines(printed(t, append([]string{cobra.ShellCompNoDescRequestCmd}, args...)...)) {
		if !strings.HasPrefix(line, ":") {
			words = append(words, strings.TrimSpace(line))
		}
	}
	return words
}

func pathOf(cmd *cobra.Command) []string { return strings.Fields(cmd.CommandPath())[1:] }

func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, allCommands(sub)...)
	}
	return all
}

// callsOfBobbin gives the arguments of each call in a script. A word that is not plain text is empty.
func callsOfBobbin(t *testing.T, script string) (calls [][]string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	require.NoError(t, err, script)
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "bobbin" {
			var words []string
			for _, word := range call.Args[1:] {
				words = append(words, word.Lit())
			}
			calls = append(calls, words)
		}
		return true
	})
	return calls
}

// unknownOptions gives the options of a call that its command does not have.
func unknownOptions(t *testing.T, call []string) (unknown []string) {
	cmd, words, err := cli.Root().Find(call)
	require.NoError(t, err, call)
	if !cmd.DisableFlagParsing {
		if err := cmd.ParseFlags(words); err != nil {
			return []string{err.Error()}
		}
		return nil
	}
	known := completions(t, append(pathOf(cmd), "-")...)
	for _, word := range words {
		if strings.HasSuffix(word, ".jar") {
			break // the rest is the job's
		}
		if strings.HasPrefix(word, "-D") {
			word = "-D"
		}
		if strings.HasPrefix(word, "-") && strings.Trim(word, "-0123456789") != "" && !slices.Contains(known, word) {
			unknown = append(unknown, word)
		}
	}
	return unknown
}

func TestEveryCommandsHelpHasAnExampleOfIt(t *testing.T) {
	t.Parallel()
	commands := allCommands(cli.Root())
	require.Greater(t, len(commands), 30)
	for _, cmd := range commands {
		assert.Contains(t, cmd.Example, cmd.CommandPath())
		assert.Contains(t, printed(t, append(pathOf(cmd), "--help")...), "Examples:\n"+cmd.Example+"\n")
		for _, call := range callsOfBobbin(t, cmd.Example) {
			assert.Empty(t, unknownOptions(t, call), "%v", call)
		}
	}
}

func TestAWrongOptionInAnExampleWouldBeSeen(t *testing.T) {
	for _, call := range callsOfBobbin(t, "bobbin up --node 2; bobbin streaming -in a | bobbin flink run --await a.jar") {
		assert.Len(t, unknownOptions(t, call), 1, call)
	}
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	for line, want := range map[string][]string{
		"fl":                     {"flink"},
		"up --fr":                {"--free-ports"},
		"fs -moveF":              {"-moveFromLocal"},
		"streaming -input a -ma": {"-mapdebug", "-mapper"},
		"streaming --on ":        {"embedded", "local", "yarn"},
		"streaming --dr":         {"--dry-run"},
		"streaming -input ":      nil, // the shell offers files
		"flink run --wa":         {"--wait"},
		"yarn node -s":           {"-showDetails", "-states", "-status"},
		"conf get -c":            {"-conf"},
	} {
		assert.Equal(t, want, completions(t, strings.Split(line, " ")...), line)
	}
}
