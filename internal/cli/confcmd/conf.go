// Package confcmd is `bobbin conf`.
package confcmd

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/cli/command"
)

// Command returns the command.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "conf",
		Short:   "Show the Hadoop configuration as a job client sees it",
		Example: "  bobbin conf get fs.defaultFS\n  bobbin conf dump --set",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(getCommand(), dumpCommand())
	return cmd
}

type setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Raw   string `json:"raw,omitempty"` // only if it has variables
	conf.Origin
	Final bool `json:"final,omitempty"`
}

func describe(settings *conf.Conf, key string) setting {
	s := setting{Key: key, Value: settings.Get(key), Origin: settings.Origin(key), Final: settings.IsFinal(key)}
	if raw, _ := settings.Raw(key); raw != s.Value {
		s.Raw = raw
	}
	return s
}

func getCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "get [generic options] KEY",
		Short:   "Print one value, with its variables expanded",
		Example: "  bobbin conf get yarn.resourcemanager.address\n  bobbin conf get -D hdp.version=3.1 mapreduce.application.classpath",
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON, with the value's origin")
	return command.HadoopStyle(cmd, func(cmd *cobra.Command, args []string) error {
		settings, keys, err := command.LoadAmong(args)
		if err != nil {
			return err
		}
		if len(keys) != 1 {
			return errors.New("expected one KEY")
		}
		value, ok, err := settings.Lookup(keys[0])
		switch {
		case err != nil:
			return err
		case !ok:
			return fmt.Errorf("%s is not set", keys[0])
		case *asJSON:
			return command.PrintJSON(cmd.OutOrStdout(), describe(settings, keys[0]))
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), value)
		return err
	})
}

func dumpCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "dump [generic options]",
		Short:   "Print all values, each with the file and line that it came from; secrets are masked",
		Example: "  bobbin conf dump --set\n  bobbin conf dump --json",
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	onlySet := cmd.Flags().Bool("set", false, "leave out Hadoop's defaults")
	return command.HadoopStyle(cmd, func(cmd *cobra.Command, args []string) error {
		settings, rest, err := command.LoadAmong(args)
		if err != nil {
			return err
		}
		if len(rest) > 0 {
			return fmt.Errorf("unexpected argument %q", rest[0])
		}
		settings = settings.Masked()
		keys := settings.Keys()
		if *onlySet {
			keys = settings.SetKeys()
		}
		all := make([]setting, len(keys))
		for i, key := range keys {
			all[i] = describe(settings, key)
		}
		if *asJSON {
			return command.PrintJSON(cmd.OutOrStdout(), map[string]any{"properties": all})
		}
		return printSettings(cmd.OutOrStdout(), all)
	})
}

func printSettings(w io.Writer, all []setting) error {
	out := bufio.NewWriter(w)
	for _, s := range all {
		fmt.Fprintf(out, "%s=%s  # %s", visible(s.Key), visible(s.Value), s.Origin)
		if s.Final {
			fmt.Fprint(out, ", final")
		}
		fmt.Fprintln(out)
	}
	return out.Flush()
}

// visible quotes text whose spaces or control characters would not show.
func visible(text string) string {
	if text != strings.TrimSpace(text) || strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
