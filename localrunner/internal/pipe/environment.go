package pipe

import (
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
)

// Setting is a key of the configuration that differs from task to task.
type Setting struct{ Key, Value string }

// Environment is a job's configuration as variables.
type Environment struct {
	job       *conf.Conf
	limit     int
	variables []string
	perTask   []string // keys whose values may name a task's own settings
	added     []string // by -cmdenv
}

// NewEnvironment works out all that the job's tasks share.
func NewEnvironment(job *conf.Conf) *Environment {
	e := &Environment{job: job, limit: job.Reader().Int("stream.jobconf.truncate.limit", -1)}
	keys := job.Keys()
	e.variables = make([]string, 0, len(keys)*5/4)
	for _, key := range keys {
		if value := job.Get(key); strings.Contains(value, "${map") {
			e.perTask = append(e.perTask, key)
		} else {
			e.variables = e.appendSetting(e.variables, key, value)
		}
	}
	for pair := range strings.SplitSeq(job.Get("stream.addenvironment"), " ") {
		if strings.Index(pair, "=") > 0 {
			e.added = append(e.added, pair)
		}
	}
	return e
}

// For returns a task's environment: what it inherits, the job's settings, its own, and last those of -cmdenv.
func (e *Environment) For(inherited []string, own []Setting) []string {
	var variables []string
	for _, setting := range own {
		variables = e.appendSetting(variables, setting.Key, setting.Value)
	}
	if len(e.perTask) > 0 {
		task := e.job.Clone()
		for _, setting := range own {
			task.Set(setting.Key, setting.Value)
		}
		for _, key := range e.perTask {
			variables = e.appendSetting(variables, key, task.Get(key))
		}
	}
	return slices.Concat(inherited, e.variables, variables, e.added)
}

// appendSetting adds a variable for each of the key's names, the deprecated ones too.
func (e *Environment) appendSetting(variables []string, key, value string) []string {
	if e.limit >= 0 && len(value) > e.limit {
		characters := []rune(value)
		value = string(characters[:min(e.limit, len(characters))])
	}
	variables = append(variables, variable(key, value))
	for _, old := range conf.DeprecatedNames(key) {
		variables = append(variables, variable(old, value))
	}
	return variables
}

func variable(key, value string) string {
	var text strings.Builder
	text.Grow(len(key) + 1 + len(value))
	for _, r := range key {
		if lower := r | 0x20; (lower < 'a' || lower > 'z') && (r < '0' || r > '9') {
			r = '_'
		}
		text.WriteByte(byte(r))
	}
	text.WriteByte('=')
	text.WriteString(value)
	return text.String()
}
