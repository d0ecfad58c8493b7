package lines

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzReader(f *testing.F) {
	for _, text := range []string{"", "lf\ncrlf\r\ncr\rtwo\r\r\nback\n\rlast", "ends in\r", "one<>two\n<>a<b<<><>last<", strings.Repeat("x", 99)} {
		f.Add([]byte(text), false, uint8(1))
		f.Add([]byte(text), true, uint8(7))
	}
	f.Fuzz(func(t *testing.T, text []byte, custom bool, bufferSize uint8) {
		ending, delimiter := "\r\n|\r|\n", ""
		if custom {
			ending, delimiter = "<>", "<>"
		}
		for _, source := range []io.Reader{bytes.NewReader(text), iotest.OneByteReader(bytes.NewReader(text))} {
			reader := NewReader(source, make([]byte, bufferSize))
			reader.Delimiter = []byte(delimiter)
			for rest, pattern := text, regexp.MustCompile(ending+`|\z`); ; {
				at := pattern.FindIndex(rest)
				line, size := reader.Next()
				require.Equal(t, string(rest[:at[0]]), string(line))
				require.EqualValues(t, at[1], size)
				if rest = rest[size:]; size == 0 {
					break
				}
			}
		}
	})
}

func TestALineThatIsNotWorthKeepingTakesNoMemory(t *testing.T) {
	reader := NewReader(strings.NewReader(strings.Repeat("x", 10000)+"\r\nnext"), make([]byte, 16))
	reader.Keep = 8
	_, size := reader.Next()
	line, _ := reader.Next()
	assert.EqualValues(t, 10002, size)
	assert.Equal(t, "next", string(line))
	assert.Len(t, reader.window.buffer, 16)
}

func TestAFaultIsNotTheEnd(t *testing.T) {
	truncated := fmt.Errorf("truncated: %w", io.EOF)
	reader := NewReader(io.MultiReader(strings.NewReader("half a li"), iotest.ErrReader(truncated)), nil)
	_, size := reader.Next()
	assert.Zero(t, size)
	assert.Equal(t, truncated, reader.Err())
}
