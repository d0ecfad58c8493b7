package javatext

import (
	"math"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDecoded(t *testing.T) {
	for text, want := range map[string]string{
		"é🧵": "é🧵", "\xff\xfe": "??", "\xe6\x97a": "?a", "\xf0\x9f\xa7": "?", "\xed\xa0\x80": "?", "\xed\xa0a": "?a", "\xe0\x80\x80": "???", "\xc0\xaf": "??",
	} {
		assert.Equal(t, strings.ReplaceAll(want, "?", "\uFFFD"), string(Decoded([]byte(text))), "%q", text)
	}
}

func TestStringsAreUTF16(t *testing.T) {
	assert.EqualValues(t, 99162322, Hash([]byte("hello")))
	assert.EqualValues(t, 31*0xD83E+0xDDF5, Hash([]byte("🧵")))
	assert.Negative(t, Compare([]byte("🧵"), []byte("\uff5e")))
	assert.Negative(t, Compare([]byte("a"), []byte("ab")))
}

func TestAppendFloat(t *testing.T) {
	for want, value := range map[string]float64{
		"4.0": 4, "0.001": 1e-3, "9.765625E-4": 1.0 / 1024, "9999999.0": 9999999, "1.0E7": 1e7, "-1.25E10": -1.25e10,
		"-0.0": math.Copysign(0, -1), "NaN": math.NaN(), "-Infinity": math.Inf(-1),
	} {
		assert.Equal(t, want, string(AppendFloat(nil, value, 64)))
	}
}

func TestNumbersAreReadAsJavaReadsThem(t *testing.T) {
	for text, want := range map[string]float64{" 1.5d\t": 1.5, ".5": 0.5, "0x1p3": 8, "1e999": math.Inf(1), "-Infinity": math.Inf(-1)} {
		got, err := ParseDouble([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "inf", "nan", "0x1_0p1", "1,5", "d"} {
		_, err := ParseDouble([]byte(text))
		assert.True(t, numberFormat.Matches(err), "%q", text)
	}
	for _, text := range []string{"", " 1", "1.0", "9223372036854775808", "x"} {
		_, err := ParseLong([]byte(text))
		assert.EqualError(t, err, `For input string: "`+text+`"`)
	}
}

func FuzzText(f *testing.F) {
	f.Add([]byte("1.5e3\xed\xa0"))
	f.Add([]byte("-12.5E20"))
	f.Fuzz(func(t *testing.T, text []byte) {
		require.True(t, utf8.Valid(Decoded(text)))
		if value, err := ParseDouble(text); err == nil && !math.IsNaN(value) {
			again, err := ParseDouble(AppendFloat(nil, value, 64))
			require.NoError(t, err)
			require.Equal(t, value, again)
		}
	})
}
