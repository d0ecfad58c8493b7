package launch

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The files of every launch.
const (
	ScriptName   = "launch_container.sh"
	PrelaunchOut = "prelaunch.out"
	PrelaunchErr = "prelaunch.err"
)

const addOpens = "--add-opens=java.base/java.lang=ALL-UNNAMED --add-exports=java.base/sun.net.dns=ALL-UNNAMED " +
	"--add-exports=java.base/sun.net.util=ALL-UNNAMED"

// Script is a container's launch script, without the links to its resources.
type Script struct {
	// Environ is what bash starts with: the container's variables before any expansion, and nothing of the node's.
	Environ map[string]string

	lines []line
}

type line struct {
	text string
	kind lineKind
}

type lineKind int

const (
	housekeeping lineKind = iota // our own text, which cannot fail
	export
	command
)

// String is the script's text.
func (s *Script) String() string {
	var text strings.Builder
	for _, line := range s.lines {
		text.WriteString(line.text + "\n")
	}
	return text.String()
}

func (s *Script) add(kind lineKind, texts ...string) {
	for _, text := range texts {
		s.lines = append(s.lines, line{text, kind})
	}
}

// Script writes the script as ContainerLaunch does. The container's values and command go between double quotes as they
// are, so bash expands them.
func (n *Node) Script(c Container) *Script {
	s := &Script{Environ: n.withAdminEnv(c.Environment)}
	for name, value := range s.Environ {
		s.Environ[name] = n.expandMarkers(value, c.LogDir)
	}
	s.add(housekeeping, "#!/bin/bash", "", "set -o pipefail -e")
	s.add(export, exportLine("PRELAUNCH_OUT", escape(c.LogDir+"/"+PrelaunchOut)), exportLine("PRELAUNCH_ERR", escape(c.LogDir+"/"+PrelaunchErr)))
	s.add(housekeeping, `exec >"${PRELAUNCH_OUT}" 2>"${PRELAUNCH_ERR}"`, `echo "Setting up env variables"`)
	n.addExports(s, c)
	s.add(housekeeping, `echo "Launching container"`)
	s.add(command, `exec /bin/bash -c "`+n.expandMarkers(strings.Join(c.Commands, " "), c.LogDir)+`"`)
	return s
}

// addExports has three rounds: the whitelist, the NodeManager's variables, and the container's own.
func (n *Node) addExports(s *Script, c Container) {
	own := maps.Clone(s.Environ)
	given := append(slices.Clone(c.Given), Variable{"LOG_DIRS", c.LogDir}, Variable{"PWD", c.WorkDir})
	for _, variable := range given {
		s.Environ[variable.Name] = variable.Value
		delete(own, variable.Name)
	}
	for _, name := range n.Whitelist {
		_, overridden := s.Environ[name]
		if value, ok := n.Variables[name]; ok && !overridden {
			s.add(export, exportLine(name, escape(value)))
		}
	}
	for _, variable := range given {
		s.add(export, exportLine(variable.Name, escape(variable.Value)))
	}
	s.add(export, exportLine("JVM_PID", "$$"))
	for _, name := range byDependency(own) {
		s.add(export, exportLine(name, own[name]))
	}
}

func exportLine(name, value string) string { return "export " + name + `="` + value + `"` }

// escape keeps the node's own text literal between double quotes.
func escape(text string) string {
	for _, special := range []string{`\`, `"`, `$`, "`"} {
		text = strings.ReplaceAll(text, special, `\`+special)
	}
	return text
}

// expandMarkers replaces the forms that let a client on any OS write for any node.
func (n *Node) expandMarkers(text, logDir string) string {
	opens := addOpens
	if n.OldJava {
		opens = ""
	}
	for _, marker := range [][2]string{{"<LOG_DIR>", logDir}, {"<CPS>", ":"}, {"<ADD_OPENS>", opens}, {"{{", "$"}, {"}}", ""}} {
		text = strings.ReplaceAll(text, marker[0], marker[1])
	}
	return text
}

var references = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|\$(?:\{#?)?([A-Za-z_]\w*)`) })

// byDependency orders variables so that each follows those that its value refers to.
func byDependency(environment map[string]string) []string {
	order := make([]string, 0, len(environment))
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		value, ok := environment[name]
		if !ok || seen[name] {
			return
		}
		seen[name] = true
		for _, reference := range references().FindAllStringSubmatch(value, -1) {
			visit(reference[1])
		}
		order = append(order, name)
	}
	for _, name := range slices.Sorted(maps.Keys(environment)) {
		visit(name)
	}
	return order
}
