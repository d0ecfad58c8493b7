package clustercmd

import (
	"context"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNoCommandStartsAfterASignal(t *testing.T) {
	ctx, signalled := context.WithCancel(t.Context())
	signalled()

	_, err := run(ctx, exec.Command("no-such-command"))

	assert.ErrorIs(t, err, context.Canceled)
}
