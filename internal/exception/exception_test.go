package exception

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWrappedExceptionKeepsItsClassAndMatchesStandardErrors(t *testing.T) {
	err := fmt.Errorf("stat: %w", FileNotFound.Errorf("File does not exist: %s", "/a"))

	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.NotErrorIs(t, err, fs.ErrExist)
	assert.True(t, FileNotFound.Matches(err))
	assert.False(t, IO.Matches(err))
	assert.Equal(t, "java.io.FileNotFoundException: File does not exist: /a", From(err).Java())
}

func TestPlainErrorBecomesIOException(t *testing.T) {
	assert.Equal(t, &Error{Class: IO, Message: "broken"}, From(errors.New("broken")))
}

func TestShortDropsPackageAndOuterClass(t *testing.T) {
	assert.Equal(t, "IOException", IO.Short())
	assert.Equal(t, "InvalidToken", InvalidToken.Short())
}
