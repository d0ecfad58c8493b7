// Package xattr has the text form of an extended attribute's value, which the shell and WebHDFS share.
package xattr

import (
	"encoding/base64"
	"encoding/hex"
	"strings"
)

// Decode reads a value as setfattr does: quoted or bare text, 0x and hexadecimal, or 0s and base64.
func Decode(text string) ([]byte, error) {
	switch prefix := strings.ToLower(text[:min(2, len(text))]); {
	case len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"':
		return []byte(text[1 : len(text)-1]), nil
	case prefix == "0x":
		return hex.DecodeString(text[2:])
	case prefix == "0s":
		return base64.RawStdEncoding.DecodeString(strings.TrimRight(text[2:], "="))
	}
	return []byte(text), nil
}
