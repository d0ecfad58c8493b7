package fscmd

import (
	"slices"
	"strings"
)

// parsing says where a verb's options may stand.
type parsing int

const (
	leading    parsing = iota // before the arguments, as CommandFormat has it
	lenient                   // the same, but an unknown option is an argument
	anywhere                  // lenient, and after the arguments too
	preserving                // leading, and -p may carry letters
)

// options has the value of each option that was given, by its name without the dash.
type options map[string]string

func (o options) has(name string) bool {
	_, given := o[name]
	return given
}

func parseOptions(v verb, words []string) (given options, args []string, err error) {
	given = options{}
	known := strings.Fields(v.options)
	for ended := false; len(words) > 0; words = words[1:] {
		name, dashed := strings.CutPrefix(words[0], "-")
		switch {
		case ended || !dashed || name == "":
			args, ended = append(args, words[0]), ended || v.parsing != anywhere
		case name == "-":
			ended = true
		case slices.Contains(known, name+"!"):
			return nil, nil, misusef("bobbin does not support the option %s", words[0])
		case slices.Contains(known, name+"="):
			if len(words) == 1 {
				return nil, nil, misusef("option %s requires 1 argument.", words[0])
			}
			words = words[1:]
			given[name] = words[0]
		case slices.Contains(known, name) && !strings.ContainsAny(name, "=!"):
			given[name] = ""
		case v.parsing == preserving && name[0] == 'p':
			given["p"] = name[1:]
		case v.parsing == lenient || v.parsing == anywhere:
			args = append(args, words[0])
		default:
			return nil, nil, misusef("Illegal option %s", words[0])
		}
	}
	return given, args, checkCount(args, v.fewest, v.most)
}

func checkCount(args []string, fewest, most int) error {
	switch {
	case len(args) < fewest:
		return misusef("Not enough arguments: expected %d but got %d", fewest, len(args))
	case len(args) > most:
		return misusef("Too many arguments: expected %d but got %d", most, len(args))
	}
	return nil
}

// orDefault stands in for missing arguments.
func orDefault(args []string, fallback string) []string {
	if len(args) == 0 {
		return []string{fallback}
	}
	return args
}
