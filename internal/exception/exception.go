// Package exception carries Java exceptions as Go errors. Hadoop's clients rebuild an exception from its class name,
// so the name is part of every protocol.
package exception

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

// Class is the full name of a Java exception class.
type Class string

// The classes that more than one service or client knows.
const (
	IO                   Class = "java.io.IOException"
	FileNotFound         Class = "java.io.FileNotFoundException"
	IllegalArgument      Class = "java.lang.IllegalArgumentException"
	UnsupportedOperation Class = "java.lang.UnsupportedOperationException"
	AccessControl        Class = "org.apache.hadoop.security.AccessControlException"
	InvalidToken         Class = "org.apache.hadoop.security.token.SecretManager$InvalidToken"
	FileAlreadyExists    Class = "org.apache.hadoop.fs.FileAlreadyExistsException"
	ParentNotDirectory   Class = "org.apache.hadoop.fs.ParentNotDirectoryException"
	OutputAlreadyExists  Class = "org.apache.hadoop.mapred.FileAlreadyExistsException"
	Yarn                 Class = "org.apache.hadoop.yarn.exceptions.YarnException"
	ApplicationNotFound  Class = "org.apache.hadoop.yarn.exceptions.ApplicationNotFoundException"
	AttemptNotFound      Class = "org.apache.hadoop.yarn.exceptions.ApplicationAttemptNotFoundException"
	ContainerNotFound    Class = "org.apache.hadoop.yarn.exceptions.ContainerNotFoundException"
)

// Errorf makes an exception of this class.
func (c Class) Errorf(format string, args ...any) error {
	return &Error{Class: c, Message: fmt.Sprintf(format, args...)}
}

// Matches reports whether err is, or wraps, an exception of this class.
func (c Class) Matches(err error) bool {
	thrown, ok := errors.AsType[*Error](err)
	return ok && thrown.Class == c
}

// Short is the name without its package.
func (c Class) Short() string {
	return string(c[strings.LastIndexAny(string(c), ".$")+1:])
}

// Error is a Java exception.
type Error struct {
	Class   Class
	Message string // without the class name and the stack trace
}

// From returns the exception in err's chain, or else err as an IOException.
func From(err error) *Error {
	if thrown, ok := errors.AsType[*Error](err); ok {
		return thrown
	}
	return &Error{Class: IO, Message: err.Error()}
}

func (e *Error) Error() string {
	if e.Message == "" {
		return string(e.Class)
	}
	return e.Message
}

// Java is the exception as its toString prints it, the form found in diagnostics.
func (e *Error) Java() string {
	if e.Message == "" {
		return string(e.Class)
	}
	return string(e.Class) + ": " + e.Message
}

// Is matches the well-known classes with the standard library's errors.
func (e *Error) Is(target error) bool {
	switch e.Class {
	case FileNotFound:
		return target == fs.ErrNotExist
	case FileAlreadyExists, OutputAlreadyExists:
		return target == fs.ErrExist
	case AccessControl:
		return target == fs.ErrPermission
	case UnsupportedOperation:
		return target == errors.ErrUnsupported
	}
	return false
}
