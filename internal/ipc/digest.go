package ipc

import (
	"cmp"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"strings"
)

const (
	methodToken     = "TOKEN"
	methodKerberos  = "KERBEROS"
	methodSimple    = "SIMPLE"
	mechanismDigest = "DIGEST-MD5"
	digestRealm     = "default"
)

// digest is one DIGEST-MD5 exchange (RFC 2831), by directive name.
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
	answer := fmt.Appendf(nil, `charset=utf-8,username=%q,realm=%q,nonce=%q,nc=%s,cnonce=%q,digest-uri=%q,response=%s,qop=%s`,
		d["username"], d["realm"], d["nonce"], d["nc"], d["cnonce"], d["digest-uri"], d.clientProof(password), d.qop())
	if d.qop() == Privacy.qop() {
		answer = fmt.Appendf(answer, ",cipher=%q", digestCipher)
	}
	return answer
}

func (d digest) qop() string { return cmp.Or(d["qop"], Authentication.qop()) }

func (d digest) clientProof(password []byte) string { return d.proof("AUTHENTICATE", password) }

func (d digest) serverProof(password []byte) string { return d.proof("", password) }

func (d digest) proof(action string, password []byte) string {
	target := d["digest-uri"]
	if d.qop() != Authentication.qop() {
		target += ":" + strings.Repeat("0", 32)
	}
	return md5Hex(fmt.Sprintf("%x", d.sessionKey(password)), d["nonce"], d["nc"], d["cnonce"], d.qop(), md5Hex(action, target))
}

// sessionKey uses the base64 text of a token's password as the password (SaslRpcServer.encodePassword).
func (d digest) sessionKey(password []byte) [md5.Size]byte {
	login := md5.Sum([]byte(d["username"] + ":" + d["realm"] + ":" + base64.StdEncoding.EncodeToString(password)))
	session := string(login[:]) + ":" + d["nonce"] + ":" + d["cnonce"]
	if id, ok := d["authzid"]; ok {
		session += ":" + id
	}
	return md5.Sum([]byte(session))
}

func md5Hex(parts ...string) string {
	return fmt.Sprintf("%x", md5.Sum([]byte(strings.Join(parts, ":"))))
}
