//go:build unix

package archive

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLinksInsideAreKept(t *testing.T) {
	files, err := unpacked(t, "a.tar", tarOf(t, "bin/python->../lib/python3", "lib/python3=x", "dangling->none"), "")
	require.NoError(t, err)
	assert.Equal(t, []string{"bin/python=x", "lib/python3=x"}, files)
}

func TestLinksCannotLeaveTogether(t *testing.T) {
	for _, entries := range [][]string{
		{"d/up->..", "out->d/up/.."},
		{"d/up->..", "out=>d/up"},
		{"d/up->..", "out->d/up/..", "out/evil=1"},
	} {
		_, err := unpacked(t, "a.tar", tarOf(t, entries...), "")
		assert.ErrorIs(t, err, errOutside, entries)
	}
}
