package tfile

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestAKeyPastTheLimitIsRefused(t *testing.T) {
	limittest.Cap(t)
	block := &input{Reader: bufio.NewReader(bytes.NewReader(appendNumber(nil, 1<<40)))}
	assert.ErrorContains(t, scanBlock(block, nil), "the limit is 65536")
}
