package fs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// Braces around slashes multiply a pattern, up to these.
const (
	maxAlternatives = 100_000
	maxExpanded     = 32 << 20 // bytes, with the steps on the way
)

// namePattern is one part of a glob: a wildcard, or else a literal name.
type namePattern struct {
	wildcard *regexp.Regexp
	literal  string
}

func errPattern(pattern, reason string) error {
	return exception.IO.Errorf("Illegal file pattern: %s: `%s`", reason, pattern)
}

// NameMatcher gives a test of whether a name, which has no slash, matches a pattern of Glob's.
func NameMatcher(pattern string) (func(name string) bool, error) {
	compiled, err := compileName(pattern)
	if compiled.wildcard != nil {
		return compiled.wildcard.MatchString, nil
	}
	return func(name string) bool { return name == compiled.literal }, err
}

func compileName(glob string) (namePattern, error) {
	if !strings.ContainsAny(glob, `\*?[{`) {
		return namePattern{literal: glob}, nil
	}
	var expression, literal strings.Builder
	groups, inSet, wildcard := 0, false, false
	for i := 0; i < len(glob); i++ {
		c := glob[i]
		piece := quoteByte(c)
		switch {
		case c == '\\':
			if i++; i == len(glob) {
				return namePattern{}, errPattern(glob, "Missing escaped character")
			}
			c, piece = glob[i], quoteByte(glob[i])
		case c == '[' && inSet:
			return namePattern{}, errPattern(glob, "Unclosed character class")
		case inSet && (c == '!' || c == '^') && strings.HasSuffix(expression.String(), "[") && glob[i-1] == '[':
			piece = "^"
		case inSet && (c == '-' || c == ']'):
			piece, inSet = string(c), c == '-'
		case inSet:
		case c == '[':
			piece, inSet, wildcard = "[", true, true
		case c == '*':
			piece, wildcard = ".*", true
		case c == '?':
			piece, wildcard = ".", true
		case c == '{':
			piece, groups, wildcard = "(?:", groups+1, true
		case c == ',' && groups > 0:
			piece = "|"
		case c == '}' && groups > 0:
			piece, groups = ")", groups-1
		}
		expression.WriteString(piece)
		literal.WriteByte(c)
	}
	switch {
	case inSet:
		return namePattern{}, errPattern(glob, "Unclosed character class")
	case groups > 0:
		return namePattern{}, errPattern(glob, "Unclosed group")
	case !wildcard:
		return namePattern{literal: literal.String()}, nil
	}
	compiled, err := regexp.Compile("(?s)^" + expression.String() + "$")
	if err != nil {
		return namePattern{}, errPattern(glob, err.Error())
	}
	return namePattern{wildcard: compiled}, nil
}

// quoteByte is c as a regular expression that matches only c, inside a set too.
func quoteByte(c byte) string {
	if c == '-' {
		return `\-`
	}
	return regexp.QuoteMeta(string([]byte{c}))
}

// expandBraces multiplies out the groups that hold a slash, as GlobExpander does. Other groups stay, to be matched
// against one folder's names.
func expandBraces(pattern string) ([]string, error) {
	var done []string
	expanded := 0
	for pending := []string{pattern}; len(pending) > 0; {
		next := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		marks := groupWithSlash(next)
		if marks == nil {
			done = append(done, next)
			continue
		}
		before, after := next[:marks[0]], next[marks[len(marks)-1]+1:]
		for i := range slices.Backward(marks[1:]) {
			pending = append(pending, before+next[marks[i]+1:marks[i+1]]+after)
			if expanded += len(pending[len(pending)-1]); expanded > maxExpanded {
				return nil, errPattern(pattern, "its alternatives take more than 32 MB")
			}
		}
		if len(done)+len(pending) > maxAlternatives {
			return nil, errPattern(pattern, "more than 100000 alternatives")
		}
	}
	return done, nil
}

// groupWithSlash finds the first outermost group that holds a slash, and gives the places of its braces and commas.
func groupWithSlash(pattern string) (marks []int) {
	depth, slash := 0, false
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '{':
			if depth++; depth == 1 {
				marks = []int{i}
			}
		case c == ',' && depth == 1:
			marks = append(marks, i)
		case c == '/' && depth > 0:
			slash = true
		case c == '}' && depth > 0:
			if depth--; depth == 0 && slash {
				return append(marks, i)
			}
		}
	}
	return nil
}
