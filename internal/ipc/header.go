package ipc

import "google.golang.org/protobuf/encoding/protowire"

// Headers are coded by hand: they are on every call's path, and generated code would allocate for each field.

const (
	kindProtobuf  = 2
	opFinalPacket = 0
	absent        = -1
)

type status int

const (
	statusSuccess status = iota
	statusError          // the call failed
	statusFatal          // the connection ends
)

// detail tells a client which layer failed.
type detail int

const (
	errorApplication     detail = 1
	errorNoSuchMethod    detail = 2
	errorNoSuchProtocol  detail = 3
	errorVersionMismatch detail = 6
	fatalInvalidHeader   detail = 12
	fatalDeserializing   detail = 13
	fatalVersionMismatch detail = 14
	fatalUnauthorized    detail = 15
)

// callHeader opens every frame that a client sends.
type callHeader struct {
	kind, op int
	id       int32
	client   []byte
	retry    int32
}

func (h callHeader) append(dst []byte) []byte {
	dst = appendNumber(dst, 1, kindProtobuf)
	dst = appendNumber(dst, 2, opFinalPacket)
	dst = appendNumber(dst, 3, protowire.EncodeZigZag(int64(h.id)))
	dst = appendText(dst, 4, h.client)
	return appendNumber(dst, 5, protowire.EncodeZigZag(int64(h.retry)))
}

func cutCallHeader(frame []byte) (h callHeader, rest []byte, err error) {
	h = callHeader{kind: absent, op: absent, id: noCallID, retry: absent}
	rest, err = cutFields(frame, func(field protowire.Number, number uint64, text []byte) {
		switch field {
		case 1:
			h.kind = int(number)
		case 2:
			h.op = int(number)
		case 3:
			h.id = int32(protowire.DecodeZigZag(number))
		case 4:
			h.client = text
		case 5:
			h.retry = int32(protowire.DecodeZigZag(number))
		}
	})
	return h, rest, err
}

// methodHeader follows the callHeader of a call.
type methodHeader struct {
	method, protocol []byte
	version          uint64
}

func appendMethodHeader(dst []byte, method, protocol string) []byte {
	return appendNumber(appendText(appendText(dst, 1, method), 2, protocol), 3, protocolVersion)
}

func cutMethodHeader(frame []byte) (h methodHeader, rest []byte, err error) {
	rest, err = cutFields(frame, func(field protowire.Number, number uint64, text []byte) {
		switch field {
		case 1:
			h.method = text
		case 2:
			h.protocol = text
		case 3:
			h.version = number
		}
	})
	return h, rest, err
}

// replyHeader opens every frame that a server sends. A failure has no further message.
type replyHeader struct {
	id             int32
	client         []byte
	retry          int32
	status         status
	detail         detail
	class, message string
}

func (h callHeader) reply() replyHeader {
	return replyHeader{id: h.id, client: h.client, retry: h.retry}
}

func (h replyHeader) append(dst []byte) []byte {
	dst = appendNumber(dst, 1, uint64(uint32(h.id))) // unsigned here, though signed in the call
	dst = appendNumber(dst, 2, uint64(h.status))
	dst = appendNumber(dst, 3, wireVersion)
	if h.status != statusSuccess {
		dst = appendNumber(appendText(appendText(dst, 4, h.class), 5, h.message), 6, uint64(h.detail))
	}
	return appendNumber(appendText(dst, 7, h.client), 8, protowire.EncodeZigZag(int64(h.retry)))
}

// appendFrame appends the whole reply. A failure ignores the body.
func (h replyHeader) appendFrame(dst, body []byte) []byte {
	var scratch [64]byte
	if h.status != statusSuccess {
		return appendFrame(dst, h.append(scratch[:0]))
	}
	return appendFrame(dst, h.append(scratch[:0]), body)
}

func cutReplyHeader(frame []byte) (h replyHeader, rest []byte, err error) {
	h.status = absent
	rest, err = cutFields(frame, func(field protowire.Number, number uint64, text []byte) {
		switch field {
		case 1:
			h.id = int32(number)
		case 2:
			h.status = status(number)
		case 4:
			h.class = string(text)
		case 5:
			h.message = string(text)
		case 6:
			h.detail = detail(number)
		}
	})
	return h, rest, err
}

func appendNumber(dst []byte, field protowire.Number, v uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(dst, field, protowire.VarintType), v)
}

func appendText[T string | []byte](dst []byte, field protowire.Number, v T) []byte {
	dst = protowire.AppendTag(dst, field, protowire.BytesType)
	return append(protowire.AppendVarint(dst, uint64(len(v))), v...)
}

// cutFields visits the varint and length-delimited fields of a frame's first message, and returns what follows it.
func cutFields(frame []byte, visit func(field protowire.Number, number uint64, text []byte)) ([]byte, error) {
	message, rest, err := cutMessage(frame)
	for len(message) > 0 {
		field, kind, tagSize := protowire.ConsumeTag(message)
		if tagSize < 0 {
			return nil, protowire.ParseError(tagSize)
		}
		value := message[tagSize:]
		size := protowire.ConsumeFieldValue(field, kind, value)
		switch {
		case size < 0:
			return nil, protowire.ParseError(size)
		case kind == protowire.VarintType:
			number, _ := protowire.ConsumeVarint(value)
			visit(field, number, nil)
		case kind == protowire.BytesType:
			text, _ := protowire.ConsumeBytes(value)
			visit(field, 0, text)
		}
		message = value[size:]
	}
	return rest, err
}
