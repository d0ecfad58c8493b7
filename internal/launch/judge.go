package launch

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Verdict is what would happen to a launch, up to the moment when a main method starts. It has a Failure, or a Java
// that starts, or else says why only running it can tell.
type Verdict struct {
	Script *Script
	// Environment and Command are what the process would get, as far as the launch came.
	Environment map[string]string
	Command     []string
	// Stdout and Stderr are the files to which it would write.
	Stdout, Stderr string
	// Java is set for a java command with a main class, even one that is not found.
	Java     *Java
	Failure  *Failure
	Unjudged string

	frame frame
}

// Starts reports whether a JVM would reach its main method.
func (v *Verdict) Starts() bool { return v.Java != nil && v.Failure == nil }

// QuickenMapReduce gives a MapReduce master or task only the JVM's quick compiler, with which a short life takes half
// the CPU. The option comes first, so that a job's own can override it.
func (v *Verdict) QuickenMapReduce() {
	if v.Starts() && (v.Java.MainClass == MapReduceMaster || v.Java.MainClass == MapReduceTask) {
		command := &v.Script.lines[len(v.Script.lines)-1].text
		*command = strings.Replace(*command, "/bin/java ", "/bin/java -XX:TieredStopAtLevel=1 ", 1)
	}
}

// HideClientFiles takes out of the class path what only this machine has. A real JVM would find classes there that a
// job has not shipped.
func (v *Verdict) HideClientFiles() {
	if !v.Starts() {
		return
	}
	const note = " # bobbin: without what a node would lack"
	shipped := func(entries []string) (classPath string, changed bool) {
		kept := slices.DeleteFunc(slices.Clone(entries), v.Java.ClassPath.isClientOnly)
		return strings.Join(kept, ":"), len(kept) < len(entries)
	}
	last := len(v.Script.lines) - 1
	if classPath, changed := shipped(v.Java.ClassPath.Entries); changed && (v.Java.classPathOption || len(v.frame.before) > 0) {
		main := len(v.Command) - len(v.Java.Arguments) - 1 // of several such options, the last one counts
		words := slices.Insert(slices.Clone(v.Command), main, "-cp", classPath)
		v.Script.lines[last].text = `exec /bin/bash -c "` + escape(v.frame.around(words)) + `"` + note
	}
	if classPath, changed := shipped(strings.Split(v.Environment["CLASSPATH"], ":")); changed {
		v.Script.lines = slices.Insert(v.Script.lines, last, line{exportLine("CLASSPATH", escape(classPath)) + note, housekeeping})
	}
}

// Failure is how bash or the JVM would give up.
type Failure struct {
	ExitCode int
	// Message is what it would write to the verdict's Stderr.
	Message string
	// Hint is our own explanation, where the emulator's nodes differ from the machine that they run on.
	Hint string
}

func (f *Failure) Error() string { return strings.TrimSpace(f.Message) }

func failf(exitCode int, format string, args ...any) *Failure {
	return &Failure{ExitCode: exitCode, Message: fmt.Sprintf(format, args...) + "\n"}
}

// Judge follows a launch through its script, its command and the JVM's search for the main class.
func (n *Node) Judge(c Container) *Verdict {
	v := &Verdict{Script: n.Script(c), Stdout: c.LogDir + "/" + PrelaunchOut, Stderr: c.LogDir + "/" + PrelaunchErr}
	if err := v.follow(&disk{node: n, workDir: c.WorkDir, files: c.Files}); err != nil && !errors.As(err, &v.Failure) {
		v.Unjudged = err.Error()
	}
	return v
}

func (v *Verdict) follow(d *disk) error {
	sh := newShell(d, v.Script.Environ)
	v.Environment = sh.variables
	text, err := sh.runScript(v.Script)
	if err != nil {
		return err
	}
	stdout, stderr := v.Stdout, v.Stderr
	if v.Command, err = sh.runCommand(text, &stdout, &stderr); err != nil {
		return err
	}
	if strings.HasPrefix(v.Command[0], "%") { // bash takes it for a job, and redirects nothing
		return failf(1, "/bin/bash: line 1: fg: no job control")
	}
	v.Stdout, v.Stderr, v.frame = stdout, stderr, sh.frame
	switch program := v.Command[0]; {
	case path.Base(program) != "java":
		return errors.New("the command is not java")
	case program != "java" && !d.hasJava(program):
		return failf(127, "/bin/bash: line 1: %s: No such file or directory", program)
	}
	if v.Java, err = parseJava(d, v.Command[1:], v.Environment); err != nil {
		return err
	}
	return v.Java.load()
}
