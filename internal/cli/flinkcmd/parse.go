package flinkcmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/bobbin/bobbin/internal/cli/command"
	"github.com/bobbin/bobbin/submitter/flink"
)

// option is one of Flink's, which take one dash or two before either name (Commons CLI).
type option struct {
	short, long string
	value       string // what the help calls it; empty for a switch, and in brackets if it may be left out
	help        string // empty hides the option
	key         string // of the configuration, if the option sets one
}

const (
	property  = "KEY=VALUE"
	megabytes = "SIZE"
)

type choice struct {
	option
	text string
}

// parsed is a command line.
type parsed struct {
	choices []choice
	words   []string
}

func (p parsed) values(long string) (values []string) {
	for _, c := range p.choices {
		if c.long == long {
			values = append(values, c.text)
		}
	}
	return values
}

func (p parsed) has(long string) bool { return len(p.values(long)) > 0 }

func (p parsed) value(long string) string {
	if values := p.values(long); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func parse(options []option, args []string, takesProgram bool) (p parsed, err error) {
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		c, attached, known := match(options, arg)
		switch {
		case arg == "--":
			p.words = append(p.words, args[1:]...)
			return p, nil
		case !known && takesProgram && (!strings.HasPrefix(arg, "-") || p.has("jarfile")):
			p.words = args
			return p, nil
		case !strings.HasPrefix(arg, "-"):
			p.words = append(p.words, arg)
			continue
		case !known:
			return p, unknownOption(arg)
		case attached || c.value == "":
		case len(args) > 1 && (!strings.HasPrefix(c.value, "[") || !strings.HasPrefix(args[1], "-")):
			args = args[1:]
			c.text = args[0]
		case !strings.HasPrefix(c.value, "["):
			return p, fmt.Errorf("%s needs a value: %s", arg, c.value)
		}
		p.choices = append(p.choices, c)
	}
	return p, nil
}

func match(options []option, arg string) (c choice, attached, known bool) {
	bare, dashed := strings.CutPrefix(arg, "-")
	name, text, attached := strings.Cut(strings.TrimPrefix(bare, "-"), "=")
	if !dashed || name == "" {
		return c, false, false
	}
	for _, o := range options {
		if name == o.short || name == o.long {
			return choice{o, text}, attached, !attached || o.value != ""
		}
	}
	for _, o := range options {
		if text, ok := strings.CutPrefix(bare, o.short); ok && o.value == property {
			return choice{o, text}, true, true
		}
	}
	return c, false, false
}

func unknownOption(arg string) error {
	name, _, _ := strings.Cut(arg, "=")
	if strings.HasPrefix(strings.TrimLeft(name, "-"), "py") {
		return errors.New(name + ": PyFlink is not supported")
	}
	return fmt.Errorf("%s is not an option of this action; see --help", name)
}

// configure sets the keys that the options stand for.
func (p parsed) configure(config *flink.Config) error {
	for _, c := range p.choices {
		switch {
		case c.value == property:
			setting, err := command.ParseSetting(c.text)
			if err != nil {
				return err
			}
			config.Set(setting.Key, setting.Value)
		case c.key == "yarn.ship-files":
			config.SetList(c.key, p.values(c.long)...)
		case c.value == megabytes && strings.Trim(c.text, "0123456789") == "":
			config.Set(c.key, c.text+"m")
		case c.key != "":
			config.Set(c.key, c.text)
		}
	}
	return nil
}

func describe(options []option) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, o := range options {
		names := slices.DeleteFunc([]string{"-" + o.short, "--" + o.long}, func(name string) bool { return strings.Trim(name, "-") == "" })
		if o.help != "" {
			fmt.Fprintf(table, "  %s %s\t%s\n", strings.Join(names, ", "), o.value, o.help)
		}
	}
	_ = table.Flush() // into a string
	return text.String()
}
