// Package hadoop holds what its subpackages conf, fs, yarn and mapreduce have in common.
package hadoop

import "github.com/bobbin/bobbin/internal/exception"

// Exception is a Java exception that Hadoop threw, or would throw in the same place. Its fields are Class, the full
// name of the Java class, and Message. Reach it with errors.As; errors.Is matches the well-known classes with
// fs.ErrNotExist, fs.ErrExist, fs.ErrPermission and errors.ErrUnsupported.
type Exception = exception.Error
