package kerberos

import (
	"bytes"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// The wrap token of RFC 4121.
const (
	headerSize     = 16
	flagFromServer = 1
	flagSealed     = 2
)

var errForged = errors.New("a message from the server fails its Kerberos integrity check")

// Session is the client's side of a GSS-API context. One goroutine may Wrap while another Unwraps.
type Session struct {
	// Hello is the first message to the server. The server proves itself with the first message that Unwrap takes,
	// since only it can have read the session's fresh key.
	Hello []byte

	cipher         etype.EType
	key            []byte
	sent, received uint64
}

func newSession(user *credentials.Credentials, ticket messages.Ticket, ticketKey types.EncryptionKey) (*Session, error) {
	if ticketKey.KeyType == etypeID.RC4_HMAC || ticketKey.KeyType == etypeID.DES3_CBC_SHA1_KD {
		return nil, errors.New("the KDC gave an RC4 or DES3 session key, and bobbin supports only AES; enable AES for the service's account")
	}
	cipher, err := crypto.GetEtype(ticketKey.KeyType)
	if err != nil {
		return nil, err
	}
	proof, err := types.NewAuthenticator(user.Realm(), user.CName())
	if err == nil {
		err = proof.GenerateSeqNumberAndSubKey(ticketKey.KeyType, len(ticketKey.KeyValue))
	}
	if err != nil {
		return nil, err
	}
	noBindings := append([]byte{16, 0, 0, 0}, make([]byte, 16)...)
	const wanted = gssapi.ContextFlagInteg | gssapi.ContextFlagConf | gssapi.ContextFlagSequence | gssapi.ContextFlagReplay
	proof.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: binary.LittleEndian.AppendUint32(noBindings, wanted)}
	request, err := messages.NewAPReq(ticket, ticketKey, proof)
	if err != nil {
		return nil, err
	}
	hello, err := frameHello(request)
	first := uint64(proof.SeqNumber) // with no reply from the server, both sides count from here
	return &Session{Hello: hello, cipher: cipher, key: proof.SubKey.KeyValue, sent: first, received: first}, err
}

func frameHello(request messages.APReq) ([]byte, error) {
	mechanism, err := asn1.Marshal(asn1.ObjectIdentifier(gssapi.OIDKRB5.OID()))
	if err != nil {
		return nil, err
	}
	body, err := request.Marshal()
	if err != nil {
		return nil, err
	}
	return asn1.Marshal(asn1.RawValue{Class: asn1.ClassApplication, IsCompound: true, Bytes: slices.Concat(mechanism, []byte{1, 0}, body)})
}

func header(flags byte, sequence uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{5, 4, flags, 0xff, 0, 0, 0, 0}, sequence)
}

// Wrap signs a message, and with seal encrypts it.
func (s *Session) Wrap(message []byte, seal bool) ([]byte, error) {
	sequence := s.sent
	s.sent++
	if seal {
		head := header(flagSealed, sequence)
		_, sealed, err := s.cipher.EncryptMessage(s.key, slices.Concat(message, head), keyusage.GSSAPI_INITIATOR_SEAL)
		return append(head, sealed...), err
	}
	head := header(0, sequence)
	sum, err := s.cipher.GetChecksumHash(s.key, slices.Concat(message, head), keyusage.GSSAPI_INITIATOR_SEAL)
	binary.BigEndian.PutUint16(head[4:], uint16(len(sum)))
	return slices.Concat(head, message, sum), err
}

// Unwrap checks the server's next message, which with seal must be encrypted.
func (s *Session) Unwrap(token []byte, seal bool) ([]byte, error) {
	flags := byte(flagFromServer)
	if seal {
		flags |= flagSealed
	}
	head := header(flags, s.received)
	if len(token) <= headerSize || !bytes.Equal(token[:4], head[:4]) || !bytes.Equal(token[8:headerSize], head[8:]) {
		return nil, fmt.Errorf("%w: it is out of order, or less protected than was agreed", errForged)
	}
	s.received++
	body := token[headerSize:]
	extra, rotation := int(binary.BigEndian.Uint16(token[4:])), int(binary.BigEndian.Uint16(token[6:]))%len(body)
	body = slices.Concat(body[rotation:], body[:rotation])
	if seal {
		copy(head[4:6], token[4:])
		return s.unseal(body, head, extra)
	}
	end := len(body) - extra
	if end < 0 || !s.cipher.VerifyChecksum(s.key, slices.Concat(body[:end], head), body[end:], keyusage.GSSAPI_ACCEPTOR_SEAL) {
		return nil, errForged
	}
	return body[:end], nil
}

func (s *Session) unseal(body, head []byte, filler int) ([]byte, error) {
	if len(body) < s.cipher.GetConfounderByteSize()+headerSize+s.cipher.GetHMACBitLength()/8 {
		return nil, errForged
	}
	plain, err := s.cipher.DecryptMessage(s.key, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
	if err != nil || len(plain) < filler+headerSize || !bytes.HasSuffix(plain, head) {
		return nil, errForged
	}
	return plain[:len(plain)-filler-headerSize], nil
}
