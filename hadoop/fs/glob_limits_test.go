package fs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestLongAlternativesAreRefused(t *testing.T) {
	limittest.Cap(t)
	_, err := expandBraces(strings.Repeat("{a/,b}", 16) + strings.Repeat("x", 1<<17))
	assert.ErrorContains(t, err, "more than 32 MB")
	_, err = NameMatcher(strings.Repeat("{a,b", 2000) + strings.Repeat("}", 2000))
	assert.ErrorContains(t, err, "nests too deeply")
}
