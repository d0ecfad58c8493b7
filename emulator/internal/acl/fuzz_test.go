package acl

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzParse(f *testing.F) {
	f.Add("ann,bo staff")
	f.Fuzz(func(t *testing.T, text string) {
		if Parse(text).Allows("ann", func(string) []string { return nil }) {
			assert.True(t, strings.Contains(text, "ann") || strings.Contains(text, "*"))
		}
	})
}
