// Package bobbin is Hadoop in one small Go module, for people who test and debug job submission. Its parts are the
// packages emulator, submitter, localrunner and doctor; what they share is below hadoop.
package bobbin
