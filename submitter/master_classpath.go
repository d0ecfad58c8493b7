package submitter

import (
	"errors"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/mapreduce"
	"github.com/bobbin/bobbin/internal/mrlaunch"
)

const (
	frameworkPathKey      = "mapreduce.application.framework.path"
	frameworkClassPathKey = "mapreduce.application.classpath"
)

// completeFrameworkClassPath returns the site's places for MapReduce's jars, and those that Hadoop's client leaves the
// user to find: the stock whitelist keeps HADOOP_MAPRED_HOME from containers, and the streaming classes lie in tools.
// Entries that a node lacks do no harm.
func (l *launch) completeFrameworkClassPath() string {
	entries := l.settings.Strings(frameworkClassPathKey)
	add := func(entry string) {
		if !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	if l.frameworkName() == "" {
		for _, home := range []string{"{{HADOOP_MAPRED_HOME}}", "{{HADOOP_COMMON_HOME}}"} {
			add(home + "/share/hadoop/mapreduce/*")
			add(home + "/share/hadoop/mapreduce/lib/*")
		}
	}
	if mapreduce.IsStreaming(l.job) && l.job.Get(jarKey) == "" {
		for _, entry := range entries {
			if share, ok := strings.CutSuffix(entry, "/mapreduce/*"); ok {
				add(share + "/tools/lib/*")
			}
		}
	}
	return strings.Join(entries, ",")
}

// frameworkName is the folder into which the job's own copy of Hadoop is unpacked, if it has one.
func (l *launch) frameworkName() string {
	archive, err := mapreduce.ParseSideFile(l.settings.Trimmed(frameworkPathKey, ""))
	if err != nil {
		return ""
	}
	return archive.Name()
}

func (l *launch) setClassPath(m *shipment) {
	own := "CLASSPATH"
	if l.settings.Bool("mapreduce.job.classloader", false) {
		own = "APP_CLASSPATH"
	}
	l.add(own, l.variable("PWD"))
	if l.settings.Bool("mapreduce.job.user.classpath.first", false) {
		l.add(own, l.jobClassPath(m)...)
		l.add("CLASSPATH", l.hadoopClassPath()...)
	} else {
		l.add("CLASSPATH", l.hadoopClassPath()...)
		l.add(own, l.jobClassPath(m)...)
	}
}

func (l *launch) hadoopClassPath() []string {
	entries := mrlaunch.FrameworkClassPath(l.job, l.variable)
	if name := l.frameworkName(); !slices.ContainsFunc(entries, func(entry string) bool { return strings.Contains(entry, name) }) {
		l.settings.Reject(frameworkPathKey, errors.New("Could not locate MapReduce framework name '"+name+"' in "+frameworkClassPathKey))
	}
	if l.windowsSyntax && l.job.Get(frameworkClassPathKey) == "" {
		for i := len(entries) - 2; i < len(entries); i++ { // only MapReduce's two defaults have backslashes there
			entries[i] = strings.ReplaceAll(entries[i], "/", `\`)
		}
	}
	return entries
}

// jobClassPath names by themselves only the files that the wildcard, which takes jars, would miss.
func (l *launch) jobClassPath(m *shipment) []string {
	folder := l.variable("PWD") + "/"
	entries := []string{"job.jar/*", "job.jar/classes/", "job.jar/lib/*", folder + "*"}
	listed := append(l.settings.Strings("mapreduce.job.classpath.files"), l.settings.Strings("mapreduce.job.classpath.archives")...)
	for _, entry := range m.items {
		if !isJar(entry.name()) && (slices.Contains(listed, entry.Path.String()) || slices.Contains(listed, entry.Path.Path)) {
			entries = append(entries, folder+entry.name())
		}
	}
	return entries
}
