package codec

import (
	"errors"
	"hash/crc32"
	"math/bits"
	"slices"
)

const (
	maxBlockSize   = 900_000
	maxCodeLength  = 20
	symbolsPerCode = 50
)

// bzip2Block decodes blocks and keeps its buffers. No Go library reads the randomised blocks that Hadoop's
// CBZip2OutputStream writes for repetitive data, and none starts at a block.
type bzip2Block struct {
	// Each link holds a byte of the sorted rotations' last column, and above it the index of the link that follows.
	links []uint32
	plain []byte
}

func (b *bzip2Block) decode(in *bitReader) ([]byte, error) {
	crc, randomised, origin := uint32(in.take(32)), in.take(1) == 1, int(in.take(24))
	alphabet := readAlphabet(in)
	codes, err := readCodes(in, len(alphabet)+2)
	if err != nil {
		return nil, err
	}
	if err := b.readColumn(in, codes, alphabet); err != nil {
		return nil, err
	} else if origin >= len(b.links) {
		return nil, errors.New("its first byte is outside it")
	}
	b.link()
	if b.expand(origin, randomised); bzip2CRC(b.plain) != crc {
		return nil, errors.New("crc error")
	}
	return b.plain, nil
}

// readAlphabet gives the bytes that occur, from a bitmap of two levels.
func readAlphabet(in *bitReader) (alphabet []byte) {
	rows := in.take(16)
	for i := range 256 {
		if rows&(0x8000>>(i/16)) != 0 && in.take(1) == 1 {
			alphabet = append(alphabet, byte(i))
		}
	}
	return alphabet
}

// readCodes gives the code for each run of symbolsPerCode symbols.
func readCodes(in *bitReader, symbols int) ([]*prefixCode, error) {
	recent, chosen := make([]*prefixCode, in.take(3)), make([]*prefixCode, in.take(15))
	codes := make([]prefixCode, len(recent))
	for i := range recent {
		recent[i] = &codes[i]
	}
	for i := range chosen {
		rank := 0
		for rank < len(recent) && in.take(1) == 1 {
			rank++
		}
		if rank == len(recent) {
			return nil, errors.New("it chooses a code that it lacks")
		}
		chosen[i] = moveToFront(recent, rank)
	}
	for i := range codes {
		if !codes[i].read(in, symbols) {
			return nil, errors.New("a code has an impossible length")
		}
	}
	return chosen, nil
}

func moveToFront[T any](list []T, rank int) T {
	moved := list[rank]
	copy(list[1:], list[:rank])
	list[0] = moved
	return moved
}

// readColumn undoes the move-to-front coding. The symbols 0 and 1 are the digits of a repeat count, and the last one ends
// the block.
func (b *bzip2Block) readColumn(in *bitReader, codes []*prefixCode, recent []byte) error {
	b.links = b.links[:0]
	for i, weight := 0, 1; i < len(codes)*symbolsPerCode && len(recent) > 0 && in.err == nil; i++ {
		symbol, count := codes[i/symbolsPerCode].next(in), 1
		switch {
		case symbol < 0:
			return errors.New("it has bits that are no symbol")
		case symbol == len(recent)+1:
			return nil
		case symbol <= 1:
			count, weight = weight<<symbol, weight*2
		default:
			moveToFront(recent, symbol-1)
			weight = 1
		}
		if len(b.links)+count > maxBlockSize {
			return errors.New("it is longer than 900 KB")
		}
		for range count {
			b.links = append(b.links, uint32(recent[0]))
		}
	}
	return errors.New("it has no end")
}

// link inverts the Burrows-Wheeler transform.
func (b *bzip2Block) link() {
	var places [256]uint32
	for _, link := range b.links {
		places[byte(link)]++
	}
	var before uint32
	for value, count := range places {
		places[value], before = before, before+count
	}
	for i, link := range b.links {
		b.links[places[byte(link)]] |= uint32(i) << 8
		places[byte(link)]++
	}
}

// expand follows the links. After four equal bytes comes the number of further ones.
func (b *bzip2Block) expand(origin int, randomised bool) {
	flip, gaps := -1, 0
	if randomised {
		flip = int(flipGaps[0]) - 2
	}
	plain, link, run := slices.Grow(b.plain[:0], len(b.links)), b.links[origin], 0
	for i := range b.links {
		link = b.links[link>>8]
		value := byte(link)
		if i == flip {
			gaps++
			value, flip = value^1, flip+int(flipGaps[gaps%len(flipGaps)])
		}
		switch {
		case run == 4:
			for range value {
				plain = append(plain, plain[len(plain)-1])
			}
			run = 0
		case run > 0 && value == plain[len(plain)-1]:
			plain, run = append(plain, value), run+1
		default:
			plain, run = append(plain, value), 1
		}
	}
	b.plain = plain
}

// bzip2CRC is the IEEE CRC with the bits of each byte in the other order.
func bzip2CRC(data []byte) (crc uint32) {
	mirrored := make([]byte, min(len(data), 4096))
	for piece := range slices.Chunk(data, 4096) {
		for i, value := range piece {
			mirrored[i] = bits.Reverse8(value)
		}
		crc = crc32.Update(crc, crc32.IEEETable, mirrored[:len(piece)])
	}
	return bits.Reverse32(crc)
}

// prefixCode is a canonical Huffman code.
type prefixCode struct {
	counts  [maxCodeLength + 1]int // of the words of each length
	symbols []int                  // in the order of their words
}

// read takes the length of each symbol's word, which is given in steps from the one before.
func (c *prefixCode) read(in *bitReader, symbols int) (ok bool) {
	lengths, length := make([]int, symbols), int(in.take(5))
	for symbol := range lengths {
		for length >= 1 && length <= maxCodeLength && in.take(1) == 1 {
			length += 1 - 2*int(in.take(1))
		}
		if length < 1 || length > maxCodeLength {
			return false
		}
		lengths[symbol] = length
		c.counts[length]++
		c.symbols = append(c.symbols, symbol)
	}
	slices.SortStableFunc(c.symbols, func(a, b int) int { return lengths[a] - lengths[b] })
	return true
}

// next gives -1 for bits that are no word.
func (c *prefixCode) next(in *bitReader) int {
	ahead, first, index := int(in.peek(maxCodeLength)), 0, 0
	for length := 1; length <= maxCodeLength; length++ {
		if rank := ahead>>(maxCodeLength-length) - first; rank < c.counts[length] {
			in.count -= uint(length)
			return c.symbols[index+rank]
		}
		first, index = (first+c.counts[length])<<1, index+c.counts[length]
	}
	return -1
}
