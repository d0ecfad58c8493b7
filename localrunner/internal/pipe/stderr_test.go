package pipe

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

type deaf struct{}

func (deaf) Alive()                     {}
func (deaf) Count(_, _ []byte, _ int64) {}
func (deaf) SetStatus(string)           {}
func (deaf) Log([]byte)                 {}

func FuzzStderr(f *testing.F) {
	f.Add("reporter:counter:a,b,1,\r\nreporter:status: \xff\nreporter:counter:a\nlast")
	f.Fuzz(func(t *testing.T, text string) {
		assert.True(t, utf8.ValidString(readStderr(strings.NewReader(text), "reporter:", deaf{})))
	})
}
