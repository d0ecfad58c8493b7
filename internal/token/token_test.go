package token

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/proto/rpcpb"
)

const stored = "HDTS\x00\x01\x01a\x02id\x02pw\x01K\x01S\x01\x01s\x03key"

func TestCredentialsHaveHadoopsLayout(t *testing.T) {
	var c Credentials
	c.AddToken("a", Token{[]byte("id"), []byte("pw"), "K", "S"})
	c.AddSecret("s", []byte("key"))
	assert.Equal(t, stored, string(c.Marshal()))

	message, err := proto.Marshal(&rpcpb.Credentials{
		Tokens:  []*rpcpb.Credentials_Entry{{Alias: new("a"), Token: c.Tokens["a"].Proto()}},
		Secrets: []*rpcpb.Credentials_Entry{{Alias: new("s"), Secret: []byte("key")}},
	})
	require.NoError(t, err)
	for _, data := range [][]byte{[]byte(stored), protowire.AppendBytes([]byte("HDTS\x01"), message)} {
		parsed, err := ParseCredentials(data)
		require.NoError(t, err)
		assert.Equal(t, c, parsed)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for end := range len(stored) {
		_, err := ParseCredentials([]byte(stored[:end]))
		assert.Error(t, err, end)
	}
}

func TestOnlyTheIssuerKnowsAToken(t *testing.T) {
	secret := NewSecret()
	issued := secret.Issue("K", []byte("id"))
	assert.True(t, secret.Issued(issued))
	assert.False(t, NewSecret().Issued(issued))
	assert.Equal(t, "Kind: K, Service: ", fmt.Sprint(issued))
}

func FuzzParseCredentials(f *testing.F) {
	f.Add([]byte(stored))
	f.Add([]byte("HDTS\x01\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if c, err := ParseCredentials(data); err == nil {
			again, err := ParseCredentials(c.Marshal())
			require.NoError(t, err)
			assert.Equal(t, c.Marshal(), again.Marshal())
		}
	})
}
