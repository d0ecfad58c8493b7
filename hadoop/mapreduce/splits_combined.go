package mapreduce

import (
	"maps"
	"slices"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/exception"
)

const defaultRack = "/default-rack"

// piece is a part of a block, the unit of which combined splits are made.
type piece struct {
	FileRange
	hosts, racks []string
	taken        bool
}

// combiner packs pieces into splits as CombineFileInputFormat does: first those on one host, then those on one rack,
// then the rest. It visits hosts and racks in the order of their names, where Hadoop's order is that of a hash table.
type combiner struct {
	*splitter
	largest        int64 // 0 means no limit
	onHost, onRack map[string][]*piece
	hostsOfRack    map[string][]string
	splitsOfHost   map[string]int
}

func (s *splitter) combine(inputs []fs.Status) error {
	c := combiner{
		splitter: s, largest: s.settings.Int64(splitKeys+"maxsize", 0),
		onHost: map[string][]*piece{}, onRack: map[string][]*piece{}, hostsOfRack: map[string][]string{}, splitsOfHost: map[string]int{},
	}
	perHost, perRack := s.settings.Int64(splitKeys+"minsize.per.node", 0), s.settings.Int64(splitKeys+"minsize.per.rack", 0)
	if err := checkCombinedSizes(perHost, perRack, c.largest); err != nil {
		return err
	}
	var total int64
	for _, file := range inputs {
		if total += file.Length; c.largest > 0 && total/c.largest > maxSplits && c.splittable(file.Path) {
			return errTooManySplits()
		}
		c.addFile(file)
	}
	if err := c.packHosts(perHost); err != nil {
		return err
	}
	return c.packRacks(perRack)
}

func checkCombinedSizes(perHost, perRack, largest int64) error {
	switch {
	case largest < 0:
		return exception.IllegalArgument.Errorf("%smaxsize is negative: %d", splitKeys, largest)
	case largest != 0 && perHost > largest:
		return exception.IO.Errorf("Minimum split size pernode %d cannot be larger than maximum split size %d", perHost, largest)
	case largest != 0 && perRack > largest:
		return exception.IO.Errorf("Minimum split size per rack %d cannot be larger than maximum split size %d", perRack, largest)
	case perRack != 0 && perHost > perRack:
		return exception.IO.Errorf("Minimum split size per node %d cannot be larger than minimum split size per rack %d", perHost, perRack)
	}
	return nil
}

func (c *combiner) addFile(file fs.Status) {
	path := file.Path.String()
	if len(file.Blocks) == 0 {
		c.addPiece(FileRange{Path: path}, fs.Block{})
		return
	}
	if !c.splittable(file.Path) {
		c.addPiece(FileRange{Path: path, Length: file.Length}, file.Blocks[0])
		return
	}
	for _, block := range file.Blocks {
		for start, left := block.Offset, block.Length; left > 0; {
			length := left
			if c.largest != 0 && left > c.largest {
				length = min(c.largest, left/2) // two even pieces are better than a full one and a scrap
			}
			c.addPiece(FileRange{Path: path, Start: start, Length: length}, block)
			start, left = start+length, left-length
		}
	}
}

func (c *combiner) addPiece(r FileRange, block fs.Block) {
	p := &piece{FileRange: r, hosts: block.Hosts, racks: block.Racks}
	if len(p.hosts) == 0 {
		c.onRack[defaultRack] = append(c.onRack[defaultRack], p)
	}
	for i, host := range p.hosts {
		rack := p.racks[i]
		c.onHost[host], c.onRack[rack] = append(c.onHost[host], p), append(c.onRack[rack], p)
		if rack != defaultRack && !slices.Contains(c.hostsOfRack[rack], host) {
			c.hostsOfRack[rack] = append(c.hostsOfRack[rack], host)
		}
	}
}

// take removes free pieces from the front of a queue until they fill a split.
func (c *combiner) take(queue *[]*piece) (pieces []*piece, size int64, full bool) {
	for len(*queue) > 0 && !full {
		p := (*queue)[0]
		if *queue = (*queue)[1:]; !p.taken {
			p.taken, pieces, size = true, append(pieces, p), size+p.Length
			full = c.largest != 0 && size >= c.largest
		}
	}
	return pieces, size, full
}

// inTurns lets each location make one split after the other, until none has enough left.
func (c *combiner) inTurns(queues map[string][]*piece, pack func(location string, pieces []*piece, size int64, full bool) error) error {
	for len(queues) > 0 {
		for _, location := range slices.Sorted(maps.Keys(queues)) {
			queue := queues[location]
			pieces, size, full := c.take(&queue)
			if queues[location] = queue; !full {
				delete(queues, location)
			}
			if len(pieces) > 0 {
				if err := pack(location, pieces, size, full); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *combiner) packHosts(smallest int64) error {
	return c.inTurns(c.onHost, func(host string, pieces []*piece, size int64, full bool) error {
		if full || smallest != 0 && size >= smallest && c.splitsOfHost[host] == 0 {
			c.splitsOfHost[host]++
			return c.addCombined([]string{host}, pieces)
		}
		release(pieces)
		return nil
	})
}

func (c *combiner) packRacks(smallest int64) error {
	var leftOver []*piece
	err := c.inTurns(c.onRack, func(rack string, pieces []*piece, size int64, full bool) error {
		if full || smallest != 0 && size >= smallest {
			return c.addCombined(c.hostsOfRack[rack], pieces)
		}
		leftOver = append(leftOver, pieces...)
		return nil
	})
	for release(leftOver); err == nil && len(leftOver) > 0; {
		pieces, _, _ := c.take(&leftOver)
		err = c.addCombined(c.hostsNear(pieces), pieces)
	}
	return err
}

func release(pieces []*piece) {
	for _, p := range pieces {
		p.taken = false
	}
}

// hostsNear lists the hosts on the pieces' racks.
func (c *combiner) hostsNear(pieces []*piece) (hosts []string) {
	racks := map[string]bool{}
	for _, p := range pieces {
		for _, rack := range p.racks {
			if !racks[rack] {
				racks[rack], hosts = true, append(hosts, c.hostsOfRack[rack]...)
			}
		}
	}
	return hosts
}

func (c *combiner) addCombined(hosts []string, pieces []*piece) error {
	ranges := make([]FileRange, len(pieces))
	for i, p := range pieces {
		ranges[i] = p.FileRange
	}
	return c.add(hosts, ranges...)
}
