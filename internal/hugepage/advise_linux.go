package hugepage

import "syscall"

func advise(pages []byte) {
	_ = syscall.Madvise(pages, syscall.MADV_HUGEPAGE) // only a hint
}
