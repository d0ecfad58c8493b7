// Package builtin has counterparts of the mappers and reducers in Hadoop's own library.
package builtin

import (
	"bytes"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/javatext"
	"github.com/bobbin/bobbin/internal/record"
)

// The classes that a job has unless it names others.
const (
	IdentityMapper  = lib + "IdentityMapper"
	IdentityReducer = lib + "IdentityReducer"

	lib = "org.apache.hadoop.mapred.lib."
)

// Stage is a mapper, whose input is a record.Source, or a reducer, whose input is record.Groups.
type Stage[Input any] struct {
	// Output gives the types that the stage emits, or the error that its first record would cause.
	Output func(in record.Types) (record.Types, error)
	Run    func(types record.Types, in Input, out record.Sink) error
}

// Mapper finds a mapper by its class. Lines says whether the input format is TextInputFormat.
func Mapper(class string, settings *conf.Reader, lines bool) (Stage[record.Source], error) {
	type stage = Stage[record.Source]
	switch class {
	case IdentityMapper:
		return stage{unchanged, func(_ record.Types, in record.Source, out record.Sink) error { return record.Each(in, out) }}, nil
	case lib + "InverseMapper":
		return stage{swapped, invert}, nil
	case lib + "TokenCountMapper":
		return stage{tokenCountTypes, countTokens}, nil
	case lib + "FieldSelectionMapReduce":
		return fieldSelectionMapper(settings, lines)
	}
	return stage{}, record.Unsupported("mapper", class)
}

// Reducer finds a reducer or a combiner by its class.
func Reducer(role, class string, settings *conf.Reader) (Stage[record.Groups], error) {
	type stage = Stage[record.Groups]
	switch class {
	case IdentityReducer:
		return stage{unchanged, func(_ record.Types, in record.Groups, out record.Sink) error { return record.EachValue(in, out) }}, nil
	case lib + "LongSumReducer":
		return stage{longSumTypes, sumLongs}, nil
	case lib + "FieldSelectionMapReduce":
		return fieldSelectionReducer(settings)
	case lib + "aggregate.ValueAggregatorReducer":
		return stage{textOnly, reportAggregates}, nil
	case lib + "aggregate.ValueAggregatorCombiner":
		return stage{textOnly, combineAggregates}, nil
	}
	return stage{}, record.Unsupported(role, class)
}

func unchanged(in record.Types) (record.Types, error) { return in, nil }

func swapped(in record.Types) (record.Types, error) {
	return record.Types{Key: in.Value, Value: in.Key}, nil
}

func cast(got, wanted record.Type) error {
	if got != wanted {
		return record.CannotCast(got, wanted.Class())
	}
	return nil
}

func textOnly(in record.Types) (record.Types, error) {
	if err := cast(in.Key, record.Text); err != nil {
		return in, err
	}
	return in, cast(in.Value, record.Text)
}

func invert(_ record.Types, in record.Source, out record.Sink) error {
	return record.Each(in, func(key, value []byte) error { return out(value, key) })
}

func tokenCountTypes(in record.Types) (record.Types, error) {
	return record.Types{Key: record.Text, Value: record.Long}, cast(in.Value, record.Text)
}

func countTokens(_ record.Types, in record.Source, out record.Sink) error {
	one := record.AppendInteger(nil, 1)
	isSpace := func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' || r == '\r' || r == '\f' }
	return record.Each(in, func(_, line []byte) error {
		for token := range bytes.FieldsFuncSeq(javatext.Decoded(line), isSpace) {
			if err := out(token, one); err != nil {
				return err
			}
		}
		return nil
	})
}

func longSumTypes(in record.Types) (record.Types, error) { return in, cast(in.Value, record.Long) }

func sumLongs(_ record.Types, in record.Groups, out record.Sink) error {
	var total []byte
	for key, ok := in.NextKey(); ok; key, ok = in.NextKey() {
		var sum int64
		for value, ok := in.NextValue(); ok; value, ok = in.NextValue() {
			sum += record.Integer(value)
		}
		total = record.AppendInteger(total[:0], sum)
		if err := out(key, total); err != nil {
			return err
		}
	}
	return nil
}
