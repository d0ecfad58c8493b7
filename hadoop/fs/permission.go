package fs

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// Permission is a mode as chmod takes it in octal: nine bits for owner, group and others, and Sticky.
type Permission uint16

// Sticky on a folder lets only an entry's owner remove it.
const Sticky Permission = 0o1000

// String is the mode as ls prints it, such as rwxr-xr-x.
func (p Permission) String() string {
	text := []byte("rwxrwxrwx")
	for i := range text {
		if p&(0o400>>i) == 0 {
			text[i] = '-'
		}
	}
	if p&Sticky != 0 {
		text[8] = "Tt"[p&1]
	}
	return string(text)
}

// MarshalText gives the mode in octal.
func (p Permission) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%03o", uint16(p)), nil }

// UnmarshalText reads a mode in octal.
func (p *Permission) UnmarshalText(text []byte) error {
	mode, err := strconv.ParseUint(string(text), 8, 10)
	*p = Permission(mode)
	return err
}

// Change applies a mode as `hadoop fs -chmod` takes it, such as 750 or u+x,go-w. X sets x on a folder, and on a file
// that someone may already execute.
func (p Permission) Change(mode string, isDir bool) (Permission, error) {
	if digits := strings.TrimPrefix(strings.TrimSpace(mode), "+"); len(digits) == 3 || len(digits) == 4 {
		var octal Permission
		if octal.UnmarshalText([]byte(digits)) == nil {
			return octal, nil
		}
	}
	changed, ok := p.applySymbols(mode, isDir || p&0o111 != 0, 1)
	if !ok {
		return 0, exception.IllegalArgument.Errorf("mode '%s' does not match the expected pattern.", mode)
	}
	return changed, nil
}

// applySymbols lets the last clause about owner, group or others replace the earlier ones, as PermissionParser does.
func (p Permission) applySymbols(mode string, executable bool, fewestLetters int) (changed Permission, ok bool) {
	var search Permission
	if executable {
		search = 0o111
	}
	changed = p
	for clause := range strings.SplitSeq(strings.TrimRight(mode, ", "), ",") {
		clause = strings.TrimSpace(clause)
		operator := strings.LastIndexAny(clause, "+-=")
		if operator < 0 || len(clause)-operator <= fewestLetters {
			return 0, false
		}
		who, whoOK := letterBits(strings.TrimRight(clause[:operator], "+-="), "ugoa", 0o700, 0o070, Sticky|0o007, 0)
		what, whatOK := letterBits(clause[operator+1:], "rwxXt", 0o444, 0o222, 0o111, search, Sticky)
		if !whoOK || !whatOK {
			return 0, false
		}
		switch clause[operator] {
		case '+':
			what = p | what
		case '-':
			what = p &^ what
		}
		who = cmp.Or(who, Sticky|0o777)
		changed = changed&^who | what&who
	}
	return changed, true
}

func letterBits(text, letters string, bits ...Permission) (sum Permission, ok bool) {
	for _, letter := range text {
		i := strings.IndexRune(letters, letter)
		if i < 0 {
			return 0, false
		}
		sum |= bits[i]
	}
	return sum, true
}

// parseUmask reads an octal mask, or a symbolic one, which names the bits to keep.
func parseUmask(text string) (Permission, error) {
	var mask Permission
	if mask.UnmarshalText([]byte(text)) == nil {
		return mask & 0o777, nil
	}
	kept, ok := Permission(0).applySymbols(text, false, 0)
	if !ok {
		return 0, exception.IllegalArgument.Errorf(
			"Unable to parse configuration %s with value %s as octal or symbolic umask.", umaskKey, text)
	}
	return ^kept & 0o777, nil
}
