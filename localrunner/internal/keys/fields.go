// Package keys orders map output and shares it among reducers, as Hadoop's comparators and partitioners do.
package keys

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/bobbin/bobbin/hadoop/conf"
)

// spec is one -k option: a range from a character of one field to a character of another, counted from 1.
type spec struct {
	startField, startChar int
	endField, endChar     int // 0 stands for the last
	numeric, reverse      bool
}

// fields picks ranges out of keys, with the quirks of KeyFieldHelper.
type fields struct {
	separator []byte
	specs     []spec
}

var specSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{1,9})(?:\.(\d{1,9}))?[nr]*(?:,(\d{1,9})(?:\.(\d{1,9}))?[nr]*)?$`)
})

// readFields reads options in the style of sort(1). As in Hadoop, words other than -k, -n, -r and -nr mean nothing.
func readFields(settings *conf.Reader, key string) fields {
	const separatorKey = "mapreduce.map.output.key.field.separator"
	f := fields{separator: []byte(settings.String(separatorKey, "\t"))}
	if len(f.separator) == 0 {
		settings.Reject(separatorKey, errors.New("the separator is empty"))
	}
	options := settings.String(key, "")
	whole := spec{startField: 1, startChar: 1}
	for words := strings.Fields(options); len(words) > 0; words = words[1:] {
		whole.numeric = whole.numeric || words[0] == "-n" || words[0] == "-nr"
		whole.reverse = whole.reverse || words[0] == "-r" || words[0] == "-nr"
		text, isSpec := strings.CutPrefix(words[0], "-k")
		if isSpec && text == "" && len(words) > 1 {
			words = words[1:]
			text = words[0]
		}
		if isSpec && text != "" {
			s, err := parseSpec(text)
			if err != nil {
				settings.Reject(key, err)
			}
			f.specs = append(f.specs, s)
		}
	}
	for i, s := range f.specs {
		if !s.numeric && !s.reverse {
			f.specs[i].numeric, f.specs[i].reverse = whole.numeric, whole.reverse
		}
	}
	if len(f.specs) == 0 && options != "" {
		f.specs = []spec{whole}
	}
	return f
}

func parseSpec(text string) (spec, error) {
	match := specSyntax().FindStringSubmatch(text)
	if match == nil {
		return spec{}, errors.New("Invalid -k argument. Must be of the form -k pos1,[pos2], where pos is of the form f[.c]nr")
	}
	number := func(digits string, fallback int) int {
		if n, err := strconv.Atoi(digits); err == nil {
			return n
		}
		return fallback
	}
	s := spec{
		startField: number(match[1], 1), startChar: number(match[2], 1), endField: number(match[3], 0), endChar: number(match[4], 0),
		numeric: strings.Contains(text, "n"), reverse: strings.Contains(text, "r"),
	}
	if s.startChar == 0 {
		return spec{}, errors.New("Invalid -k argument. Characters are counted from 1")
	}
	return s, nil
}

// locate returns the range of s in key. It is not there if it would start past the key's end; end may be before start.
func (f *fields) locate(key []byte, s *spec) (start, end int, ok bool) {
	start, _, ok = f.field(key, s.startField, false)
	if start += s.startChar - 1; !ok || start >= len(key) {
		return 0, 0, false
	}
	if s.endField == 0 {
		return start, len(key), true
	}
	at, length, ok := f.field(key, s.endField, s.endChar == 0)
	if !ok {
		return start, len(key), true
	}
	return start, min(at+length+s.endChar, len(key)), true
}

// field finds the nth field, and its length if asked. KeyFieldHelper measures fields as if the separator were one
// byte long and then adds its real length, so a longer separator shifts them.
func (f *fields) field(key []byte, n int, measure bool) (start, length int, ok bool) {
	for ; n > 1; n-- {
		i := bytes.Index(key, f.separator)
		if i < 0 {
			return 0, 0, false
		}
		start, key = start+i+len(f.separator), key[i+1:]
	}
	if measure {
		if length = bytes.Index(key, f.separator); length < 0 {
			length = len(key)
		}
	}
	return start, length, true
}
