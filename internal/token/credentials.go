package token

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/bobbin/bobbin/internal/proto/rpcpb"
	"github.com/bobbin/bobbin/internal/writable"
)

const (
	magic          = "HDTS"
	formatWritable = 0
	formatProtobuf = 1
)

// Credentials are the tokens and secret keys of a launch context or a token file, each under an alias.
// The zero value is empty and ready to use.
type Credentials struct {
	Tokens  map[string]Token
	Secrets map[string][]byte
}

// AddToken sets the token under alias.
func (c *Credentials) AddToken(alias string, t Token) {
	if c.Tokens == nil {
		c.Tokens = map[string]Token{}
	}
	c.Tokens[alias] = t
}

// AddSecret sets the secret key under alias.
func (c *Credentials) AddSecret(alias string, key []byte) {
	if c.Secrets == nil {
		c.Secrets = map[string][]byte{}
	}
	c.Secrets[alias] = key
}

// OfKind finds the token of that kind whose alias sorts first.
func (c Credentials) OfKind(kind string) (Token, bool) {
	for _, alias := range slices.Sorted(maps.Keys(c.Tokens)) {
		if t := c.Tokens[alias]; t.Kind == kind {
			return t, true
		}
	}
	return Token{}, false
}

// Marshal writes the format that every Hadoop version reads (Credentials.writeTokenStorageToStream).
func (c Credentials) Marshal() []byte {
	out := append([]byte(magic), formatWritable)
	out = writable.AppendVLong(out, int64(len(c.Tokens)))
	for _, alias := range slices.Sorted(maps.Keys(c.Tokens)) {
		out = c.Tokens[alias].Append(writable.AppendString(out, alias))
	}
	out = writable.AppendVLong(out, int64(len(c.Secrets)))
	for _, alias := range slices.Sorted(maps.Keys(c.Secrets)) {
		out = writable.AppendBytes(writable.AppendString(out, alias), c.Secrets[alias])
	}
	return out
}

// ParseCredentials reads either of Hadoop's two formats. The result shares memory with data.
func ParseCredentials(data []byte) (Credentials, error) {
	rest, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(rest) == 0 {
		return Credentials{}, errors.New("Bad header found in token storage.")
	}
	var c Credentials
	var err error
	switch rest[0] {
	case formatWritable:
		err = c.readWritable(rest[1:])
	case formatProtobuf:
		err = c.readProtobuf(rest[1:])
	default:
		err = fmt.Errorf("unknown format %d", rest[0])
	}
	if err != nil {
		return Credentials{}, fmt.Errorf("reading token storage: %w", err)
	}
	return c, nil
}

func (c *Credentials) readWritable(data []byte) error {
	d := writable.NewDecoder(data)
	for range d.Count() {
		c.AddToken(d.Text(), decode(d))
	}
	for range d.Count() {
		c.AddSecret(d.Text(), d.Bytes())
	}
	return d.Err()
}

func (c *Credentials) readProtobuf(data []byte) error {
	var stored rpcpb.Credentials
	options := protodelim.UnmarshalOptions{MaxSize: int64(len(data))}
	if err := options.UnmarshalFrom(bytes.NewReader(data), &stored); err != nil {
		return err
	}
	for _, entry := range stored.Tokens {
		c.AddToken(entry.GetAlias(), FromProto(entry.Token))
	}
	for _, entry := range stored.Secrets {
		c.AddSecret(entry.GetAlias(), entry.Secret)
	}
	return nil
}
