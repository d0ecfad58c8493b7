package launch

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Java is a java command, as its launcher reads it.
type Java struct {
	MainClass  string
	Arguments  []string
	Options    []string
	Properties map[string]string // the -D options
	ClassPath  *ClassPath
	// MainSource is the jar or folder that supplies the main class.
	MainSource string

	classPathOption bool // the class path is not that of the environment
}

const jvmRefused = "\nError: Could not create the Java Virtual Machine.\nError: A fatal exception has occurred. Program will exit."

var (
	knownOption = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^-([-DX]|server$|client$|d64$|[ed]s?a|(en|dis)able|verbose|agent|javaagent:|splash:|showversion$|noverify$|verify|noclassgc$|m[sx]\d|ss\d)`)
	})
	heapSize = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^-Xm[sx]\d+[kKmMgGtT]?$`) })
)

// takesValue reports whether an option's value may be the next word.
func takesValue(name string) bool {
	return slices.Contains([]string{
		"-cp", "-classpath", "--class-path", "--add-opens", "--add-exports", "--add-modules", "--add-reads", "--limit-modules",
		"--enable-native-access",
	}, name)
}

// bypassesClassPath reports whether, with this option, the JVM runs no main class or may find it elsewhere.
func bypassesClassPath(name string) bool {
	return strings.HasPrefix(name, "-Xbootclasspath") || slices.Contains([]string{
		"-jar", "-m", "--module", "-p", "--module-path", "--upgrade-module-path", "--patch-module", "--source",
		"-version", "--version", "-help", "--help", "-h", "-?", "-Djava.ext.dirs", "-Djava.system.class.loader", "-XX:VMOptionsFile",
	}, name)
}

func parseJava(d *disk, words []string, environment map[string]string) (*Java, error) {
	java := &Java{Properties: map[string]string{}}
	classPath, lenient := environment["CLASSPATH"], slices.Contains(words, "-XX:+IgnoreUnrecognizedVMOptions")
	for ; len(words) > 0 && strings.HasPrefix(words[0], "-"); words = words[1:] {
		option := words[0]
		if takesValue(option) && len(words) > 1 {
			option, words = option+"="+words[1], words[1:]
		}
		switch name, value, _ := strings.Cut(option, "="); {
		case bypassesClassPath(name):
			return nil, errors.New("java is given " + name)
		case name == "-cp" || name == "-classpath" || name == "--class-path" || name == "-Djava.class.path":
			classPath, java.classPathOption = value, true
		case !lenient && !knownOption().MatchString(option):
			return nil, failf(1, "Unrecognized option: %s"+jvmRefused, option)
		default:
			if err := java.addOption(option); err != nil {
				return nil, err
			}
		}
	}
	if len(words) == 0 || strings.HasPrefix(words[0], "@") || strings.HasSuffix(words[0], ".java") {
		return nil, errors.New("java is given no main class")
	}
	java.MainClass, java.Arguments = strings.ReplaceAll(words[0], "/", "."), words[1:]
	java.ClassPath = newClassPath(d, classPath)
	return java, nil
}

func (j *Java) addOption(option string) error {
	switch {
	case strings.HasPrefix(option, "-Xmx") && !heapSize().MatchString(option):
		return failf(1, "Invalid maximum heap size: %s"+jvmRefused, option)
	case strings.HasPrefix(option, "-Xms") && !heapSize().MatchString(option):
		return failf(1, "Invalid initial heap size: %s"+jvmRefused, option)
	case strings.HasPrefix(option, "-D"):
		name, value, _ := strings.Cut(option[2:], "=")
		j.Properties[name] = value
	}
	j.Options = append(j.Options, option)
	return nil
}

// load looks for the main class, and for what it is known to need.
func (j *Java) load() error {
	for _, prefix := range []string{"java.", "jdk.", "sun.", "com.sun."} {
		if strings.HasPrefix(j.MainClass, prefix) {
			return nil // the JDK's own
		}
	}
	const notLoaded = "Error: Could not find or load main class %s\nCaused by: java.lang.%s: %s"
	var found bool
	if j.MainSource, found = j.ClassPath.Find(j.MainClass); !found {
		return j.explained(failf(1, notLoaded, j.MainClass, "ClassNotFoundException", j.MainClass))
	}
	for _, need := range needsOf(j.MainClass) {
		if _, found := j.ClassPath.Find(need.class); found {
			continue
		}
		internalName := strings.ReplaceAll(need.class, ".", "/")
		if need.super {
			return j.explained(failf(1, notLoaded, j.MainClass, "NoClassDefFoundError", internalName))
		}
		return j.explained(failf(1, "Exception in thread \"main\" java.lang.NoClassDefFoundError: %s\n"+
			"Caused by: java.lang.ClassNotFoundException: %s", internalName, need.class))
	}
	return nil
}

func (j *Java) explained(failure *Failure) *Failure {
	failure.Hint = j.ClassPath.Hint()
	return failure
}
