package builtin

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzFieldList(f *testing.F) {
	f.Add("2,0-3,5-")
	f.Add("0-2000000000")
	f.Add("0-9223372036854775807")
	f.Fuzz(func(t *testing.T, text string) {
		list, _ := parseFieldList(text)
		assert.LessOrEqual(t, len(list.fields), 1<<20+1)
		assert.True(t, len(list.fields) == 0 || slices.Min(list.fields) >= 0)
	})
}
