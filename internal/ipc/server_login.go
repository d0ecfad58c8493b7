package ipc

import (
	"cmp"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/principal"
	"github.com/bobbin/bobbin/internal/proto/rpcpb"
)

// login is the server's side of a connection's set-up: SASL if the client asks for it, then the connection context.
type login struct {
	server      *Server
	negotiating bool
	nonce       string   // set once the offers have been sent
	granted     []string // the protocols that accept the client's token
	complete    bool
	caller      Call // what all calls of the connection share
}

// methods are the ways to log in to at least one protocol, in Hadoop's order.
func (l *login) methods() []string {
	var methods []string
	protocols := l.server.config.Protocols
	if slices.ContainsFunc(protocols, func(p Protocol) bool { return p.Tokens != nil }) {
		methods = append(methods, methodToken)
	}
	if slices.ContainsFunc(protocols, func(p Protocol) bool { return !p.TokenOnly }) {
		methods = append(methods, methodSimple)
	}
	return methods
}

func (l *login) require(method string) error {
	if methods := l.methods(); !slices.Contains(methods, method) {
		return notEnabled(method, methods...)
	}
	return nil
}

func notEnabled(method string, available ...string) error {
	return unauthorized(exception.AccessControl.Errorf("%s authentication is not enabled.  Available:[%s]",
		method, strings.Join(available, ", ")))
}

// open takes the preamble's last byte.
func (l *login) open(auth byte) error {
	switch auth {
	case authNone:
		return l.require(methodSimple)
	case authSasl:
		l.negotiating = true
		return nil
	}
	return unauthorized(ipcFailure.Errorf("Unknown auth protocol:%d", int8(auth)))
}

// negotiate takes a SASL message, and gives the answer if there is one.
func (l *login) negotiate(frame []byte) (*rpcpb.Sasl, error) {
	if !l.negotiating {
		return nil, invalidHeader("SASL protocol not requested by client")
	}
	var said rpcpb.Sasl
	if err := decodeMessage(frame, &said); err != nil {
		return nil, undecodable("RpcSaslProto", err)
	}
	switch step := said.GetStep(); {
	case step == rpcpb.Sasl_NEGOTIATE && l.nonce != "":
		return nil, unauthorized(exception.AccessControl.Errorf("Client already attempted negotiation"))
	case step == rpcpb.Sasl_NEGOTIATE:
		return l.offer(), nil
	case step != rpcpb.Sasl_INITIATE:
		return nil, unauthorized(saslFailure.Errorf("Client sent unsupported state %s", step))
	case len(said.Offers) != 1:
		return nil, unauthorized(saslFailure.Errorf("Client mechanism is malformed"))
	}
	method := said.Offers[0].GetMethod()
	if err := l.require(method); err != nil {
		return nil, err
	}
	l.negotiating = false
	if method == methodSimple {
		return nil, nil // Java's client would take an answer for the reply to its first call
	}
	answer := parseDigest(string(said.Payload))
	delete(answer, "qop") // a proof for any level but the one offered then fails
	return l.verify(answer)
}

func (l *login) offer() *rpcpb.Sasl {
	methods := l.methods()
	if !slices.Contains(methods, methodToken) {
		l.negotiating = false
		return &rpcpb.Sasl{Step: rpcpb.Sasl_SUCCESS.Enum()}
	}
	l.nonce = rand.Text()
	offers := []*rpcpb.Sasl_Offer{{
		Method: new(methodToken), Mechanism: new(mechanismDigest), Protocol: new(""), Server: new(digestRealm),
		Challenge: digestChallenge(l.nonce),
	}}
	if slices.Contains(methods, methodSimple) {
		offers = append(offers, &rpcpb.Sasl_Offer{Method: new(methodSimple), Mechanism: new("")})
	}
	return &rpcpb.Sasl{Step: rpcpb.Sasl_NEGOTIATE.Enum(), Offers: offers}
}

// verify tries the token on every protocol, since the client has not yet said which one it wants.
func (l *login) verify(d digest) (*rpcpb.Sasl, error) {
	mismatch := saslFailure.Errorf("DIGEST-MD5: digest response format violation. Mismatched response.")
	identifier, err := base64.StdEncoding.DecodeString(d["username"])
	if err != nil || l.nonce == "" || d["nonce"] != l.nonce {
		return nil, unauthorized(mismatch)
	}
	var refusal error
	var proof string
	for _, protocol := range l.server.config.Protocols {
		if protocol.Tokens == nil {
			continue
		}
		user, password, err := protocol.Tokens(identifier)
		if err == nil && subtle.ConstantTimeCompare([]byte(d["response"]), []byte(d.clientProof(password))) == 1 {
			l.granted = append(l.granted, protocol.Name)
			l.caller.User, l.caller.TokenIdentifier, proof = user, identifier, d.serverProof(password)
		}
		refusal = cmp.Or(refusal, err)
	}
	if len(l.granted) == 0 {
		return nil, unauthorized(cmp.Or(refusal, mismatch))
	}
	return &rpcpb.Sasl{Step: rpcpb.Sasl_SUCCESS.Enum(), Payload: []byte("rspauth=" + proof)}, nil
}

func (l *login) readContext(frame []byte) error {
	if l.negotiating {
		return invalidHeader("Connection header sent during SASL negotiation")
	}
	if l.complete {
		return invalidHeader("Connection context already processed")
	}
	var context rpcpb.ConnectionContext
	if err := decodeMessage(frame, &context); err != nil {
		return undecodable("IpcConnectionContextProto", err)
	}
	l.complete = true
	user, real := principal.Short(context.User.GetEffective()), principal.Short(context.User.GetReal())
	if len(l.granted) > 0 {
		if user != "" && user != principal.Short(l.caller.User) {
			return unauthorized(exception.AccessControl.Errorf(
				"Authenticated user (%s) doesn't match what the client claims to be (%s)", l.caller.User, user))
		}
		return nil
	}
	l.caller.User, l.caller.RealUser = user, real
	if may := l.server.config.MayImpersonate; real != "" && (may == nil || !may(&l.caller)) {
		return unauthorized(authorization.Errorf("User: %s is not allowed to impersonate %s", real, user))
	}
	return nil
}

// admit checks that the way the client logged in is good for the protocol, which matters where several share a port.
func (l *login) admit(protocol *Protocol) error {
	switch {
	case protocol == nil || slices.Contains(l.granted, protocol.Name):
		return nil
	case len(l.granted) > 0:
		return unauthorized(exception.InvalidToken.Errorf("the client's token is not valid for %s", protocol.Name))
	case protocol.TokenOnly:
		return notEnabled(methodSimple, methodToken)
	}
	return nil
}
