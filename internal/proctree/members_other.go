//go:build unix && !linux

package proctree

// killMembers has nothing to add to the signal to the group: without /proc, a process that left it cannot be found.
func (g *group) killMembers() {}

func (g *group) memory() (virtual, physical int64) { return 0, 0 }
