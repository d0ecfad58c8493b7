// Package epoch converts times to and from Hadoop's form: milliseconds since 1970, with 0 for none.
package epoch

import "time"

// Millis is 0 for the zero time.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// Time also takes a negative number for none, as Hadoop's reports use -1.
func Time(millis int64) time.Time {
	if millis <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}
