// Package yarncmd is bobbin yarn. Its options, output and exit statuses are those of Hadoop's yarn command.
package yarncmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/internal/cli/command"
)

// failure is the status of what Hadoop's commands check themselves. An exception that escapes them gives 1.
const failure = 255

// Command is bobbin yarn.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "yarn",
		Short:   "Show and control YARN's applications, nodes and queues",
		Example: "  bobbin yarn application -list -appStates ALL",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(applicationCommand(), attemptCommand(), containerCommand(), nodeCommand(), queueCommand(), clusterCommand(), logsCommand())
	return cmd
}

// option is a flag with the number of values that follow it.
type option struct {
	name        string
	least, most int
}

const many = 1 << 30

// verb is an option that says what to do, with the options that may accompany it.
type verb struct {
	option
	with []option
	run  func(*session) error
}

// session is one run of a verb.
type session struct {
	ctx    context.Context
	rm     *yarn.Client
	out    io.Writer
	asJSON bool
	values []string // the verb's own
	given  map[string][]string
}

func withVerbs(cmd *cobra.Command, verbs ...verb) *cobra.Command {
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	return command.HadoopStyle(cmd, func(cmd *cobra.Command, args []string) error {
		generic, args, err := command.ParseGeneric(args)
		if err != nil {
			return err
		}
		if len(args) == 0 || args[0] == "-help" || args[0] == "-h" {
			return cmd.Help()
		}
		chosen, given, err := parse(verbs, args)
		if err != nil {
			return err
		}
		site, err := generic.Load()
		if err != nil {
			return err
		}
		rm, err := yarn.NewClient(site)
		if err != nil {
			return err
		}
		defer rm.Close()
		return chosen.run(&session{cmd.Context(), rm, cmd.OutOrStdout(), *asJSON, given[chosen.name], given})
	})
}

func parse(verbs []verb, args []string) (chosen verb, given map[string][]string, err error) {
	var known []option
	for _, v := range verbs {
		known = append(append(known, v.option), v.with...)
	}
	if given, err = readOptions(known, args); err != nil {
		return chosen, nil, err
	}
	at := slices.IndexFunc(verbs, func(v verb) bool { return given[v.name] != nil })
	if at < 0 {
		return chosen, nil, misuse("no option says what to do; see --help")
	}
	chosen = verbs[at]
	for name := range given {
		if name != chosen.name && !slices.ContainsFunc(chosen.with, func(o option) bool { return o.name == name }) {
			return chosen, nil, misuse("-%s does not go with -%s", name, chosen.name)
		}
	}
	return chosen, given, nil
}

// readOptions follows GnuParser: one dash or two, and values that run up to the next option.
func readOptions(known []option, args []string) (map[string][]string, error) {
	find := func(word string) int {
		name, _, _ := strings.Cut(word, "=")
		return slices.IndexFunc(known, func(o option) bool { return name == "-"+o.name || name == "--"+o.name })
	}
	given := map[string][]string{}
	for len(args) > 0 {
		at := find(args[0])
		if at < 0 && strings.HasPrefix(args[0], "-") {
			return nil, fmt.Errorf("Unrecognized option: %s", args[0])
		} else if at < 0 {
			return nil, misuse("unexpected argument %q", args[0])
		}
		o, values := known[at], []string{}
		if _, value, inline := strings.Cut(args[0], "="); inline {
			values = append(values, value)
		}
		for args = args[1:]; len(args) > 0 && len(values) < o.most && find(args[0]) < 0; args = args[1:] {
			values = append(values, args[0])
		}
		if len(values) < o.least {
			return nil, misuse("Missing argument for option: %s", o.name)
		}
		given[o.name] = append(values, given[o.name]...)
	}
	return given, nil
}

func misuse(format string, args ...any) error {
	return &command.Exit{Status: failure, Err: fmt.Errorf(format, args...)}
}

// list gives an option's values, split at commas.
func (s *session) list(name string) []string {
	var items []string
	for item := range strings.SplitSeq(strings.Join(s.given[name], ","), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// required gives the value of an option that the verb cannot do without.
func (s *session) required(name string) (string, error) {
	if len(s.given[name]) == 0 {
		return "", misuse("-%s is missing", name)
	}
	return s.given[name][0], nil
}

// say prints a line of Hadoop's output, which --json replaces.
func (s *session) say(format string, args ...any) {
	if !s.asJSON {
		fmt.Fprintln(s.out, command.PrintableLines(fmt.Sprintf(format, args...)))
	}
}

// row is say for a line of a table.
func (s *session) row(format string, cells ...any) {
	for i, cell := range cells {
		cells[i] = command.Printable(fmt.Sprint(cell))
	}
	s.say(format, cells...)
}

// fields says indented "name : value" lines, given names and values in turn.
func (s *session) fields(pairs ...any) {
	for pair := range slices.Chunk(pairs, 2) {
		s.say("\t%s : %v", pair...)
	}
}

// result prints what --json asks for.
func (s *session) result(value any) error {
	if !s.asJSON {
		return nil
	}
	return command.PrintJSON(s.out, value)
}

// fail ends with a message that Hadoop prints among its results.
func (s *session) fail(format string, args ...any) error {
	if s.asJSON {
		return misuse(format, args...)
	}
	s.say(format, args...)
	return &command.Exit{Status: failure}
}

// states reads a list of them, in any letter case, and returns them in the order of all.
func states[S ~string](s *session, option string, all []S) ([]S, error) {
	words := s.list(option)
	for i, word := range words {
		if words[i] = strings.ToUpper(word); !slices.Contains(all, S(words[i])) {
			return nil, errors.New(word)
		}
	}
	return slices.DeleteFunc(all, func(state S) bool { return !slices.Contains(words, string(state)) }), nil
}

func joined[S ~string](words []S, separator string) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return strings.Join(texts, separator)
}

// listOf keeps JSON from having null for none.
func listOf[T any](items []T) []T { return append([]T{}, items...) }

func millis(t time.Time) int64 { return max(t.UnixMilli(), 0) }
