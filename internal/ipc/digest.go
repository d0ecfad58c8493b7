package ipc

import (
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"strings"
)

const (
	methodToken     = "TOKEN"
	methodSimple    = "SIMPLE"
	mechanismDigest = "DIGEST-MD5"
	digestRealm     = "default"
)

// digest is one DIGEST-MD5 exchange (RFC 2831), by directive name. Only qop=auth is spoken: nothing is signed afterwards.
type digest map[string]string

// parseDigest reads a comma-separated list of name=value, where a value may be quoted.
func parseDigest(text string) digest {
	d := digest{}
	for {
		name, rest, found := strings.Cut(text, "=")
		if !found {
			return d
		}
		d[strings.ToLower(strings.Trim(name, ", \t\r\n"))], text = cutDirective(rest)
	}
}

func cutDirective(text string) (value, rest string) {
	quoted, ok := strings.CutPrefix(text, `"`)
	if !ok {
		value, rest, _ = strings.Cut(text, ",")
		return strings.TrimSpace(value), rest
	}
	var unquoted []byte
	for i := 0; i < len(quoted); i++ {
		if quoted[i] == '"' {
			return string(unquoted), quoted[i+1:]
		}
		if quoted[i] == '\\' && i+1 < len(quoted) {
			i++
		}
		unquoted = append(unquoted, quoted[i])
	}
	return string(unquoted), ""
}

func digestChallenge(nonce string) []byte {
	return fmt.Appendf(nil, `realm=%q,nonce=%q,qop="auth",charset=utf-8,algorithm=md5-sess`, digestRealm, nonce)
}

// answer is what the client sends.
func (d digest) answer(password []byte) []byte {
	return fmt.Appendf(nil, `charset=utf-8,username=%q,realm=%q,nonce=%q,nc=%s,cnonce=%q,digest-uri=%q,response=%s,qop=auth`,
		d["username"], d["realm"], d["nonce"], d["nc"], d["cnonce"], d["digest-uri"], d.clientProof(password))
}

func (d digest) clientProof(password []byte) string { return d.proof("AUTHENTICATE", password) }

func (d digest) serverProof(password []byte) string { return d.proof("", password) }

// proof uses the base64 text of a token's password as the password (SaslRpcServer.encodePassword).
func (d digest) proof(action string, password []byte) string {
	login := md5.Sum([]byte(d["username"] + ":" + d["realm"] + ":" + base64.StdEncoding.EncodeToString(password)))
	session := string(login[:]) + ":" + d["nonce"] + ":" + d["cnonce"]
	if id, ok := d["authzid"]; ok {
		session += ":" + id
	}
	return md5Hex(md5Hex(session), d["nonce"], d["nc"], d["cnonce"], "auth", md5Hex(action, d["digest-uri"]))
}

func md5Hex(parts ...string) string {
	return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":"))))
}
