package fs

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNameMatcher(t *testing.T) {
	for _, c := range []struct{ pattern, yes, no string }{
		{"a*.gz", "a\n.gz", "a-gz"}, {"?", "é", "ab"}, {"[^a-c]", "d", "b"}, {"[!a]", "!", "a"}, {"[a^]", "^", "b"},
		{`[a\-c]`, "-", "b"}, {"{a,b{1,2}}x", "b2x", "bx"}, {`\*(a|b)+`, "*(a|b)+", "xa"}, {"a,b}*", "a,b}", "a"},
	} {
		matches, err := NameMatcher(c.pattern)
		require.NoError(t, err, c.pattern)
		assert.True(t, matches(c.yes), c.pattern)
		assert.False(t, matches(c.no), c.pattern)
	}
	for _, pattern := range []string{"[a", "[[a]]", "{a", `a\`, "[z-a]"} {
		_, err := NameMatcher(pattern)
		assert.ErrorContains(t, err, "Illegal file pattern", pattern)
	}
}

func TestExpandBraces(t *testing.T) {
	got, err := expandBraces(`/{a,b}/{c/d,{e,f/g},\,}x`)
	require.NoError(t, err)
	assert.Equal(t, []string{"/{a,b}/c/dx", "/{a,b}/ex", "/{a,b}/f/gx", `/{a,b}/\,x`}, got)
	_, err = expandBraces(strings.Repeat("{a/,b}", 40))
	assert.ErrorContains(t, err, "alternatives")
}

func FuzzGlobPattern(f *testing.F) {
	f.Add("{a/b,[!c]}*")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = expandBraces(text[:min(len(text), 60)])
		_, _ = NameMatcher(text)
		if utf8.ValidString(text) {
			matches, err := NameMatcher(regexp.MustCompile(`(?s).`).ReplaceAllString(text, `\$0`) + "*")
			require.NoError(t, err)
			assert.True(t, matches(text), "an escaped name matches itself")
		}
	})
}
