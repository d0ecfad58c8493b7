package fscmd

import (
	"errors"
	"fmt"
	"math"
)

// verb is one command of `hadoop fs`.
type verb struct {
	name, usage, summary string
	// options lists the options without their dash. One that ends in = takes a value, and one that ends in ! is refused.
	options      string
	fewest, most int // arguments
	run          func(s *shell, args []string) error
	reports      bool // takes --json
	parsing      parsing
}

const (
	many        = math.MaxInt
	concatUsage = "<target path> <src path> <src path> ..."
)

func verbs() []verb {
	const (
		putUsage, putOptions = "[-f] [-p] [-l] [-d] [-t <threads>] <localsrc> ... <dst>", "f p l d t= q="
		getUsage, getOptions = "[-f] [-p] [-ignoreCrc] [-t <threads>] <src> ... <localdst>", "f p ignoreCrc t= q= crc!"
		lsUsage, lsOptions   = "[-C] [-d] [-h] [-q] [-R] [-t] [-S] [-r] [-u] [-e] [<path> ...]", "C d h q R t S r u e"
		rmUsage, rmOptions   = "[-f] [-r|-R] [-skipTrash] [-safely] <src> ...", "f r R skipTrash safely"
		duUsage, duOptions   = "[-s] [-h] [-v] [-x] [<path> ...]", "s h v x"
	)
	return []verb{
		{"appendToFile", "<localsrc> ... <dst>", "Append local files, or - for standard input.", "n!", 2, many, (*shell).appendToFile, false, leading},
		{"cat", "[-ignoreCrc] <src> ...", "Print files.", "ignoreCrc", 1, many, (*shell).cat, false, leading},
		{"checksum", "[-v] <src> ...", "Print checksums; -v adds the block size.", "v", 1, many, (*shell).checksum, true, leading},
		{"chgrp", "[-R] GROUP PATH...", "Change the group.", "R", 2, many, (*shell).chgrp, false, leading},
		{"chmod", "[-R] <MODE[,MODE]... | OCTALMODE> PATH...", "Change the mode.", "R", 2, many, (*shell).chmod, false, lenient},
		{"chown", "[-R] [OWNER][:[GROUP]] PATH...", "Change the owner and the group.", "R", 2, many, (*shell).chown, false, leading},
		{"concat", concatUsage, "Move files to the end of another in their folder.", "", 0, many, (*shell).concat, false, anywhere},
		{"copyFromLocal", putUsage, "The same as -put.", putOptions, 1, many, (*shell).put, false, leading},
		{"copyToLocal", getUsage, "The same as -get.", getOptions, 1, many, (*shell).get, false, leading},
		{"count", "[-q] [-h] [-v] [-u] [-x] [-e] [-s] <path> ...", "Count folders, files and bytes; -q adds quotas.", "q h v u x e s t!", 1, many, (*shell).count, true, leading},
		{"cp", "[-f] [-p | -p[topax]] [-d] [-t <threads>] <src> ... <dst>", "Copy; -f overwrites, -p keeps attributes.", "f d t= q=", 2, many, (*shell).cp, false, preserving},
		{"createSnapshot", "<snapshotDir> [<snapshotName>]", "Take a snapshot of a folder.", "", 1, 2, (*shell).createSnapshot, false, anywhere},
		{"deleteSnapshot", "<snapshotDir> <snapshotName>", "Delete a snapshot.", "", 2, 2, (*shell).deleteSnapshot, false, anywhere},
		{"df", "[-h] [<path> ...]", "Show the size and free space of an HDFS.", "h", 0, many, (*shell).df, true, leading},
		{"du", duUsage, "Show sizes, and sizes with all replicas; -s sums them.", duOptions, 0, many, (*shell).du, true, leading},
		{"dus", duUsage, "Deprecated: -du -s.", duOptions, 0, many, deprecated("du -s", "s", (*shell).du), true, leading},
		{"expunge", "[-immediate] [-fs <path>]", "Delete old checkpoints of the trash, and make a new one.", "immediate fs=", 0, 0, (*shell).expunge, false, leading},
		{"find", "<path> ... [-name|-iname <pattern>] [-a] [-print|-print0]", "Find files by name.", "L H", 1, many, (*shell).find, true, lenient},
		{"get", getUsage, "Copy to the local disk; -f overwrites.", getOptions, 1, many, (*shell).get, false, leading},
		{"getfacl", "[-R] <path>", "Show access control lists.", "R", 1, 1, (*shell).getfacl, true, leading},
		{"getfattr", "[-R] {-n name | -d} [-e text|hex|base64] <path>", "Show extended attributes.", "R d n= e=", 1, 1, (*shell).getfattr, true, anywhere},
		{"getmerge", "[-nl] [-skip-empty-file] <src> <localdst>", "Join files into one local file.", "nl skip-empty-file", 2, many, (*shell).getmerge, false, leading},
		{"head", "<file>", "Print the first kilobyte.", "", 1, 1, (*shell).head, false, leading},
		{"help", "[cmd ...]", "Explain commands.", "", 0, many, (*shell).help, false, anywhere},
		{"ls", lsUsage, "List; -R goes into folders, -d does not open them, -C prints only paths.", lsOptions, 0, many, (*shell).ls, true, leading},
		{"lsr", lsUsage, "Deprecated: -ls -R.", lsOptions, 0, many, deprecated("ls -R", "R", (*shell).ls), true, leading},
		{"mkdir", "[-p] <path> ...", "Make folders; -p makes parents too.", "p", 1, many, (*shell).mkdir, false, leading},
		{"moveFromLocal", "[-f] [-p] [-l] [-d] <localsrc> ... <dst>", "-put, then delete the sources.", "f p l d", 1, many, (*shell).moveFromLocal, false, leading},
		{"moveToLocal", "<src> <localdst>", "Not in Hadoop either.", "", 0, many, moveToLocal, false, anywhere},
		{"mv", "<src> ... <dst>", "Move within one file system.", "", 2, many, (*shell).mv, false, leading},
		{"put", putUsage, "Copy local files, or - for standard input; -f overwrites.", putOptions, 1, many, (*shell).put, false, leading},
		{"renameSnapshot", "<snapshotDir> <oldName> <newName>", "Rename a snapshot.", "", 3, 3, (*shell).renameSnapshot, false, anywhere},
		{"rm", rmUsage, "Delete, or move to the trash if that is on.", rmOptions, 1, many, (*shell).rm, false, leading},
		{"rmdir", "[--ignore-fail-on-non-empty] <dir> ...", "Delete empty folders.", "-ignore-fail-on-non-empty", 1, many, (*shell).rmdir, false, leading},
		{"rmr", rmUsage, "Deprecated: -rm -r.", rmOptions, 1, many, deprecated("-rm -r", "r", (*shell).rm), false, leading},
		{"setfacl", "[-R] {-b | -k | {-m|-x|--set} <acl_spec>} <path>", "Change access control lists.", "R b k m x -set", 1, 2, (*shell).setfacl, false, leading},
		{"setfattr", "{-n name [-v value] | -x name} <path>", "Set or remove an extended attribute.", "n= v= x=", 1, 1, (*shell).setfattr, false, anywhere},
		{"setrep", "[-R] [-w] <rep> <path> ...", "Set the replication; -w waits for it.", "R w", 2, many, (*shell).setrep, false, leading},
		{"stat", "[format] <path> ...", "Print attributes: %a %A %b %F %g %n %o %r %u %x %X %y %Y.", "R", 1, many, (*shell).stat, true, leading},
		{"tail", "[-f] [-s <sleep interval>] <file>", "Print the last kilobyte; -f follows.", "f s=", 1, 1, (*shell).tail, false, leading},
		{"test", "-[defswrz] <path>", "Answer with the exit status.", "d e f s w r z", 1, 1, (*shell).test, false, leading},
		{"text", "[-ignoreCrc] <src> ...", "Print compressed files and SequenceFiles as text.", "ignoreCrc", 1, many, (*shell).text, false, leading},
		{"touch", "[-a] [-m] [-t yyyyMMdd:HHmmss] [-c] <path> ...", "Set times, and create what is missing.", "a m c t=", 1, many, (*shell).touch, false, leading},
		{"touchz", "<path> ...", "Create empty files.", "", 1, many, (*shell).touchz, false, leading},
		{"truncate", "[-w] <length> <path> ...", "Shorten files; -w waits for it.", "w", 2, many, (*shell).truncate, false, leading},
		{"usage", "[cmd ...]", "Show how commands are called.", "", 0, many, (*shell).help, false, anywhere},
	}
}

func deprecated(replacement, option string, run func(*shell, []string) error) func(*shell, []string) error {
	return func(s *shell, args []string) error {
		fmt.Fprintf(s.errOut, "%s: DEPRECATED: Please use '%s' instead.\n", s.name, replacement)
		s.options[option] = ""
		return run(s, args)
	}
}

func moveToLocal(*shell, []string) error {
	return errors.New("Option '-moveToLocal' is not implemented yet.")
}
