//go:build !linux

package pipe

import "os"

// widen does nothing, since only Linux can resize a pipe.
func widen(*os.File, int) {}
