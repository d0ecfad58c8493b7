// Package ipc is Hadoop RPC: the client, the server, and the framing that they share.
//
// A connection opens with a 7-byte preamble. All that follows is frames: a 4-byte length, then protobuf messages that
// each have a varint length.
package ipc

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

// Magic is how an RPC connection begins.
const Magic = "hrpc"

const (
	wireVersion     = 9
	protocolVersion = 1 // of every protobuf protocol in Hadoop
	preambleSize    = len(Magic) + 3
	authNone        = 0
	authSasl        = 0xdf

	// maxFrame is Hadoop's default for both ipc.maximum.data.length and ipc.maximum.response.length.
	maxFrame   = 128 << 20
	bufferSize = 8 << 10
)

// Call ids below zero are not calls (RpcConstants).
const (
	noCallID      = -1
	contextCallID = -3
	pingCallID    = -4
	saslCallID    = -33
)

var errTruncated = errors.New("a message is longer than its frame")

// frameSizeError is a length over the limit, which most often is the first bytes of some other protocol.
type frameSizeError struct {
	size  uint32
	limit int
}

func (e frameSizeError) Error() string {
	return fmt.Sprintf("Requested data length %d is longer than maximum configured RPC length %d", e.size, e.limit)
}

// readFrame returns the next frame's content, which is valid until r is read again.
func readFrame(r *bufio.Reader) ([]byte, error) { return readFrameUpTo(r, maxFrame) }

func readFrameUpTo(r *bufio.Reader, limit int) ([]byte, error) {
	prefix, err := r.Peek(4)
	if err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix)
	if int64(size) > int64(limit) {
		return nil, frameSizeError{size, limit}
	}
	_, _ = r.Discard(4)
	if int(size) <= r.Size() {
		frame, err := r.Peek(int(size))
		_, _ = r.Discard(len(frame))
		return frame, err
	}
	// Memory grows with what arrives, not with what the peer announces.
	var frame bytes.Buffer
	_, err = io.CopyN(&frame, r, int64(size))
	return frame.Bytes(), err
}

// cutMessage splits the first message off a frame.
func cutMessage(frame []byte) (message, rest []byte, err error) {
	message, n := protowire.ConsumeBytes(frame)
	if n < 0 {
		return nil, nil, errTruncated
	}
	return message, frame[n:], nil
}

// decodeMessage decodes the first message of rest.
func decodeMessage(rest []byte, into proto.Message) error {
	message, _, err := cutMessage(rest)
	if err != nil {
		return err
	}
	return proto.Unmarshal(message, into)
}

// appendFrame appends a frame of messages that are encoded already.
func appendFrame(dst []byte, messages ...[]byte) []byte {
	size := 0
	for _, message := range messages {
		size += protowire.SizeBytes(len(message))
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(size))
	for _, message := range messages {
		dst = protowire.AppendBytes(dst, message)
	}
	return dst
}
