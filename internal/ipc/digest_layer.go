package ipc

import (
	"crypto/hmac"
	"crypto/md5"
	"crypto/rc4"
	"encoding/binary"
	"errors"
	"slices"
)

const (
	digestCipher      = "rc4" // DIGEST-MD5 has nothing better than this and two-key DES
	digestMACSize     = 10
	digestTrailerSize = 6
)

// digestLayer is the client's integrity and privacy under DIGEST-MD5 (RFC 2831, 2.3 and 2.4).
type digestLayer struct{ out, in digestStream }

type digestStream struct {
	signingKey []byte
	cipher     *rc4.Cipher
	sequence   uint32
}

func newDigestLayer(sessionKey [md5.Size]byte) *digestLayer {
	stream := func(direction string) digestStream {
		signing := md5.Sum(append(sessionKey[:], "Digest session key to "+direction+" signing key magic constant"...))
		sealing := md5.Sum(append(sessionKey[:], "Digest H(A1) to "+direction+" sealing key magic constant"...))
		cipher, _ := rc4.NewCipher(sealing[:]) // the size is right
		return digestStream{signingKey: signing[:], cipher: cipher}
	}
	return &digestLayer{out: stream("client-to-server"), in: stream("server-to-client")}
}

// next gives what follows the stream's next message.
func (s *digestStream) next(message []byte) (mac, trailer []byte) {
	trailer = binary.BigEndian.AppendUint32([]byte{0, 1}, s.sequence)
	s.sequence++
	sum := hmac.New(md5.New, s.signingKey)
	sum.Write(trailer[2:])
	sum.Write(message)
	return sum.Sum(nil)[:digestMACSize], trailer
}

func (l *digestLayer) Wrap(message []byte, seal bool) ([]byte, error) {
	mac, trailer := l.out.next(message)
	body := slices.Concat(message, mac)
	if seal {
		l.out.cipher.XORKeyStream(body, body)
	}
	return append(body, trailer...), nil
}

func (l *digestLayer) Unwrap(token []byte, seal bool) ([]byte, error) {
	if end := len(token) - digestTrailerSize; end >= digestMACSize {
		if seal {
			l.in.cipher.XORKeyStream(token[:end], token[:end])
		}
		message := token[:end-digestMACSize]
		mac, trailer := l.in.next(message)
		if hmac.Equal(append(mac, trailer...), token[len(message):]) {
			return message, nil
		}
	}
	return nil, errors.New("a message from the server fails its integrity check")
}
