package keys

import (
	"bytes"
	"cmp"
)

// number is a key field as KeyFieldBasedComparator's -n sees it: an optional minus, digits, and an optional fraction.
type number struct {
	first    byte // of the field as written, or the separator after an empty one
	negative bool
	text     []byte // after the sign and the leading zeros
}

func newNumber(key []byte, start, end int) number {
	n := number{first: key[start], negative: key[start] == '-'}
	if n.negative {
		start++
	}
	n.text = key[start:max(start, end)]
	for len(n.text) > 0 && n.text[0] == '0' {
		n.text = n.text[1:]
	}
	return n
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// prefix orders numbers by their whole part.
func (n number) prefix() uint64 {
	const zero, largest = 1 << 63, 1e18
	whole := uint64(largest)
	if digits := countDigits(n.text); digits <= 18 {
		whole = 0
		for _, digit := range n.text[:digits] {
			whole = 10*whole + uint64(digit-'0')
		}
	}
	if n.negative {
		return zero - whole
	}
	return zero + whole
}

func (n number) isZero() bool {
	return countDigits(n.text) == 0 && fractionSign(n.text) == 0
}

// fractionSign is 1 if text is a point and digits that are not all 0.
func fractionSign(text []byte) int {
	if len(text) == 0 || text[0] != '.' {
		return 0
	}
	return digitsSign(text[1:])
}

func digitsSign(text []byte) int { return min(countDigits(bytes.TrimLeft(text, "0")), 1) }

// compareNumbers keeps Hadoop's results for fields that are equal as numbers, or no numbers at all: they are told
// apart by the byte after their digits, and where there is none, by their first byte.
func compareNumbers(a, b number) int {
	if a.negative != b.negative {
		if a.isZero() && b.isZero() {
			return 0
		}
		return signed(1, a.negative)
	}
	shared := 0
	for shared < min(len(a.text), len(b.text)) && a.text[shared] == b.text[shared] && isDigit(a.text[shared]) {
		shared++
	}
	x, y := a.text[shared:], b.text[shared:]
	xDigits, yDigits := countDigits(x), countDigits(y)
	xNext, yNext := firstOr(x, a.first), firstOr(y, b.first)
	if xNext == '.' && yDigits == 0 || yNext == '.' && xDigits == 0 {
		return signed(compareFractions(x, y), a.negative)
	}
	return signed(cmp.Or(xDigits-yDigits, int(int8(xNext))-int(int8(yNext))), a.negative)
}

func firstOr(text []byte, fallback byte) byte {
	if len(text) > 0 {
		return text[0]
	}
	return fallback
}

// compareFractions compares what follows two equal whole parts.
func compareFractions(x, y []byte) int {
	if firstOr(x, 0) != '.' || firstOr(y, 0) != '.' {
		return fractionSign(x) - fractionSign(y)
	}
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		x, y = x[1:], y[1:]
	}
	if len(x) == 0 || len(y) == 0 {
		return digitsSign(x) - digitsSign(y)
	}
	digitOrLess := func(b byte) int {
		if isDigit(b) {
			return int(b)
		}
		return 0
	}
	return digitOrLess(x[0]) - digitOrLess(y[0])
}
