package codec

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestClaimedSizesPastTheLimitsAreRefused(t *testing.T) {
	limittest.Cap(t)
	for name, c := range map[string]struct{ packed, want string }{
		"a.zst":    {"\x28\xb5\x2f\xfd\x00\x90\x08\x00\x00x", "window size exceeded"},
		"a.snappy": {"\x7f\xff\xff\xff\x7f\xff\xff\xff", "past the limit of 256 MB"},
		"a.lz4":    {"\x7f\xff\xff\xff\x10\x00\x00\x00", "Unexpected end of input stream"},
	} {
		codec, _ := ByExtension(name)
		_, err := io.Copy(io.Discard, codec.NewReader(strings.NewReader(c.packed)))
		assert.ErrorContains(t, err, c.want, name)
	}
}
