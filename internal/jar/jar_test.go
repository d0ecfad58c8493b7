package jar

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMainSectionIsUnfoldedAndEndsAtABlankLine(t *testing.T) {
	assert.Equal(t, map[string]string{"main-class": "a.LongName"}, mainSection("Main-Class: a.Long\r\n Name\r\n\r\nName: x\r\n"))
}

func FuzzMainSection(f *testing.F) {
	f.Add("A: b\n c\n")
	f.Fuzz(func(t *testing.T, text string) {
		for name, value := range mainSection(text) {
			assert.False(t, strings.Contains(name+value, "\n"))
		}
	})
}
