package ipc

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/bobbin/bobbin/internal/exception"
	"github.com/bobbin/bobbin/internal/proto/rpcpb"
	"github.com/bobbin/bobbin/internal/token"
)

// dial connects and logs in.
func (c *Client) dial(caller context.Context, address string) (*clientConn, error) {
	ctx, cancel := context.WithTimeout(caller, c.config.ConnectTimeout)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()

	conn := &clientConn{
		client: c, address: address,
		writing: make(chan struct{}, 1), done: make(chan struct{}), waiting: map[int32]chan<- outcome{},
	}
	err := conn.open(ctx)
	switch {
	case err == nil:
		go conn.readReplies()
		return conn, nil
	case caller.Err() != nil:
		return nil, fmt.Errorf("connecting to %s: %w", conn, caller.Err())
	case ctx.Err() != nil && conn.refusal(err) == nil: // a silent KDC is not the server's fault
		err = fmt.Errorf("no answer in %s", c.config.ConnectTimeout)
	}
	return nil, cmp.Or(conn.refusal(err), fmt.Errorf("%w to %s: %w", ErrUnreachable, conn, err))
}

func (c *clientConn) open(ctx context.Context) (err error) {
	if c.conn, err = c.client.config.Dial(ctx, "tcp", c.address); err != nil {
		return err
	}
	c.in = bufio.NewReaderSize(c.conn, bufferSize)
	socket := c.conn
	stop := context.AfterFunc(ctx, func() { _ = socket.Close() })
	err = c.logIn(ctx)
	if !stop() {
		err = cmp.Or(err, ctx.Err())
	}
	if err != nil {
		_ = c.conn.Close()
	}
	return err
}

// logIn tries SASL only with a token or Kerberos, so that a plain connection costs no round trip.
func (c *clientConn) logIn(ctx context.Context) error {
	config := c.client.config
	context := &rpcpb.ConnectionContext{Protocol: &config.Protocol, User: &rpcpb.ConnectionContext_User{Effective: &config.User}}
	if config.RealUser != "" {
		context.User.Real = &config.RealUser
	}
	if config.FindToken != nil {
		config.Token = config.FindToken(ctx, c.address)
	}
	if config.Token == nil && config.Kerberos == nil {
		return c.say(preamble(authNone), contextCallID, context)
	}
	method, err := c.negotiate(ctx, config.Token)
	switch {
	case err != nil:
		return err
	case method == methodToken:
		context.User = nil // the token names the user
	case method == methodKerberos:
		context.User.Real = nil // the ticket names who acts
	case config.Kerberos != nil && !config.AllowSimple:
		return exception.AccessControl.Errorf("Server asks us to fall back to SIMPLE auth, but this client is configured " +
			"to only allow secure connections: hadoop.security.authentication is kerberos here, and not on that server")
	}
	return c.say(nil, contextCallID, context)
}

func preamble(auth byte) []byte { return append([]byte(Magic), wireVersion, 0, auth) }

func (c *clientConn) say(before []byte, id int32, message proto.Message) error {
	encoded, err := proto.Marshal(message)
	if err == nil {
		_, err = c.conn.Write(appendFrame(before, c.header(id), encoded))
	}
	return err
}

func (c *clientConn) exchange(before []byte, say *rpcpb.Sasl) (*rpcpb.Sasl, error) {
	if err := c.say(before, saslCallID, say); err != nil {
		return nil, err
	}
	h, body, err := c.readReply(before != nil)
	if err != nil {
		return nil, err
	}
	if h.status != statusSuccess {
		return nil, h.exception()
	}
	var answer rpcpb.Sasl
	return &answer, proto.Unmarshal(body, &answer)
}

// negotiate takes the first of the server's offers that the client can use, and names it.
func (c *clientConn) negotiate(ctx context.Context, held *token.Token) (method string, err error) {
	answer, err := c.exchange(preamble(authSasl), &rpcpb.Sasl{Step: rpcpb.Sasl_NEGOTIATE.Enum()})
	if err != nil || answer.GetStep() == rpcpb.Sasl_SUCCESS {
		return methodSimple, err
	}
	var offered []string
	for _, offer := range answer.Offers {
		switch method := offer.GetMethod(); {
		case method == methodToken && offer.GetMechanism() == mechanismDigest && held != nil:
			return method, c.proveToken(offer, held)
		case method == methodKerberos && c.client.config.Kerberos != nil:
			return method, c.proveTicket(ctx, offer)
		case method == methodSimple:
			return method, c.say(nil, saslCallID, initiate(offer, nil))
		}
		offered = append(offered, offer.GetMethod())
	}
	return "", exception.AccessControl.Errorf("Client cannot authenticate via:[%s]", strings.Join(offered, ", "))
}

// initiate repeats the offer without its challenge: Hadoop compares it with the one that it had before adding that.
func initiate(offer *rpcpb.Sasl_Offer, payload []byte) *rpcpb.Sasl {
	offer.Challenge = nil
	return &rpcpb.Sasl{Step: rpcpb.Sasl_INITIATE.Enum(), Offers: []*rpcpb.Sasl_Offer{offer}, Payload: payload}
}

func (c *clientConn) proveToken(offer *rpcpb.Sasl_Offer, token *token.Token) error {
	challenge := parseDigest(string(offer.Challenge))
	level, err := agree(c.client.config.Protection, func(p Protection) bool {
		return slices.Contains(strings.Split(challenge.qop(), ","), p.qop())
	})
	if err != nil {
		return err
	}
	if level == Privacy && !slices.Contains(strings.Split(challenge["cipher"], ","), digestCipher) {
		return exception.UnsupportedOperation.Errorf("the server offers the ciphers %q, and bobbin has only %s", challenge["cipher"], digestCipher)
	}
	d := digest{
		"username": base64.StdEncoding.EncodeToString(token.Identifier), "realm": challenge["realm"],
		"nonce": challenge["nonce"], "cnonce": rand.Text(), "nc": "00000001",
		"digest-uri": offer.GetProtocol() + "/" + offer.GetServer(), "qop": level.qop(),
	}
	answer, err := c.exchange(nil, initiate(offer, d.answer(token.Password)))
	if err != nil {
		return err
	}
	if answer.GetStep() != rpcpb.Sasl_SUCCESS || parseDigest(string(answer.Payload))["rspauth"] != d.serverProof(token.Password) {
		return errors.New("the server did not prove that it knows the token")
	}
	c.protect(newDigestLayer(d.sessionKey(token.Password)), level)
	return nil
}

// proveTicket is the GSSAPI mechanism of RFC 4752: a ticket, then a signed offer of levels and a signed choice.
func (c *clientConn) proveTicket(ctx context.Context, offer *rpcpb.Sasl_Offer) error {
	session, err := c.client.config.Kerberos(ctx, c.address, offer.GetProtocol(), offer.GetServer())
	if err != nil {
		return exception.AccessControl.Errorf("Client cannot authenticate via:[TOKEN, KERBEROS]: %v", err)
	}
	answer, err := c.exchange(nil, initiate(offer, session.Hello))
	if saslFailure.Matches(err) {
		return fmt.Errorf("%w: it did not take the ticket; compare its clock with this machine's, and its keytab with the KDC", err)
	} else if err != nil {
		return err
	}
	levels, err := session.Unwrap(answer.Payload, false)
	if err != nil || len(levels) != 4 {
		return saslFailure.Errorf("the server did not prove that it is %s/%s", offer.GetProtocol(), offer.GetServer())
	}
	level, err := agree(c.client.config.Protection, func(p Protection) bool { return levels[0]&p.bit() != 0 })
	if err != nil {
		return err
	}
	choice, err := session.Wrap([]byte{level.bit(), 1, 0, 0}, false) // and a buffer of 64 KB
	if err != nil {
		return err
	}
	if answer, err = c.exchange(nil, &rpcpb.Sasl{Step: rpcpb.Sasl_RESPONSE.Enum(), Payload: choice}); err != nil {
		return err
	} else if answer.GetStep() != rpcpb.Sasl_SUCCESS {
		return saslFailure.Errorf("the server ended the login with %s", answer.GetStep())
	}
	c.protect(session, level)
	return nil
}
