//go:build !linux

package pagecache

import "os"

// Drop does nothing on this system.
func Drop(*os.File, int64, int64) {}
