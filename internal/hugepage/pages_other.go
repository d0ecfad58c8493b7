//go:build !linux

package hugepage

func advise([]byte)       {}
func mapPages(int) []byte { return nil }
func unmapPages([]byte)   {}
