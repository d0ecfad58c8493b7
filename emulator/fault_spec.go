package emulator

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// specKeys are in the order in which String writes them.
func specKeys() []string {
	return []string{"op", "error", "delay", "drop-reply", "node", "queue", "container", "for", "skip", "times", "chance", "seed", "message"}
}

// fields binds each key of a spec to its field, and leaves the fields as they are.
func (f *Fault) fields() *flag.FlagSet {
	fields := flag.NewFlagSet("", flag.ContinueOnError)
	fields.StringVar(&f.Op, "op", f.Op, "a call's name")
	fields.StringVar(&f.Error, "error", f.Error, "a Java class")
	fields.StringVar(&f.Message, "message", f.Message, "text")
	fields.DurationVar(&f.Delay, "delay", f.Delay, "a time such as 500ms or 2s")
	fields.BoolVar(&f.DropReply, "drop-reply", f.DropReply, "no value")
	fields.DurationVar(&f.For, "for", f.For, "a time such as 500ms or 2s")
	fields.IntVar(&f.Node, "node", f.Node, "a whole number")
	fields.StringVar(&f.Queue, "queue", f.Queue, "a queue's name")
	fields.StringVar(&f.Container, "container", f.Container, "a container id")
	fields.IntVar(&f.Skip, "skip", f.Skip, "a whole number")
	fields.IntVar(&f.Times, "times", f.Times, "a whole number above 0")
	fields.Float64Var(&f.Chance, "chance", f.Chance, "a number above 0, up to 1")
	fields.Uint64Var(&f.Seed, "seed", f.Seed, "a whole number")
	return fields
}

// ParseFault reads a spec such as "op=submitApplication,drop-reply,times=1" or "node-lost,node=1". The keys are Fault's
// fields. A message comes last, and may have commas.
func ParseFault(spec string) (Fault, error) {
	var f Fault
	fields := f.fields()
	for rest := spec; strings.TrimSpace(rest) != ""; {
		item, after, _ := strings.Cut(rest, ",")
		if key, _, _ := strings.Cut(item, "="); strings.EqualFold(strings.TrimSpace(key), "message") {
			item, after = rest, ""
		}
		if err := f.set(fields, item); err != nil {
			return Fault{}, fmt.Errorf("fault %q: %w", spec, err)
		}
		rest = after
	}
	if err := f.check(); err != nil {
		return Fault{}, fmt.Errorf("fault %q: %w", spec, err)
	}
	return f, nil
}

func (f *Fault) set(fields *flag.FlagSet, item string) error {
	key, value, hasValue := strings.Cut(item, "=")
	key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
	field, given := fields.Lookup(key), false
	fields.Visit(func(other *flag.Flag) { given = given || other == field })
	switch isCondition := !hasValue && slices.Contains(conditions(), Condition(key)); {
	case isCondition && f.Condition != "":
		return errors.New("a fault has one condition: add two faults")
	case isCondition:
		f.Condition = Condition(key)
		return nil
	case field == nil:
		return fmt.Errorf("%q is none of the keys %v and none of the conditions %v", key, specKeys(), conditions())
	case given:
		return fmt.Errorf("%s is given twice", key)
	case key == "drop-reply" && !hasValue:
		value = strconv.FormatBool(true)
	}
	// In the struct, no times and no chance mean always, which is not what someone who types 0 expects.
	if value == "" || fields.Set(key, value) != nil || key == "times" && f.Times == 0 || key == "chance" && f.Chance == 0 {
		return fmt.Errorf("%s takes %s, not %q", key, field.Usage, value)
	}
	return nil
}

// String is the spec that ParseFault reads.
func (f Fault) String() string {
	var items []string
	if f.Condition != "" {
		items = append(items, string(f.Condition))
	}
	fields, unset := f.fields(), new(Fault).fields()
	for _, key := range specKeys() {
		switch value := fields.Lookup(key).DefValue; {
		case value == unset.Lookup(key).DefValue:
		case key == "drop-reply":
			items = append(items, key)
		default:
			items = append(items, key+"="+value)
		}
	}
	return strings.Join(items, ",")
}
