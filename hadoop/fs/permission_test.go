package fs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChangePermission(t *testing.T) {
	for mode, want := range map[string]string{
		"1750": "rwxr-x--T", "u+x,go-r": "rwx------", "a+X": "rw-r--r--", "+t": "rw-r--r-T", "o=x": "rw-r----x",
		"u+x,u-w": "r--r--r--", // the last clause about the owner wins
	} {
		got, err := Permission(0o644).Change(mode, false)
		require.NoError(t, err, mode)
		assert.Equal(t, want, got.String(), mode)
	}
	for _, mode := range []string{"", "64", "2755", "999", "go=", "u+s", "k+r", "u+r,,g+r"} {
		_, err := Permission(0).Change(mode, true)
		assert.ErrorContains(t, err, "does not match the expected pattern", mode)
	}
}

func TestParseUmask(t *testing.T) {
	for text, want := range map[string]Permission{"022": 0o022, "0077": 0o077, "u=rwx,g=rx,o=": 0o027} {
		got, err := parseUmask(text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
	_, err := parseUmask("888")
	assert.ErrorContains(t, err, umaskKey)
}

func FuzzModesAndACLs(f *testing.F) {
	f.Add("u+x,go=r")
	f.Add("default:user:bob:r-x,mask::---")
	f.Fuzz(func(t *testing.T, text string) {
		changed, _ := Permission(0o644).Change(text, true)
		assert.Zero(t, changed&^(Sticky|0o777))
		entries, _ := ParseACL(text, true)
		for _, entry := range entries {
			again, err := ParseACL(entry.String(), true)
			require.NoError(t, err)
			assert.Equal(t, []ACLEntry{entry}, again)
		}
	})
}
