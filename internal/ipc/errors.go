package ipc

import (
	"errors"
	"strings"

	"github.com/bobbin/bobbin/internal/exception"
)

// The exceptions of the RPC layer itself.
const (
	NoSuchMethod   exception.Class = "org.apache.hadoop.ipc.RpcNoSuchMethodException"
	NoSuchProtocol exception.Class = "org.apache.hadoop.ipc.RpcNoSuchProtocolException"
	Standby        exception.Class = "org.apache.hadoop.ipc.StandbyException"
	Retriable      exception.Class = "org.apache.hadoop.ipc.RetriableException"

	versionMismatch exception.Class = "org.apache.hadoop.ipc.RPC$VersionMismatch"
	fatalRPC        exception.Class = "org.apache.hadoop.ipc.Server$FatalRpcServerException"
	ipcFailure      exception.Class = "org.apache.hadoop.ipc.IpcException"
	saslFailure     exception.Class = "javax.security.sasl.SaslException"
	authorization   exception.Class = "org.apache.hadoop.security.authorize.AuthorizationException"
	invalidProtobuf exception.Class = "org.apache.hadoop.thirdparty.protobuf.InvalidProtocolBufferException"
	runtimeFailure  exception.Class = "java.lang.RuntimeException"
)

var (
	// ErrOutcomeUnknown marks a call that was sent and got no reply: the server may have carried it out.
	ErrOutcomeUnknown = errors.New("no reply came")

	// ErrUnreachable marks a failure to connect.
	ErrUnreachable = errors.New("cannot connect")

	// ErrNotRPC marks an address that answers in some other protocol.
	ErrNotRPC = errors.New("not a Hadoop RPC port")

	// ErrDropReply, returned by a handler or an Interceptor, makes the server hang up instead of answering.
	ErrDropReply = errors.New("reply dropped")
)

// failed turns h into the reply that reports err.
func (h replyHeader) failed(s status, d detail, err error) replyHeader {
	thrown := exception.From(err)
	h.status, h.detail, h.class, h.message = s, d, string(thrown.Class), thrown.Message
	return h
}

func detailOf(err error) detail {
	switch exception.From(err).Class {
	case NoSuchMethod:
		return errorNoSuchMethod
	case NoSuchProtocol:
		return errorNoSuchProtocol
	case versionMismatch:
		return errorVersionMismatch
	}
	return errorApplication
}

// exception is the failure that h reports, without the server's stack trace.
func (h replyHeader) exception() *exception.Error {
	message, _, _ := strings.Cut(strings.ReplaceAll(h.message, "\r\n", "\n"), "\n\tat ")
	if message == h.class {
		message = ""
	}
	return &exception.Error{Class: exception.Class(h.class), Message: message}
}

// fatalError is answered, and then ends the connection.
type fatalError struct {
	detail detail
	error
}

func (e fatalError) Unwrap() error { return e.error }

func invalidHeader(format string, args ...any) error {
	return fatalError{fatalInvalidHeader, fatalRPC.Errorf(format, args...)}
}

func undecodable(what string, err error) error {
	return fatalError{fatalDeserializing, fatalRPC.Errorf("Error decoding %s: %v", what, err)}
}

func unauthorized(err error) error { return fatalError{fatalUnauthorized, err} }
