package xattr

import (
	"encoding/base64"
	"encoding/hex"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func FuzzEveryFormDecodesToTheValue(f *testing.F) {
	f.Add("")
	f.Add("0x\"\xff")
	f.Fuzz(func(t *testing.T, value string) {
		for _, text := range []string{`"` + value + `"`, "0X" + hex.EncodeToString([]byte(value)), "0s" + base64.StdEncoding.EncodeToString([]byte(value))} {
			got, err := Decode(text)
			require.NoError(t, err)
			assert.Equal(t, value, string(got))
		}
	})
}
