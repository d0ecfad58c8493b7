package pipe

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSplitWords(t *testing.T) {
	assert.Equal(t, []string{"sh", "a b", "it's", "pre", "mid", "post", "$HOME", `x\`, "y", "open end"},
		splitWords(`sh  'a b' "it's" pre'mid'post '' $HOME x\ y "open end`))
}

func FuzzSplitWords(f *testing.F) {
	f.Add(`a 'b "c' d"`)
	f.Fuzz(func(t *testing.T, text string) {
		words, plain := splitWords(text), strings.NewReplacer(" ", "", "'", "", `"`, "")
		require.NotContains(t, words, "")
		require.Equal(t, plain.Replace(text), plain.Replace(strings.Join(words, "")))
	})
}

func readAll(f outputFraming, output []byte, inPieces bool) (records []string, err error) {
	source := iotest.DataErrReader(bytes.NewReader(output))
	if inPieces {
		source = iotest.OneByteReader(source)
	}
	err = f.read(source, nil, func(key, value []byte) error {
		records = append(records, fmt.Sprintf("%q=%q", key, value))
		return nil
	})
	return records, err
}

func TestOutputFramings(t *testing.T) {
	for _, test := range []struct {
		framing outputFraming
		output  string
		want    []string
		fault   string
	}{
		{outputFraming{text, []byte("::"), 2}, "a::b::c::d\ra::b\n", []string{`"a::b"="c::d"`, `"a::b"=""`}, ""},
		{outputFraming{keyOnly, []byte("\t"), 1}, "a\tb", []string{`"a\tb"=""`}, ""},
		{outputFraming{framing: rawBytes}, "\x00\x00\x00\x01k\x00\x00\x00\x01\n\n", []string{`"k"="\n"`}, ""},
		{outputFraming{framing: rawBytes}, "plain text\n", nil, "in the middle of a record"},
		{outputFraming{framing: rawBytes}, "\x00\x00\x00\x00\xff\xff\xff\xff", nil, "bad length -1"},
		{outputFraming{framing: typedBytes}, "\x01k\x02\x01\x01k", []string{`"\x01k"="\x02\x01"`}, "in the middle of a record"},
	} {
		got, err := readAll(test.framing, []byte(test.output), true)
		assert.Equal(t, test.want, got)
		if test.fault == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, test.fault)
		}
	}
}

func FuzzOutputFramings(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x01k\x00\x00\x00\x00\t\r\n"))
	f.Fuzz(func(t *testing.T, output []byte) {
		for _, kind := range []framing{text, rawBytes, typedBytes} {
			whole, wholeErr := readAll(outputFraming{kind, []byte("\t"), 2}, output, false)
			pieces, piecesErr := readAll(outputFraming{kind, []byte("\t"), 2}, output, true)
			require.Equal(t, whole, pieces)
			require.Equal(t, wholeErr, piecesErr)
		}
	})
}

type heard []string

func (h *heard) Alive()                   {}
func (h *heard) SetStatus(message string) { *h = append(*h, "status "+message) }
func (h *heard) Log(line []byte)          { *h = append(*h, "log "+string(line)) }
func (h *heard) Count(group, name []byte, amount int64) {
	*h = append(*h, fmt.Sprintf("count %s/%s %d", group, name, amount))
}

func TestStandardError(t *testing.T) {
	var got heard
	tail := readStderr(strings.NewReader("r:counter: G,N,-2,\r\nr:counter:G,N,1,1\nr:status: busy \nlast"), "r:", &got)
	assert.Equal(t, heard{"count G/N -2", "log r:counter:G,N,1,1\n", "status busy", "log last\n"}, got)
	assert.Equal(t, "r:counter:G,N,1,1\nlast", tail)

	tail = readStderr(strings.NewReader(strings.Repeat("noise\n", 5000)+"the cause\n"), "r:", &got)
	assert.Regexp(t, `^(noise\n){300,400}the cause$`, tail)
}
