package builtin

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/javatext"
	"github.com/bobbin/bobbin/internal/record"
)

// fieldList is one side of a specification such as 2,0:1,3-.
type fieldList struct {
	fields []int
	from   int // all fields from this one follow; -1 for none
}

func (l fieldList) empty() bool { return len(l.fields) == 0 && l.from < 0 }

func parseFieldList(text string) (fieldList, error) {
	const maxFields = 1 << 20
	list := fieldList{from: -1}
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
		firstText, lastText, isRange := strings.Cut(item, "-")
		if firstText == "" {
			firstText = "0"
		}
		first, err := strconv.Atoi(firstText)
		last := first
		if err == nil && lastText != "" {
			last, err = strconv.Atoi(lastText)
		}
		switch {
		case err != nil || last-first > maxFields-len(list.fields):
			return list, errors.New(strconv.Quote(item) + " is neither a field number nor a usable range")
		case isRange && lastText == "":
			list.from = first
		default:
			for i := range last - first + 1 {
				list.fields = append(list.fields, first+i)
			}
		}
	}
	return list, nil
}

// selection is one side, map or reduce, of FieldSelectionMapReduce.
type selection struct {
	separator  []byte
	pattern    *regexp.Regexp // Hadoop splits at the separator as a regular expression
	key, value fieldList
}

func readSelection(settings *conf.Reader, side string) (*selection, error) {
	separator := settings.String("mapreduce.fieldsel.data.field.separator", "\t")
	s := &selection{separator: []byte(separator)}
	if separator == "" || regexp.QuoteMeta(separator) != separator {
		var err error
		if s.pattern, err = regexp.Compile(separator); err != nil {
			return nil, record.Unsupported("field separator", strconv.Quote(separator)+", which is a regular expression")
		}
	}
	setting := "mapreduce.fieldsel." + side + ".output.key.value.fields.spec"
	lists := strings.Split(settings.String(setting, "0-:")+":", ":")
	var keyErr, valueErr error
	s.key, keyErr = parseFieldList(lists[0])
	s.value, valueErr = parseFieldList(lists[1])
	if err := errors.Join(keyErr, valueErr); err != nil {
		settings.Reject(setting, err)
	}
	s.key.from = -1 // FieldSelectionHelper drops an open range among the key's fields
	return s, nil
}

// split is String.split, which drops empty fields at the end.
func (s *selection) split(fields [][]byte, line []byte) [][]byte {
	if s.pattern == nil {
		for field := range bytes.SplitSeq(line, s.separator) {
			fields = append(fields, field)
		}
	} else {
		for _, field := range s.pattern.Split(string(line), -1) {
			fields = append(fields, []byte(field))
		}
	}
	for len(line) > 0 && len(fields) > 0 && len(fields[len(fields)-1]) == 0 {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// join puts the separator after each field and then, like Hadoop, takes off one character, however long the separator.
func (s *selection) join(dst []byte, fields [][]byte, list fieldList) []byte {
	for _, i := range list.fields {
		if i < len(fields) {
			dst = append(dst, fields[i]...)
		}
		dst = append(dst, s.separator...)
	}
	for i := list.from; i >= 0 && i < len(fields); i++ {
		dst = append(append(dst, fields[i]...), s.separator...)
	}
	_, last := utf8.DecodeLastRune(dst)
	return dst[:len(dst)-last]
}

// selector returns a function that emits the chosen fields of a line.
func (s *selection) selector(out record.Sink) func(line []byte) error {
	var fields [][]byte
	var key, value []byte
	return func(line []byte) error {
		fields = s.split(fields[:0], javatext.Decoded(line))
		key, value = s.join(key[:0], fields, s.key), s.join(value[:0], fields, s.value)
		return out(key, value)
	}
}

func fieldSelectionMapper(settings *conf.Reader, ignoreKey bool) (Stage[record.Source], error) {
	s, err := readSelection(settings, "map")
	if err == nil && s.key.empty() {
		s.key, s.value = s.value, s.key
	}
	return Stage[record.Source]{
		Output: func(record.Types) (record.Types, error) {
			return record.Types{Key: record.Text, Value: record.Text}, nil
		},
		Run: func(types record.Types, in record.Source, out record.Sink) error {
			var line []byte
			emit := s.selector(out)
			return record.Each(in, func(key, value []byte) error {
				if line = line[:0]; !ignoreKey {
					line = types.Key.AppendString(line, key)
				}
				line = types.Value.AppendString(line, value)
				return emit(line)
			})
		},
	}, err
}

func fieldSelectionReducer(settings *conf.Reader) (Stage[record.Groups], error) {
	s, err := readSelection(settings, "reduce")
	textOrNull := func(list fieldList) record.Type {
		if list.empty() {
			return record.Null
		}
		return record.Text
	}
	return Stage[record.Groups]{
		Output: func(in record.Types) (record.Types, error) {
			_, err := textOnly(in)
			return record.Types{Key: textOrNull(s.key), Value: textOrNull(s.value)}, err
		},
		Run: func(_ record.Types, in record.Groups, out record.Sink) error {
			var line []byte
			emit := s.selector(out)
			return record.EachValue(in, func(key, value []byte) error {
				line = append(append(append(line[:0], key...), s.separator...), value...)
				return emit(line)
			})
		},
	}, err
}
