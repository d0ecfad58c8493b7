package webhdfs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The operations are checked against real Hadoop's answers in integration/hdfs.

func FuzzParseACL(f *testing.F) {
	f.Add("user:ann:r-x,default:mask::rwx")
	f.Add("other::7")
	f.Fuzz(func(t *testing.T, spec string) {
		entries, _ := parseACL(spec, true)
		for _, entry := range entries {
			again, err := parseACL(entry.String(), true)
			require.NoError(t, err)
			assert.Equal(t, entry, again[0])
		}
	})
}

func FuzzXAttrValue(f *testing.F) {
	f.Add([]byte(`"0x`))
	f.Add([]byte{0, 255})
	f.Fuzz(func(t *testing.T, value []byte) {
		for _, encoding := range []string{"text", "hex", "base64"} {
			decoded, err := decodeXAttr(encodeXAttr(value, encoding))
			require.NoError(t, err)
			assert.Equal(t, string(value), string(decoded))
		}
	})
}
