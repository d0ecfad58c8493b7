package conf

import (
	"errors"
	"os"
	"os/user"
	"runtime"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/principal"
)

const maxSubstitutions = 20

// expand replaces ${key}, ${env.NAME}, ${env.NAME:-fallback}, ${env.NAME-fallback} and Java's system properties in
// text. As in Configuration.substituteVars, it stops at the first variable that has no value, and leaves text alone
// if a variable names itself.
func (c *Conf) expand(text string) (string, error) {
	expanded := text
	for range maxSubstitutions {
		start, end := nextVariable(expanded)
		if start < 0 {
			return expanded, nil
		}
		value, ok := c.variable(expanded[start+2 : end-1])
		if !ok {
			return expanded, nil
		}
		if strings.Contains(value, expanded[start:end]) {
			return text, nil
		}
		expanded = expanded[:start] + value + expanded[end:]
	}
	return text, errors.New("Variable substitution depth too large: 20")
}

// nextVariable finds the first "${name}" whose name is not empty and has no space or dollar sign.
func nextVariable(text string) (start, end int) {
	for from := 0; ; {
		i := strings.Index(text[from:], "${")
		if i < 0 {
			return -1, -1
		}
		start, from = from+i, from+i+2
		length := strings.IndexAny(text[from:], "} $")
		if length < 0 {
			return -1, -1
		}
		if length > 0 && text[from+length] == '}' {
			return start, from + length + 1
		}
	}
}

func (c *Conf) variable(name string) (value string, ok bool) {
	if expression, isEnv := strings.CutPrefix(name, "env."); isEnv {
		value, ok = c.environmentVariable(expression)
		if ok && c.hideEnvironment {
			value = maskVariable(expression, value)
		}
	} else {
		value, ok = systemProperty(name)
	}
	if ok {
		return value, true
	}
	return c.Raw(name)
}

func (c *Conf) environmentVariable(expression string) (string, bool) {
	name, fallback, hasFallback := strings.Cut(expression, "-")
	if !hasFallback {
		return c.getenv(name)
	}
	name, emptyToo := strings.CutSuffix(name, ":")
	if value, ok := c.getenv(name); ok && (value != "" || !emptyToo) {
		return value, true
	}
	return fallback, true
}

// SetEnvironment makes ${env.NAME} read the given "NAME=value" pairs instead of the process's environment.
func (c *Conf) SetEnvironment(environ []string) { c.environ = append([]string{}, environ...) }

func (c *Conf) getenv(name string) (string, bool) {
	if c.environ == nil {
		return os.LookupEnv(name)
	}
	for _, pair := range slices.Backward(c.environ) {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value, true
		}
	}
	return "", false
}

// systemProperty gives those of Java's system properties that mean something without a JVM.
func systemProperty(name string) (string, bool) {
	switch name {
	case "user.name":
		return OSUser(), true
	case "user.home":
		home, err := os.UserHomeDir()
		return home, err == nil
	case "user.dir":
		dir, err := os.Getwd()
		return dir, err == nil
	case "java.io.tmpdir":
		if runtime.GOOS == "linux" {
			return "/tmp", true // Java ignores TMPDIR there
		}
		return os.TempDir(), true
	case "file.separator":
		return string(os.PathSeparator), true
	case "path.separator":
		return string(os.PathListSeparator), true
	}
	return "", false
}

// User returns the name that Hadoop's simple authentication uses: HADOOP_USER_NAME, or else the OS user. Of a name
// such as ann@example.com it keeps ann, as servers do (HadoopKerberosName).
func User() string {
	name := os.Getenv("HADOOP_USER_NAME")
	if name == "" {
		name = OSUser()
	}
	return principal.Short(name)
}

// OSUser returns the name of the user who runs the process, without a Windows domain. Like Java's user.name, it is
// "?" for a user id that has no name.
func OSUser() string {
	current, err := user.Current()
	if err != nil {
		return "?"
	}
	return current.Username[strings.LastIndexByte(current.Username, '\\')+1:]
}
