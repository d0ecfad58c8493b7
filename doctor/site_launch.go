package doctor

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bobbin/bobbin/internal/mrlaunch"
)

const (
	masterMemoryKey = "yarn.app.mapreduce.am.resource.mb"
	masterOptsKey   = "yarn.app.mapreduce.am.command-opts"
	masterEnvKey    = "yarn.app.mapreduce.am.env"
	whitelistKey    = "yarn.nodemanager.env-whitelist"
	auxServicesKey  = "yarn.nodemanager.aux-services"
)

var (
	// A name with a dot is no shell variable.
	leftoverVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w[\w-]*\.[\w.-]+)\}`) })
	windowsVariable  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%([A-Z_]{3,})%`) })
	windowsDrive     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[A-Za-z]:\\`) })
)

// launchSettings examines what goes into containers' launch scripts.
func (s site) launchSettings() (findings Findings) {
	classPaths := []string{"yarn.application.classpath", "mapreduce.application.classpath"}
	ofMaster := []string{defaultFSKey, stagingKey, "mapreduce.application.framework.path", masterEnvKey, "yarn.app.mapreduce.am.admin.user.env", masterOptsKey, "yarn.app.mapreduce.am.admin-command-opts"}
	// The master expands these, and may have been given the property.
	ofTasks := []string{"mapreduce.admin.user.env", "mapreduce.map.env", "mapreduce.reduce.env", "mapreduce.map.java.opts", "mapreduce.reduce.java.opts", "mapreduce.admin.map.child.java.opts", "mapreduce.admin.reduce.child.java.opts"}
	for _, key := range slices.DeleteFunc(slices.Concat(classPaths, ofMaster, ofTasks), func(key string) bool { return !s.IsSet(key) }) {
		value, isClassPath := s.text(key), slices.Contains(classPaths, key)
		if strings.Contains(value, "${") {
			if match := leftoverVariable().FindStringSubmatch(value); match != nil {
				findings = append(findings, unresolved(match[1]).shownBy(s.evidence(key)...).warningUnless(!slices.Contains(ofTasks, key)))
			}
		}
		if !strings.ContainsAny(value, `%\;`) {
			continue
		}
		if windowsVariable().MatchString(value) || windowsDrive().MatchString(value) || isClassPath && strings.ContainsAny(value, `;\`) {
			findings = append(findings, s.writtenForWindows(key, isClassPath))
		}
	}
	return append(findings, s.heaps()...)
}

func (s site) writtenForWindows(key string, isClassPath bool) Finding {
	f := problem(WindowsSyntax, root, key+" is written for Windows, and goes to the nodes as it is.", "For Linux nodes, use their paths, forward slashes, {{VARIABLE}}, and commas between class path entries.").shownBy(s.evidence(key)...)
	if windowsDrive().MatchString(s.text(key)) {
		return f
	}
	portable := windowsVariable().ReplaceAllString(s.text(key), "{{$1}}")
	if isClassPath {
		portable = strings.NewReplacer(`\`, "/", ";", ",").Replace(portable)
	}
	return f.set(key, portable)
}

func (s site) heaps() (findings Findings) {
	check := func(memoryKey, optionsKey string, heap, container int64) {
		if heap*10 > container*9 && container > 0 && (s.IsSet(memoryKey) || s.IsSet(optionsKey)) {
			findings = append(findings, problem(ContainerMemoryKill, possible,
				fmt.Sprintf("A heap of %d MB leaves the JVM too little of its container of %d MB; the NodeManager kills it once the heap fills.", heap, container), "Enlarge the container, or lower -Xmx to 80% of it.").
				shownBy(s.evidence(memoryKey, optionsKey)...).set(memoryKey, heap*5/4).warning())
		}
	}
	if s.IsSet(masterMemoryKey) || s.IsSet(masterOptsKey) {
		// Containers are rounded up to a multiple of the minimum.
		step := max(1, s.Reader().Int64("yarn.scheduler.minimum-allocation-mb", 1))
		check(masterMemoryKey, masterOptsKey, mrlaunch.HeapMB(s.Get(masterOptsKey)), (s.Reader().Int64(masterMemoryKey, 0)+step-1)/step*step)
	}
	for _, task := range []mrlaunch.Task{mrlaunch.Map, mrlaunch.Reduce} {
		optionsKey := task.Key("java.opts")
		if !s.IsSet(optionsKey) {
			optionsKey = "mapred.child.java.opts"
		}
		check(task.Key("memory.mb"), optionsKey, mrlaunch.HeapMB(task.JavaOptions(s)), task.MemoryMB(s))
	}
	return findings
}

// nodeSettings examines keys that only NodeManagers read. What a node told us is sure; the client's copy may be stale.
func (s site) nodeSettings(fromNode map[string]Evidence) (findings Findings) {
	if !s.onYARN() {
		return nil
	}
	lacks := func(key, item string) (evidence Evidence, lacking, sure bool) {
		evidence, sure = fromNode[key]
		if !sure {
			evidence = Evidence{Source: cmp.Or(s.Origin(key).Source, "yarn-site.xml"), Line: s.Origin(key).Line, Key: key, Text: s.text(key)}
		}
		items := strings.FieldsFunc(evidence.Text, func(r rune) bool { return r == ',' || r <= ' ' })
		return evidence, !slices.Contains(items, item), sure
	}
	if evidence, lacking, sure := lacks(auxServicesKey, "mapreduce_shuffle"); lacking {
		f := noShuffle().shownBy(evidence).warningUnless(sure)
		if !sure {
			f.Cause = "If the nodes' yarn-site.xml is like this one, they do not run MapReduce's shuffle service."
		}
		findings = append(findings, f)
	}
	const home = "HADOOP_MAPRED_HOME"
	classPath := strings.Join(mrlaunch.FrameworkClassPath(s, func(name string) string { return name }), ",")
	given := strings.Contains(s.Get(masterEnvKey)+s.Get("yarn.app.mapreduce.am.admin.user.env")+s.Get("yarn.nodemanager.admin-env"), home+"=") || s.IsSet(masterEnvKey+"."+home)
	if evidence, lacking, _ := lacks(whitelistKey, home); lacking && !given && strings.Contains(classPath, home) {
		// bobbin's own submissions do without it.
		findings = append(findings, noMapredHome("The class path uses HADOOP_MAPRED_HOME, which containers do not get, so jobs from Hadoop's own client fail to start.").shownBy(evidence).warning())
	}
	return findings
}
