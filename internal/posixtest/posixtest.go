// Package posixtest gives tests on Windows the little of POSIX that their jobs use: sh, cat, sleep and named pipes.
// Elsewhere it leaves them to the system.
package posixtest

// Tests is a *testing.M.
type Tests interface{ Run() int }
