// Package doctor names the cause of a submission that failed, or would fail, and the cure. It examines site files
// (Site), a live cluster (Cluster), a job before it is sent (Job), an application (Application) and any client's
// output (Log). Every function returns its findings with the likeliest cause first.
package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/bobbin/bobbin/hadoop/conf"
)

// Family is a kind of failure. The ids are stable.
type Family string

// The families, most reported first.
const (
	ConfigNotLoaded           Family = "config-not-loaded"
	DataNodeUnreachable       Family = "datanode-unreachable"
	WrongEndpoint             Family = "wrong-endpoint"
	JarConflict               Family = "jar-conflict"
	WindowsSyntax             Family = "windows-syntax"
	StuckAccepted             Family = "stuck-accepted"
	StreamingCommandFailed    Family = "streaming-command-failed"
	StagingDenied             Family = "staging-denied"
	QueueRejected             Family = "queue-rejected"
	HAName                    Family = "ha-name"
	ContainerMemoryKill       Family = "container-memory-kill"
	RequestAboveLimit         Family = "request-above-limit"
	FrameworkClasspathMissing Family = "framework-classpath-missing"
	UserCodeMissing           Family = "user-code-missing"
	Kerberos                  Family = "kerberos"
	JobPaths                  Family = "job-paths"
	SafeMode                  Family = "safe-mode"
	JavaMismatch              Family = "java-mismatch"
	ClientUnreachable         Family = "client-unreachable"
	UnresolvedVariable        Family = "unresolved-variable"
	ResourceChanged           Family = "resource-changed"
	ShuffleServiceMissing     Family = "shuffle-service-missing"
	UntrustedCertificate      Family = "untrusted-certificate"
)

// Severity says how sure a finding is to stop a job.
type Severity string

// An Error stops jobs. A Warning may, or did no lasting harm.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one cause, what shows it, and what to do. It holds no secret and no control character.
type Finding struct {
	ID       Family     `json:"id"`
	Severity Severity   `json:"severity"`
	Cause    string     `json:"cause"`
	Evidence []Evidence `json:"evidence"`
	Cure     string     `json:"cure"`
	// Settings and Commands are the part of the cure that can be pasted.
	Settings []Setting `json:"settings,omitempty"`
	Commands []string  `json:"commands,omitempty"`

	weight int
}

// Evidence is a line of a log, a key of a site file, or a server's answer.
type Evidence struct {
	Source string `json:"source"`
	Line   int    `json:"line,omitempty"`
	Key    string `json:"key,omitempty"`
	Text   string `json:"text"`
}

// Setting is a key to set.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// OnCluster is true if the daemons must be restarted with it. Otherwise the client can pass it with -D.
	OnCluster bool `json:"onCluster,omitempty"`
}

// String is the setting as an option to paste, or with the cluster's file in which it belongs.
func (s Setting) String() string {
	if s.OnCluster {
		return fmt.Sprintf("%s=%s  # in the cluster's %s", s.Key, s.Value, conf.SiteFile(s.Key))
	}
	return "-D " + quote(s.Key+"="+s.Value)
}

// How well a finding explains a failure.
const (
	vague    = 10 // shown only if nothing better is
	possible = 30 // often the effect of another cause
	likely   = 50
	certain  = 70
	root     = 90 // known to bring on other families' symptoms
)

// Findings are sorted: errors before warnings, then the likeliest cause first.
type Findings []Finding

// HasError reports whether any finding is an error.
func (f Findings) HasError() bool {
	return slices.ContainsFunc(f, func(f Finding) bool { return f.Severity == Error })
}

func (f Findings) has(id Family) bool {
	return slices.ContainsFunc(f, func(f Finding) bool { return f.ID == id })
}

// String lays the findings out for a terminal.
func (f Findings) String() string {
	blocks := make([]string, len(f))
	for i, finding := range f {
		blocks[i] = finding.String()
	}
	return strings.Join(blocks, "\n")
}

// String lays the finding out for a terminal.
func (f Finding) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s [%s] %s\n", f.Severity, f.ID, f.Cause)
	for _, e := range f.Evidence {
		if e.Key != "" {
			e.Text = e.Key + " = " + e.Text
		}
		fmt.Fprintf(&text, "  %s: %s\n", conf.Origin{Source: e.Source, Line: e.Line}, e.Text)
	}
	fmt.Fprintf(&text, "  cure: %s\n", f.Cure)
	for _, s := range f.Settings {
		fmt.Fprintf(&text, "    %s\n", s)
	}
	for _, command := range f.Commands {
		fmt.Fprintf(&text, "    %s\n", command)
	}
	return text.String()
}

// Merge joins findings from several examinations into one sorted list. Of those with the same id and cause, one stays.
func Merge(lists ...Findings) Findings {
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(b.weight, a.weight))
	})
	merged := Findings{}
	for _, f := range all {
		f = f.safe()
		explained := f.weight <= vague && len(merged) > 0 && merged[0].Severity == Error && merged[0].weight > vague
		if !explained && !slices.ContainsFunc(merged, func(m Finding) bool { return m.ID == f.ID && m.Cause == f.Cause }) {
			merged = append(merged, f)
		}
	}
	return merged
}

func (f Finding) safe() Finding {
	f.Cause, f.Cure = printable(f.Cause), printable(f.Cure)
	f.Evidence, f.Settings, f.Commands = append([]Evidence{}, f.Evidence...), slices.Clone(f.Settings), slices.Clone(f.Commands)
	for i, e := range f.Evidence {
		f.Evidence[i] = Evidence{Source: printable(e.Source), Line: e.Line, Key: printable(e.Key), Text: printable(e.Text)}
	}
	for i, s := range f.Settings {
		f.Settings[i].Key, f.Settings[i].Value = printable(s.Key), printable(s.Value)
	}
	for i, command := range f.Commands {
		f.Commands[i] = printable(command)
	}
	return f
}

func printable(text string) string {
	return conf.MaskText(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsGraphic(r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.TrimSpace(text)))
}

// quote makes text one word of a shell command.
func quote(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("=./:,_-", r)
	}) {
		return text
	}
	quoted, err := syntax.Quote(text, syntax.LangBash)
	if err != nil {
		return "''"
	}
	return quoted
}

func problem(id Family, weight int, cause, cure string) Finding {
	return Finding{ID: id, Severity: Error, Cause: cause, Cure: cure, weight: weight}
}

func (f Finding) warning() Finding {
	f.Severity = Warning
	return f
}

func (f Finding) shownBy(evidence ...Evidence) Finding {
	f.Evidence = slices.Concat(f.Evidence, evidence)
	return f
}

func (f Finding) set(key string, value any) Finding {
	f.Settings = append(slices.Clip(f.Settings), Setting{Key: key, Value: fmt.Sprint(value)})
	return f
}

func (f Finding) setOnCluster(key string, value any) Finding {
	f = f.set(key, value)
	f.Settings[len(f.Settings)-1].OnCluster = true
	return f
}

func (f Finding) run(words ...string) Finding {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return f.paste(strings.Join(quoted, " "))
}

// paste adds a line of shell as it is, so the line must hold nothing from a log or a setting.
func (f Finding) paste(line string) Finding {
	f.Commands = append(slices.Clip(f.Commands), line)
	return f
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func (f Finding) warningUnless(stopsJobs bool) Finding {
	if stopsJobs {
		return f
	}
	return f.warning()
}
