package conf

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// ValueError is a value that cannot be used.
type ValueError struct {
	Key, Value string
	Origin     Origin
	Err        error
	secret     bool
}

// Error names the key, the value (unless it is a secret) and where it was set.
func (e *ValueError) Error() string {
	value := strconv.Quote(MaskText(e.Value))
	if e.secret {
		value = Redacted
	}
	return fmt.Sprintf("%s = %s (%s): %v", e.Key, value, e.Origin, e.Err)
}

// Unwrap returns what is wrong with the value.
func (e *ValueError) Unwrap() error { return e.Err }

// Reader reads typed values. A key that has no value, or a bad one, gives the fallback; Err reports the first bad one.
type Reader struct {
	conf *Conf
	err  error
}

// Reader returns a new Reader of c.
func (c *Conf) Reader() *Reader { return &Reader{conf: c} }

// Err returns the first bad value as a *ValueError, or nil.
func (r *Reader) Err() error { return r.err }

// Reject records that a key's value is bad for a reason that only the caller knows.
func (r *Reader) Reject(key string, reason error) {
	if r.err == nil {
		c := r.conf
		r.err = &ValueError{Key: key, Value: c.Get(key), Origin: c.Origin(key), Err: reason, secret: c.IsSecret(key)}
	}
}

func (r *Reader) lookup(key string) (string, bool) {
	value, ok, err := r.conf.Lookup(key)
	if r.err == nil {
		r.err = err
	}
	return value, ok && err == nil
}

func read[T any](r *Reader, key string, fallback T, want string, parse func(string) (T, error)) T {
	text, ok := r.lookup(key)
	if !ok {
		return fallback
	}
	value, err := parse(trim(text))
	if err != nil {
		r.Reject(key, errors.New("not "+want))
		return fallback
	}
	return value
}

// String returns the value with its spaces.
func (r *Reader) String(key, fallback string) string {
	if value, ok := r.lookup(key); ok {
		return value
	}
	return fallback
}

// Trimmed returns the value without the white space around it.
func (r *Reader) Trimmed(key, fallback string) string { return trim(r.String(key, fallback)) }

// Strings splits the value at commas and line ends, trims the items and drops empty ones.
func (r *Reader) Strings(key string, fallback ...string) []string {
	if value, ok := r.lookup(key); ok {
		return splitList(value)
	}
	return fallback
}

func splitList(value string) (items []string) {
	for item := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = trim(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Bool reads true or false in any letter case. As in Hadoop, any other word gives the fallback and is no error.
func (r *Reader) Bool(key string, fallback bool) bool {
	switch strings.ToLower(r.Trimmed(key, "")) {
	case "true":
		return true
	case "false":
		return false
	}
	return fallback
}

// Int reads a Java int: 32 bits, decimal or 0x hexadecimal.
func (r *Reader) Int(key string, fallback int) int {
	return int(read(r, key, int64(fallback), "a whole number of 32 bits", func(s string) (int64, error) { return parseInt(s, 32) }))
}

// Int64 reads a Java long.
func (r *Reader) Int64(key string, fallback int64) int64 {
	return read(r, key, fallback, "a whole number", func(s string) (int64, error) { return parseInt(s, 64) })
}

func parseInt(text string, bits int) (int64, error) {
	if lower := strings.ToLower(text); strings.HasPrefix(lower, "0x") || strings.HasPrefix(lower, "-0x") {
		return strconv.ParseInt(strings.Replace(lower, "0x", "", 1), 16, bits)
	}
	return strconv.ParseInt(text, 10, bits)
}

// Float reads a decimal number, which may end in Java's f or d.
func (r *Reader) Float(key string, fallback float64) float64 {
	return read(r, key, fallback, "a number", func(s string) (float64, error) {
		return strconv.ParseFloat(strings.TrimRight(s, "fFdD"), 64)
	})
}

// Bytes reads a size, which may end in k, m, g, t, p or e for a power of 1024.
func (r *Reader) Bytes(key string, fallback int64) int64 {
	return read(r, key, fallback, "a size such as 4096 or 128m", func(s string) (int64, error) {
		s = strings.ToLower(s)
		for i, suffix := range "kmgtpe" {
			if number, ok := strings.CutSuffix(s, string(suffix)); ok {
				return scale(number, 1<<(10*(i+1)))
			}
		}
		return scale(s, 1)
	})
}

// Duration reads a time that ends in ns, us, ms, s, m, h or d. A bare number counts milliseconds.
func (r *Reader) Duration(key string, fallback time.Duration) time.Duration {
	return r.DurationIn(key, time.Millisecond, fallback)
}

// DurationIn is Duration for a key whose bare numbers count the given unit. Times beyond Go's range are clamped.
func (r *Reader) DurationIn(key string, unit, fallback time.Duration) time.Duration {
	return read(r, key, fallback, "a time such as 500ms, 30s or 2h", func(s string) (time.Duration, error) {
		s = strings.ToLower(s)
		number := strings.TrimRight(s, "numshd")
		switch suffix := s[len(number):]; suffix {
		case "":
		case "d":
			unit = 24 * time.Hour
		default:
			var err error
			if unit, err = time.ParseDuration("1" + suffix); err != nil {
				return 0, err
			}
		}
		count, err := strconv.ParseInt(number, 10, 64)
		limit := math.MaxInt64 / int64(unit)
		return time.Duration(max(-limit, min(count, limit))) * unit, err
	})
}

func scale(number string, unit int64) (int64, error) {
	count, err := strconv.ParseInt(number, 10, 64)
	if count > math.MaxInt64/unit || count < math.MinInt64/unit {
		return 0, strconv.ErrRange
	}
	return count * unit, err
}
