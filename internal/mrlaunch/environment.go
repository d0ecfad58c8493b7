// Package mrlaunch works out, from a job's configuration, what MapReduce asks of a container: its class path, its
// environment and its size. The client does so for the master, and the master for the tasks.
package mrlaunch

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxExpanded stops variables that double one another. Linux starts no program with so much, so the launch fails anyway.
const maxExpanded = 6 << 20

// Settings are a job's configuration.
type Settings interface {
	Get(key string) string
	SetKeys() []string
}

// Environment is a container's variables, before the node expands them.
type Environment map[string]string

// Append adds an entry to a variable that is a list of paths, or sets any other.
func (e Environment) Append(name, value, separator string) {
	if earlier, ok := e[name]; ok {
		value = earlier + separator + value
	}
	e[name] = value
}

var (
	assignment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([A-Za-z_]\w*)=((?s).*)`) })
	reference  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$[A-Za-z_]\w*`) })
)

// AppendSetting adds the variables of a key such as mapreduce.map.env, as Apps.setEnvFromInputProperty does: those of
// list ("A=x,B=y"), which is the key's value or its fallback, and of the keys KEY.NAME. $NAME is expanded at once, from
// e or else by outer, which stands for the environment of the process that launches.
func (e Environment) AppendSetting(job Settings, key, list, separator string, outer func(name string) string) {
	given := map[string][]string{}
	for item := range strings.SplitSeq(list, ",") {
		if match := assignment().FindStringSubmatch(item); match != nil {
			given[match[1]] = append(given[match[1]], match[2])
		}
	}
	for _, set := range job.SetKeys() {
		if name, ok := strings.CutPrefix(set, key+"."); ok {
			given[name] = []string{job.Get(set)}
		}
	}
	expanded := 0
	expand := func(variable string) string {
		if expanded > maxExpanded {
			return variable
		}
		value, ok := e[variable[1:]]
		if !ok {
			value = outer(variable[1:])
		}
		expanded += len(value)
		return value
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		e.Append(name, reference().ReplaceAllStringFunc(strings.Join(given[name], separator), expand), separator)
	}
}

// FrameworkClassPath is the part of the class path that holds Hadoop, as in MRApps.setMRFrameworkClasspath. Where the
// job leaves it to the defaults, variable spells their variables, such as $NAME or {{NAME}}.
func FrameworkClassPath(job Settings, variable func(name string) string) []string {
	var entries []string
	if job.Get("mapreduce.application.framework.path") == "" {
		entries = listOr(job.Get("yarn.application.classpath"), slices.Concat(
			[]string{variable("HADOOP_CONF_DIR")},
			jarFolders(variable("HADOOP_COMMON_HOME"), "common"),
			jarFolders(variable("HADOOP_HDFS_HOME"), "hdfs"),
			jarFolders(variable("HADOOP_YARN_HOME"), "yarn"),
		))
	}
	return append(entries, listOr(job.Get("mapreduce.application.classpath"), jarFolders(variable("HADOOP_MAPRED_HOME"), "mapreduce"))...)
}

func jarFolders(home, project string) []string {
	return []string{home + "/share/hadoop/" + project + "/*", home + "/share/hadoop/" + project + "/lib/*"}
}

func listOr(list string, fallback []string) (entries []string) {
	for entry := range strings.SplitSeq(list, ",") {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	if entries == nil {
		return fallback
	}
	return entries
}
