package flink

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// reader reads typed values, and keeps the first complaint.
type reader struct {
	*Config
	err error
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
}

func read[T any](r *reader, key string, fallback T, want string, parse func(string) (T, error)) T {
	if !r.has(key) {
		return fallback
	}
	value, err := parse(strings.TrimSpace(r.Get(key)))
	if err != nil {
		r.fail("%s is %q, but must be %s", key, r.Get(key), want)
		return fallback
	}
	return value
}

func (r *reader) int(key string, fallback int32) int32 {
	return int32(read(r, key, int64(fallback), "a whole number", func(s string) (int64, error) { return strconv.ParseInt(s, 10, 32) }))
}

func (r *reader) int64(key string, fallback int64) int64 {
	return read(r, key, fallback, "a whole number", func(s string) (int64, error) { return strconv.ParseInt(s, 10, 64) })
}

func (r *reader) bool(key string) bool { return r.word(key, "FALSE", "TRUE") == "TRUE" }

// word reads one of the choices, in any letter case. The first is the default.
func (r *reader) word(key string, choices ...string) string {
	return read(r, key, choices[0], "one of "+strings.Join(choices, ", "), func(s string) (string, error) {
		for _, choice := range choices {
			if strings.EqualFold(s, choice) {
				return choice, nil
			}
		}
		return "", strconv.ErrSyntax
	})
}

// fraction has the precision of Java's float, which shows in the sizes that Flink derives.
func (r *reader) fraction(key string, fallback float32) float64 {
	return read(r, key, float64(fallback), "at least 0 and less than 1", func(s string) (float64, error) {
		f, err := strconv.ParseFloat(s, 32)
		if err == nil && (math.IsNaN(f) || f < 0 || f >= 1) {
			err = strconv.ErrRange
		}
		return f, err
	})
}

func (r *reader) size(key string, fallback size) size {
	return read(r, key, fallback, "a whole number with a unit, such as 1536m", parseSize)
}

func (r *reader) list(key string) []string {
	items, err := r.List(key)
	if err != nil {
		r.fail("%w", err)
	}
	return items
}

// size is an amount of memory in bytes.
type size int64

const (
	mebibyte size = 1 << 20

	// unlimited stands for any larger size, and leaves room to add several.
	unlimited size = 1 << 58
)

func (s size) String() string {
	if s%mebibyte == 0 {
		return fmt.Sprintf("%dm", s/mebibyte)
	}
	return fmt.Sprintf("%.1fm", float64(s)/float64(mebibyte))
}

func parseSize(text string) (size, error) {
	unit := strings.TrimLeft(text, "0123456789")
	number, err := strconv.ParseInt(text[:len(text)-len(unit)], 10, 64)
	if err != nil {
		return 0, err
	}
	unit = strings.ToLower(strings.TrimSpace(unit))
	if unit == "" || unit == "b" || unit == "bytes" {
		return min(size(number), unlimited), nil
	}
	for power, prefix := range []string{"kibi", "mebi", "gibi", "tebi"} {
		if shift := 10 * (power + 1); unit == prefix[:1] || unit == prefix[:1]+"b" || unit == prefix+"bytes" {
			return min(size(number), unlimited>>shift) << shift, nil
		}
	}
	return 0, errors.New("unknown unit")
}
