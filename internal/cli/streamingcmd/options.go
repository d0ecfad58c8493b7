package streamingcmd

import (
	"errors"
	"fmt"
	"strings"
)

type arity int

const (
	unknown arity = iota
	none
	one
	many
)

func arityOf(name string) arity {
	switch name {
	case "input", "file", "cacheFile", "cacheArchive":
		return many
	case "output", "mapper", "combiner", "reducer", "dfs", "additionalconfspec", "inputformat", "outputformat", "partitioner",
		"numReduceTasks", "inputreader", "mapdebug", "reducedebug", "jobconf", "cmdenv", "io":
		return one
	case "background", "verbose", "info", "help", "debug", "lazyOutput":
		return none
	}
	return unknown
}

// options are the words given to each of StreamJob's options.
type options map[string][]string

func (o options) has(name string) bool {
	_, ok := o[name]
	return ok
}

// first is the value of an option, since Hadoop passes over a repeated one.
func (o options) first(name string) string {
	if len(o[name]) == 0 {
		return ""
	}
	return o[name][0]
}

func optionIn(word string) (name string, ok bool) {
	name, ok = strings.CutPrefix(word, "-")
	return strings.TrimPrefix(name, "-"), ok && name != ""
}

func parseOptions(args []string) (options, error) {
	given := options{}
	var stray []string
	for len(args) > 0 {
		word := args[0]
		args = args[1:]
		name, isOption := optionIn(word)
		if !isOption {
			stray = append(stray, word)
			continue
		}
		count := valueCount(arityOf(name), args)
		switch {
		case arityOf(name) == unknown:
			return nil, unrecognized(word)
		case arityOf(name) != none && count == 0:
			return nil, fmt.Errorf("Missing argument for option: %s", name)
		}
		given[name], args = append(given[name], args[:count]...), args[count:]
	}
	switch {
	case stray != nil:
		return nil, fmt.Errorf("Found %d unexpected arguments on the command line [%s]", len(stray), strings.Join(stray, ", "))
	case given.has("help") || given.has("info"):
	case !given.has("input"):
		return nil, errors.New("Required argument: -input <name>")
	case !given.has("output"):
		return nil, errors.New("Required argument: -output")
	}
	return given, nil
}

// valueCount says how many words an option takes. Only a single value may begin with a dash, as a negative number does.
func valueCount(takes arity, words []string) (count int) {
	for _, word := range words {
		name, isOption := optionIn(word)
		if takes == none || takes == one && count == 1 || isOption && (takes == many || arityOf(name) != unknown) {
			break
		}
		count++
	}
	return count
}

func unrecognized(word string) error {
	switch name, _ := optionIn(word); {
	case strings.HasPrefix(name, "D"), name == "conf", name == "fs", name == "jt", name == "files", name == "libjars", name == "archives":
		return fmt.Errorf("Unrecognized option: %s (generic options must come before all others)", word)
	default:
		return fmt.Errorf("Unrecognized option: %s", word)
	}
}
