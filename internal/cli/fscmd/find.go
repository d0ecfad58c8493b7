package fscmd

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
)

// term is one part of -find's expression. The next is tried only if it holds.
type term func(item) bool

func (s *shell) find(args []string) error {
	paths := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") })
	if paths < 0 {
		paths = len(args)
	}
	terms, err := s.parseTerms(args[paths:])
	if err != nil {
		return err
	}
	return s.each(orDefault(args[:paths], "."), s.descending(true, func(it item) error {
		for _, holds := range terms {
			if !holds(it) {
				break
			}
		}
		return nil
	}))
}

func (s *shell) parseTerms(words []string) (terms []term, err error) {
	prints := false
	for ; len(words) > 0; words = words[1:] {
		switch word := words[0]; word {
		case "-a", "-and", "(", ")": // there is no operator but "and"
		case "-print":
			terms, prints = append(terms, s.printTerm("\n")), true
		case "-print0":
			terms, prints = append(terms, s.printTerm("\x00")), true
		case "-name", "-iname":
			if words = words[1:]; len(words) == 0 {
				return nil, misusef("option %s requires 1 argument.", word)
			}
			named, err := nameTerm(words[0], word == "-iname")
			if err != nil {
				return nil, err
			}
			terms = append(terms, named)
		default:
			return nil, fmt.Errorf("Unexpected argument: %s", word)
		}
	}
	if !prints {
		terms = append(terms, s.printTerm("\n"))
	}
	return terms, nil
}

func (s *shell) printTerm(end string) term {
	return func(it item) bool {
		s.emit(it.Status, "%s%s", it.shown, end)
		return true
	}
}

func nameTerm(pattern string, ignoreCase bool) (term, error) {
	fold := strings.Clone
	if ignoreCase {
		fold = strings.ToLower
	}
	matches, err := fs.NameMatcher(fold(pattern))
	return func(it item) bool { return matches(fold(it.Path.Name())) }, err
}
