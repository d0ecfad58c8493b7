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

// PrintableLines is Printable for a text whose line ends and tabs are to stay.
func PrintableLines(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return '?'
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}
