// Package javatext gives the results of Java's string and number conversions, where they show in a job's output.
package javatext

import (
	"bytes"
	"cmp"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/bobbin/bobbin/internal/exception"
)

// numberFormat is the exception for text that is not a number.
const numberFormat exception.Class = "java.lang.NumberFormatException"

// Decoded returns text as it is after a trip through a Java String: each malformed sequence has become U+FFFD.
func Decoded(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	var valid []byte
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			size = malformedSize(text)
		}
		valid, text = utf8.AppendRune(valid, r), text[size:]
	}
	return valid
}

// malformedSize is how many bytes one U+FFFD replaces: all that could begin a character, or a whole surrogate.
func malformedSize(text []byte) int {
	start := make([]byte, 0, utf8.UTFMax)
	start = append(start, text[:min(len(text), 3)]...)
	if start[0] == 0xED {
		start[0] = 0xEC
		if r, size := utf8.DecodeRune(start); r != utf8.RuneError {
			return size
		}
	}
	size := 1
	for size < len(start) && !utf8.FullRune(start[:size+1]) {
		size++
	}
	return size
}

// Hash is String.hashCode of valid UTF-8.
func Hash(text []byte) int32 {
	var hash int32
	for _, r := range string(text) {
		if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
			hash, r = 31*hash+high, low
		}
		hash = 31*hash + r
	}
	return hash
}

// Compare orders valid UTF-8 as String.compareTo does, by UTF-16 units.
func Compare(a, b []byte) int {
	// Only here do the orders differ: U+E000 to U+FFFF sort after the characters that take two units.
	rank := func(c byte) int {
		if c == 0xEE || c == 0xEF {
			return int(c) + 0x100
		}
		return int(c)
	}
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(rank(a[i]), rank(b[i]))
		}
	}
	return cmp.Compare(len(a), len(b))
}

// Trim is String.trim.
func Trim(text []byte) []byte {
	return bytes.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

// ParseLong is Long.parseLong for ASCII digits.
func ParseLong(text []byte) (int64, error) {
	if len(text) == 1 && text[0]-'0' <= 9 {
		return int64(text[0] - '0'), nil
	}
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil {
		return 0, notANumber(text)
	}
	return n, nil
}

// ParseDouble is Double.parseDouble.
func ParseDouble(text []byte) (float64, error) {
	number := Trim(text)
	switch string(number) {
	case "NaN", "+NaN", "-NaN":
		return math.NaN(), nil
	case "Infinity", "+Infinity":
		return math.Inf(1), nil
	case "-Infinity":
		return math.Inf(-1), nil
	}
	if last := len(number) - 1; last > 0 && strings.IndexByte("dDfF", number[last]) >= 0 {
		number = number[:last]
	}
	value, err := strconv.ParseFloat(string(number), 64)
	tooLarge := err != nil && math.IsInf(value, 0)
	if err != nil && !tooLarge || bytes.ContainsAny(number, "_nN") { // Go also reads 1_0, inf and nan
		return 0, notANumber(text)
	}
	return value, nil
}

func notANumber(text []byte) error {
	return numberFormat.Errorf("For input string: \"%.200s\"", string(text))
}

// AppendFloat appends Double.toString, or Float.toString if bits is 32.
func AppendFloat(dst []byte, value float64, bits int) []byte {
	size := math.Abs(value)
	switch {
	case math.IsNaN(value):
		return append(dst, "NaN"...)
	case math.IsInf(value, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(value, -1):
		return append(dst, "-Infinity"...)
	case size == 0 || size >= 1e-3 && size < 1e7:
		return appendWithPoint(dst, strconv.FormatFloat(value, 'f', -1, bits))
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, bits), "e")
	power, _ := strconv.ParseInt(exponent, 10, 64) // FormatFloat wrote it
	return strconv.AppendInt(append(appendWithPoint(dst, digits), 'E'), power, 10)
}

func appendWithPoint(dst []byte, number string) []byte {
	dst = append(dst, number...)
	if !strings.Contains(number, ".") {
		dst = append(dst, ".0"...)
	}
	return dst
}
