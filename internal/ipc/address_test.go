package ipc

import (
	"net"
	"testing"

	"github.com/stretchr/testify/assert"
)

func FuzzParseAddress(f *testing.F) {
	f.Add("hdfs://[::1]:8020/a")
	f.Add("host")
	f.Add("]")
	f.Fuzz(func(t *testing.T, text string) {
		if address, err := ParseAddress(text, "1"); err == nil {
			_, _, err = net.SplitHostPort(address)
			assert.NoError(t, err)
		}
	})
}
