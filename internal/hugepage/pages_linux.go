package hugepage

import "syscall"

func advise(pages []byte) {
	_ = syscall.Madvise(pages, syscall.MADV_HUGEPAGE) // only a hint
}

// mapPages returns nil if the kernel refuses.
func mapPages(size int) []byte {
	pages, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err == nil {
		advise(pages)
	}
	return pages
}

func unmapPages(pages []byte) {
	_ = syscall.Munmap(pages) // fails only for what mapPages did not return
}
