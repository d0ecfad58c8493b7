package ipc

import (
	"context"
	"log/slog"
	"net"
	"reflect"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"
)

// Protocol is a set of methods under the name by which clients ask for them.
type Protocol struct {
	Name    string
	Methods map[string]Method

	// Tokens, when set, lets clients log in with a token. With TokenOnly they must.
	Tokens    TokenVerifier
	TokenOnly bool

	// AtMostOnce names the methods that must not run twice, such as rename. When a client sends such a call again
	// because its reply was lost, it gets the first reply.
	AtMostOnce []string
}

// TokenVerifier gives the owner and the password of a token's identifier, or refuses it (exception.InvalidToken).
// Where protocols share a port, it also sees the identifiers of other kinds of token.
type TokenVerifier func(identifier []byte) (user string, password []byte, err error)

// Call describes one call to its handler.
type Call struct {
	Protocol, Method string
	User             string // the short name, without host or realm
	RealUser         string // who acts as User, if anyone does
	Remote           net.Addr
	TokenIdentifier  []byte        // of the token that the client logged in with, if it did
	Request          proto.Message // nil for a method that the server lacks
}

// RemoteIP is the caller's address without its port, as Hadoop's messages give it.
func (c *Call) RemoteIP() string {
	if tcp, ok := c.Remote.(*net.TCPAddr); ok {
		return tcp.IP.String()
	}
	return "127.0.0.1" // a connection inside the process
}

// Handler carries out a call. An *exception.Error reaches the client with its class, any other error as an IOException.
// The context ends with the connection.
type Handler func(ctx context.Context, call *Call) (proto.Message, error)

// Interceptor runs round every call, also one of a method that the server lacks. It calls next at most once.
type Interceptor func(ctx context.Context, call *Call, next Handler) (proto.Message, error)

// Method is a handler with the type of its request.
type Method struct {
	newRequest func() proto.Message
	handle     Handler
}

// Handle makes a Method of a function. A nil response is an empty one.
// Its types are the pointers, so that the compiler makes one copy of it and not one for each message.
func Handle[Req, Resp proto.Message](
	handle func(ctx context.Context, call *Call, request Req) (Resp, error),
) Method {
	return Method{
		newRequest: func() proto.Message { return reflect.New(reflect.TypeFor[Req]().Elem()).Interface().(Req) },
		handle: func(ctx context.Context, call *Call) (proto.Message, error) {
			return handle(ctx, call, call.Request.(Req))
		},
	}
}

// ServerConfig describes a Server. Only Protocols is required.
type ServerConfig struct {
	Protocols []Protocol
	Intercept Interceptor
	Log       *slog.Logger
	Limits    Limits

	// MayImpersonate decides whether call.RealUser may act as call.User. By default nobody may, as in Hadoop.
	MayImpersonate func(call *Call) bool
}

// Limits are what a client may ask of a Server.
type Limits struct {
	MaxRequest int // in bytes; 128 MB unless above 0

	// A connection with no call for MaxIdle is closed, but only while the server has IdleThreshold of them, as in
	// Hadoop's ConnectionManager: some clients never connect again. Without MaxIdle none is.
	MaxIdle       time.Duration
	IdleThreshold int

	WriteTimeout time.Duration // for a client to take a reply, if above 0
}

// Server answers calls on the connections that it is given. It owns no listener and needs no closing.
type Server struct {
	config      ServerConfig
	replies     retryCache
	connections atomic.Int64
}

// NewServer makes a server.
func NewServer(config ServerConfig) *Server {
	if config.Log == nil {
		config.Log = slog.New(slog.DiscardHandler)
	}
	if config.Limits.MaxRequest <= 0 {
		config.Limits.MaxRequest = maxFrame
	}
	return &Server{config: config}
}

// route finds a call's protocol and method, and names them in call. For one that the server lacks, the method refuses.
func (s *Server) route(h methodHeader, call *Call) (*Protocol, Method) {
	call.Method = string(h.method)
	at := slices.IndexFunc(s.config.Protocols, func(p Protocol) bool { return p.Name == string(h.protocol) })
	if at < 0 {
		call.Protocol = string(h.protocol)
		return nil, refusal(NoSuchProtocol.Errorf("Unknown protocol: %s", call.Protocol))
	}
	protocol := &s.config.Protocols[at]
	call.Protocol = protocol.Name
	if h.version != protocolVersion {
		return protocol, refusal(versionMismatch.Errorf("Protocol %s version mismatch. (client = %d, server = %d)",
			protocol.Name, h.version, protocolVersion))
	}
	method, ok := protocol.Methods[call.Method]
	if !ok {
		return protocol, refusal(NoSuchMethod.Errorf("Unknown method %s called on %s protocol.", call.Method, protocol.Name))
	}
	return protocol, method
}

func refusal(err error) Method {
	return Method{handle: func(context.Context, *Call) (proto.Message, error) { return nil, err }}
}

// invoke runs a call. A panic fails that call alone, as a RuntimeException does in Hadoop.
func (s *Server) invoke(ctx context.Context, call *Call, handle Handler) (response proto.Message, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.config.Log.Error("RPC handler panicked", "method", call.Method, "cause", cause, "stack", string(debug.Stack()))
			err = runtimeFailure.Errorf("bobbin failed in %s: %v", call.Method, cause)
		}
	}()
	if s.config.Intercept != nil {
		return s.config.Intercept(ctx, call, handle)
	}
	return handle(ctx, call)
}
