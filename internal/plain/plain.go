// Package plain keeps users' text from acting on a terminal.
package plain

import (
	"strings"
	"unicode"
)

// Text replaces control characters, but for tabs and line ends.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Line is Text for a place where a further line or column would be taken for another field.
func Line(text string) string {
	return strings.NewReplacer("\n", " ", "\t", " ").Replace(Text(text))
}
