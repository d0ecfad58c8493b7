//go:build !linux

package fs

import "os"

func dropCache(*os.File, int64, int64) {}
