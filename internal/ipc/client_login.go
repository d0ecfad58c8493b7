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
	case ctx.Err() != nil:
		err = fmt.Errorf("no answer in %s", c.config.ConnectTimeout)
	}
	return nil, cmp.Or(conn.refusal(err), fmt.Errorf("%w to %s: %w", ErrUnreachable, conn, err))
}

func (c *clientConn) open(ctx context.Context) (err error) {
	if c.conn, err = c.client.config.Dial(ctx, "tcp", c.address); err != nil {
		return err
	}
	c.in = bufio.NewReaderSize(c.conn, bufferSize)
	stop := context.AfterFunc(ctx, func() { _ = c.conn.Close() })
	err = c.logIn()
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		_ = c.conn.Close()
	}
	return err
}

// logIn tries SASL only with a token, so that a plain connection costs no round trip.
func (c *clientConn) logIn() error {
	config := c.client.config
	context := &rpcpb.ConnectionContext{Protocol: &config.Protocol, User: &rpcpb.ConnectionContext_User{Effective: &config.User}}
	if config.RealUser != "" {
		context.User.Real = &config.RealUser
	}
	if config.Token == nil {
		return c.say(preamble(authNone), contextCallID, context)
	}
	method, err := c.negotiate()
	if err != nil {
		return err
	}
	if method == methodToken {
		context.User = nil // the token names the user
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
func (c *clientConn) negotiate() (method string, err error) {
	answer, err := c.exchange(preamble(authSasl), &rpcpb.Sasl{Step: rpcpb.Sasl_NEGOTIATE.Enum()})
	if err != nil || answer.GetStep() == rpcpb.Sasl_SUCCESS {
		return methodSimple, err
	}
	var offered []string
	for _, offer := range answer.Offers {
		switch method := offer.GetMethod(); {
		case method == methodToken && offer.GetMechanism() == mechanismDigest:
			return method, c.proveToken(offer)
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

func (c *clientConn) proveToken(offer *rpcpb.Sasl_Offer) error {
	token, challenge := c.client.config.Token, parseDigest(string(offer.Challenge))
	if qop := cmp.Or(challenge["qop"], "auth"); !slices.Contains(strings.Split(qop, ","), "auth") {
		return exception.UnsupportedOperation.Errorf(
			"hadoop.rpc.protection asks for %s, and bobbin supports only the level authentication", qop)
	}
	d := digest{
		"username": base64.StdEncoding.EncodeToString(token.Identifier), "realm": challenge["realm"],
		"nonce": challenge["nonce"], "cnonce": rand.Text(), "nc": "00000001",
		"digest-uri": offer.GetProtocol() + "/" + offer.GetServer(),
	}
	answer, err := c.exchange(nil, initiate(offer, d.answer(token.Password)))
	if err != nil {
		return err
	}
	if answer.GetStep() != rpcpb.Sasl_SUCCESS || parseDigest(string(answer.Payload))["rspauth"] != d.serverProof(token.Password) {
		return errors.New("the server did not prove that it knows the token")
	}
	return nil
}
