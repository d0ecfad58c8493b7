package blockstore

import (
	"os"

	"github.com/bobbin/bobbin/internal/pagecache"
)

// cachedSpill is how much the files can hold before their pages are given back. Less may never have to reach the disk.
const cachedSpill = 1 << 30

// passed is told of a file that was written or read to its end. The pages of one that was just written are freed only
// once they are on the disk, so each file is dropped a second time, after the next.
func (s *Store) passed(name string) {
	if s.used.Load()-s.inMemory.Load() <= cachedSpill {
		return
	}
	for _, name := range []*string{s.lastPassed.Swap(&name), &name} {
		if name == nil {
			continue
		}
		if file, err := os.Open(*name); err == nil { // unless it has been deleted
			pagecache.Drop(file, 0, 0)
			_ = file.Close()
		}
	}
}
