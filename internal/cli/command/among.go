package command

import (
	"fmt"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
)

// LoadAmong is for bobbin's own commands, whose generic options may stand anywhere. It returns the configuration and
// the other words.
func LoadAmong(args []string) (settings *conf.Conf, words []string, err error) {
	options, words, err := SplitGeneric(args)
	if err != nil {
		return nil, nil, err
	}
	settings, err = options.Load()
	return settings, words, err
}

// SplitGeneric takes the generic options from anywhere in args, and refuses any other option.
func SplitGeneric(args []string) (g Generic, words []string, err error) {
	var options []string
	for len(args) > 0 {
		_, rest, err := ParseGeneric(args)
		if err != nil {
			return g, nil, err
		}
		options = append(options, args[:len(args)-len(rest)]...)
		if len(rest) == 0 {
			break
		}
		if strings.HasPrefix(rest[0], "-") {
			return g, nil, fmt.Errorf("unknown option %s", rest[0])
		}
		words, args = append(words, rest[0]), rest[1:]
	}
	g, _, err = ParseGeneric(options)
	return g, words, err
}
