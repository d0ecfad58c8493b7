package command

import (
	"strings"
	"unicode"
)

// Printable puts a question mark for each control character, so that others' text can neither steer a terminal nor
// break a table's rows.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return '?'
		}
		return r
	}, text)
}
