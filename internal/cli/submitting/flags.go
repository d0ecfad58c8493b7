// Package submitting has what the commands that submit share: their flags, the choice of where a job runs, and what a
// dry run prints.
package submitting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Flags are bobbin's own options of a command that submits.
type Flags struct {
	On           string
	DryRun, JSON bool
	mimicClient  string
}

// Register defines the flags on cmd.
func (f *Flags) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&choice{&f.On, []string{Embedded, Local, YARN}}, "on", "where the job runs")
	flags.Var(&choice{&f.mimicClient, []string{"windows"}}, "mimic-client", "build the launch context as the stock Java client does there")
	flags.BoolVar(&f.DryRun, "dry-run", false, "print the staged files and the launch context, and change nothing")
	flags.BoolVar(&f.JSON, "json", false, "print the result as JSON")
}

// mimicWindows reports whether --mimic-client windows was given.
func (f *Flags) mimicWindows() bool { return f.mimicClient == "windows" }

// choice is a flag that takes one of a few words.
type choice struct {
	value *string
	words []string
}

func (c *choice) String() string { return *c.value }
func (c *choice) Type() string   { return strings.Join(c.words, "|") }

func (c *choice) Set(word string) error {
	if word = strings.ToLower(word); !slices.Contains(c.words, word) {
		return fmt.Errorf("expected %s", c.Type())
	}
	*c.value = word
	return nil
}
