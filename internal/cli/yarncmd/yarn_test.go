package yarncmd

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzVerbs(f *testing.F) {
	f.Add("-list --states=NEW RUNNING")
	f.Add("-kill a b -status")
	verbs := []verb{{option: option{"list", 0, 0}, with: []option{{"states", 1, many}}}, {option: option{"kill", 1, many}}, {option: option{"status", 1, 1}}}
	f.Fuzz(func(t *testing.T, line string) {
		if chosen, given, err := parse(verbs, strings.Split(line, " ")); err == nil {
			assert.GreaterOrEqual(t, len(given[chosen.name]), chosen.least)
			assert.LessOrEqual(t, len(given), 1+len(chosen.with))
		}
	})
}
