// Package token holds Hadoop's security tokens, the credentials that carry them, and the secrets that issue them.
package token

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha1"

	"github.com/bobbin/bobbin/internal/proto/rpcpb"
	"github.com/bobbin/bobbin/internal/writable"
)

// Token proves to a server that it issued Identifier to the bearer.
type Token struct {
	Identifier, Password []byte
	Kind, Service        string
}

// String leaves the password out.
func (t Token) String() string { return "Kind: " + t.Kind + ", Service: " + t.Service }

// Append appends the token in its Writable form.
func (t Token) Append(dst []byte) []byte {
	dst = writable.AppendBytes(writable.AppendBytes(dst, t.Identifier), t.Password)
	return writable.AppendString(writable.AppendString(dst, t.Kind), t.Service)
}

// Parse reads one token in its Writable form, as in a launch context's service data.
func Parse(data []byte) (Token, error) {
	d := writable.NewDecoder(data)
	t := decode(d)
	return t, d.Err()
}

func decode(d *writable.Decoder) Token {
	return Token{Identifier: d.Bytes(), Password: d.Bytes(), Kind: d.Text(), Service: d.Text()}
}

// Proto is the token as RPC messages carry it, with every field present.
func (t Token) Proto() *rpcpb.Token {
	return &rpcpb.Token{
		Identifier: append([]byte{}, t.Identifier...),
		Password:   append([]byte{}, t.Password...),
		Kind:       &t.Kind,
		Service:    &t.Service,
	}
}

// FromProto is the inverse of Proto.
func FromProto(p *rpcpb.Token) Token {
	return Token{Identifier: p.GetIdentifier(), Password: p.GetPassword(), Kind: p.GetKind(), Service: p.GetService()}
}

// Secret is a server's key. A token's password is the HMAC-SHA1 of its identifier under that key (SecretManager).
type Secret []byte

// NewSecret makes a random key.
func NewSecret() Secret {
	key := make(Secret, sha1.Size)
	_, _ = rand.Read(key) // never fails
	return key
}

// Password derives the password of an identifier.
func (s Secret) Password(identifier []byte) []byte {
	mac := hmac.New(sha1.New, s)
	mac.Write(identifier)
	return mac.Sum(nil)
}

// Issue makes a token with an empty service.
func (s Secret) Issue(kind string, identifier []byte) Token {
	return Token{Identifier: identifier, Password: s.Password(identifier), Kind: kind}
}

// Issued reports whether t's password was derived from this key.
func (s Secret) Issued(t Token) bool { return hmac.Equal(t.Password, s.Password(t.Identifier)) }
