// Package fscmd is `bobbin fs`, which takes the commands of `hadoop fs` and prints and exits as it does.
package fscmd

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/cli/command"
)

// FsShell's exit statuses, besides 0.
const (
	statusFailed      = 1
	statusInterrupted = 130
	statusUsage       = 255
)

// Command is `bobbin fs`.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "fs [generic options] -COMMAND [ARG…]",
		Short:   "Work with files, as hadoop fs does",
		Long:    "Work with files on HDFS and the local disk, as hadoop fs does. `bobbin fs -help` says what each command does.",
		Example: "  bobbin fs -put words.txt /in/\n  bobbin fs -ls -R /in\n  bobbin fs -du -s --json /in",
	}
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.Root().HelpFunc()(cmd, args)
		fmt.Fprintln(cmd.OutOrStdout())
		printUsage(cmd.OutOrStdout(), verbs(), false)
	})
	asJSON := cmd.Flags().Bool("json", false, "print JSON, with a command that reports")
	return command.HadoopStyle(cmd, func(cmd *cobra.Command, args []string) error {
		s := &shell{
			ctx: cmd.Context(), in: cmd.InOrStdin(), out: bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10), errOut: cmd.ErrOrStderr(),
			asJSON: *asJSON,
		}
		if status := s.main(args); status != 0 {
			return &command.Exit{Status: status}
		}
		return nil
	})
}

func (s *shell) main(args []string) (status int) {
	generic, args, err := command.ParseGeneric(args)
	if err != nil || len(args) == 0 {
		if err != nil {
			fmt.Fprintln(s.errOut, err)
		}
		printUsage(s.errOut, verbs(), false)
		return statusUsage
	}
	v, err := findVerb(args[0])
	if err != nil {
		fmt.Fprintf(s.errOut, "%s: %v\n", args[0], err)
		return statusUsage
	}
	s.name = v.name
	s.report(s.run(v, generic, args[1:]))
	s.report(s.out.Flush())
	switch {
	case s.ctx.Err() != nil:
		fmt.Fprintf(s.errOut, "%s: Interrupted\n", s.name)
		return statusInterrupted
	case s.misuse != nil:
		fmt.Fprintf(s.errOut, "-%s: %v\n", s.name, s.misuse)
		printUsage(s.errOut, []verb{v}, false)
		return statusUsage
	case s.failed:
		return statusFailed
	}
	return 0
}

func (s *shell) run(v verb, generic command.Generic, args []string) (err error) {
	if s.asJSON && !v.reports {
		return misusef("--json is for the commands that report, such as -ls, -stat and -du")
	}
	if s.options, args, err = parseOptions(v, args); err != nil {
		return err
	}
	if s.site, err = generic.Load(); err != nil {
		return err
	}
	if s.files, err = fs.New(s.site); err != nil {
		return err
	}
	defer s.files.Close()
	if err := v.run(s, args); err != nil || !s.asJSON {
		return err
	}
	return command.PrintJSON(s.out, append([]any{}, s.records...))
}

func findVerb(word string) (verb, error) {
	all := verbs()
	i := slices.IndexFunc(all, func(v verb) bool { return v.name == strings.TrimPrefix(word, "-") })
	switch {
	case i < 0:
		return verb{}, misusef("Unknown command\n`bobbin fs -help` lists the commands.")
	case !strings.HasPrefix(word, "-"):
		return verb{}, misusef("Unknown command\nDid you mean -%s?  This command begins with a dash.", word)
	}
	return all[i], nil
}

func printUsage(w io.Writer, verbs []verb, explain bool) {
	indent := "Usage: bobbin fs [generic options] "
	if len(verbs) > 1 {
		fmt.Fprintln(w, indent+"-COMMAND")
		indent = "  "
	}
	for _, v := range verbs {
		fmt.Fprintln(w, strings.TrimRight(indent+"-"+v.name+" "+v.usage, " "))
		if explain {
			fmt.Fprintln(w, "      "+v.summary)
		}
	}
}

func (s *shell) help(names []string) error {
	var chosen []verb
	for _, name := range names {
		v, err := findVerb("-" + strings.TrimPrefix(name, "-"))
		if err != nil {
			return misusef("`%s': Unknown command", name)
		}
		chosen = append(chosen, v)
	}
	if chosen == nil {
		chosen = verbs()
	}
	printUsage(s.out, chosen, s.name == "help")
	return nil
}
