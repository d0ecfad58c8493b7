package lines

import "sync"

// BufferSize is that of PipeMapRed's buffers, which decides how much input a command may leave unread.
const BufferSize = 128 << 10

// Pool lends buffers, so that a job of many tasks makes no garbage. The zero value is ready.
type Pool struct{ free sync.Pool }

// slack lets a record that crosses BufferSize be appended in place.
const slack = 16 << 10

// Get returns an empty buffer, and a function that gives it back.
func (p *Pool) Get() (buffer []byte, release func()) {
	block, ok := p.free.Get().(*[BufferSize + slack]byte)
	if !ok {
		block = new([BufferSize + slack]byte)
	}
	return block[:0], func() { p.free.Put(block) }
}
