// Package kerberostest makes credentials for tests that have no KDC.
package kerberostest

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/messages"
)

// Cache is a ticket cache of version 4, with a blank ticket for alice@A.TEST that ends at that time.
func Cache(end time.Time) string {
	number := func(n int64) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }
	sized := func(text string) string { return number(int64(len(text))) + text }
	principal := func(parts ...string) string {
		encoded := number(1) + number(int64(len(parts))) + sized("A.TEST")
		for _, text := range parts {
			encoded += sized(text)
		}
		return encoded
	}
	const keyAndEarlierTimes, renewalFlagsAndEmptyLists = 6 + 8, 4 + 5 + 8
	ticket, _ := new(messages.Ticket).Marshal() // a blank one has nothing to refuse
	return "\x05\x04\x00\x00" + principal("alice") + principal("alice") + principal("krbtgt", "A.TEST") +
		strings.Repeat("\x00", keyAndEarlierTimes) + number(end.Unix()) + strings.Repeat("\x00", renewalFlagsAndEmptyLists) +
		sized(string(ticket)) + sized("")
}
