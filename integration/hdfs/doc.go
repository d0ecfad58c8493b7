// Package hdfs holds the emulator's HDFS to real Hadoop's, call by call.
//
// A call is a line of text, "USER VERB ARGUMENTS", and its outcome is text too. The scenarios in testdata have the
// outcomes that real Hadoop gave: they run on the emulator with a plain `go test`, and on Hadoop with the hadoop tag,
// where -record rewrites them.
package hdfs
