package flink

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bobbin/bobbin/hadoop/yarn"
)

const (
	queueKey        = "yarn.application.queue"
	masterVCoresKey = "yarn.appmaster.vcores"
	slotsKey        = "taskmanager.numberOfTaskSlots"
	vcoresKey       = "yarn.containers.vcores"

	commandTemplate = "%java% %jvmmem% %jvmopts% %logging% %class% %args% %redirects%"
)

func (m Mode) entryPoint() (class, defaultName string) {
	const in = "org.apache.flink.yarn.entrypoint."
	switch m {
	case Application:
		return in + "YarnApplicationClusterEntryPoint", "Flink Application Cluster"
	case PerJob:
		return in + "YarnJobClusterEntrypoint", "Flink per-job cluster"
	}
	return in + "YarnSessionClusterEntrypoint", "Flink session cluster"
}

// describe reads from the configuration what YARN is to be asked for.
func (d *deployment) describe(r *reader) {
	d.jobManager = budgetJobManager(r)
	d.taskManager = yarn.Resource{
		MemoryMB: int64(budgetTaskManager(r, d.version) / mebibyte),
		VCores:   r.int(r.first(vcoresKey, slotsKey), 1),
	}
	d.replication = int(max(r.int("yarn.file-replication", 0), 0))
	d.command = d.startCommand(r)

	_, name := d.mode.entryPoint()
	d.submission = yarn.Submission{
		Name: cmp.Or(r.Get("yarn.application.name"), name), Type: cmp.Or(r.Get("yarn.application.type"), "Apache Flink"),
		Queue: r.Get(queueKey), NodeLabel: r.Get("yarn.application.node-label"),
		Priority: max(r.int("yarn.application.priority", 0), 0), Tags: splitTags(r.Get("yarn.tags")),
		Resource:    yarn.Resource{MemoryMB: int64(d.jobManager.process / mebibyte), VCores: r.int(masterVCoresKey, 1)},
		MaxAttempts: 1,
	}
	s := &d.submission
	if kind := r.Get(r.first("high-availability.type", "high-availability", "recovery.mode")); kind != "" &&
		!strings.EqualFold(kind, "none") && !strings.EqualFold(kind, "standalone") {
		s.MaxAttempts, s.KeepContainers = 2, true
		s.FailuresValidity = time.Duration(max(r.int64("yarn.application-attempt-failures-validity-interval", 10_000), 0)) * time.Millisecond
	}
	s.MaxAttempts = r.int("yarn.application-attempts", s.MaxAttempts)
	rolled := yarn.LogAggregation{RolledInclude: r.Get("yarn.rolled-logs.include-pattern"), RolledExclude: r.Get("yarn.rolled-logs.exclude-pattern")}
	if rolled != (yarn.LogAggregation{}) {
		s.LogAggregation = &rolled
	}
}

func splitTags(text string) (tags []string) {
	for tag := range strings.SplitSeq(text, ",") {
		if tag = strings.TrimSpace(tag); tag != "" {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// startCommand fills in the template. The options that the user gave are shell text, as they are to Flink.
func (d *deployment) startCommand(r *reader) string {
	class, _ := d.mode.entryPoint()
	options := javaOptions(d.config, d.version, "jobmanager")
	if d.version.AtLeast(1, 18) {
		options = append(options, ignoreUnknownOptions)
	}
	if d.login.krb5 != nil {
		options = append(options, "-Djava.security.krb5.conf="+krb5Name)
	}
	fill := strings.NewReplacer(
		"%java%", "$JAVA_HOME/bin/java",
		"%jvmmem%", d.jobManager.jvmOptions(),
		"%jvmopts%", strings.Join(options, " "),
		"%logging%", loggingOptions(r.Get(logFileKey)),
		"%class%", class,
		"%args%", d.jobManager.arguments(),
		"%redirects%", "1> <LOG_DIR>/jobmanager.out 2> <LOG_DIR>/jobmanager.err",
	)
	var words []string
	for word := range strings.SplitSeq(cmp.Or(r.Get("yarn.container-start-command-template"), commandTemplate), " ") {
		if word = fill.Replace(word); word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

const ignoreUnknownOptions = "-XX:+IgnoreUnrecognizedVMOptions"

// javaOptions gives the options for all of Flink's JVMs, then those for one role.
func javaOptions(c *Config, version Version, role string) (options []string) {
	keys := []string{"env.java.opts", "env.java.opts." + role}
	if version.AtLeast(1, 17) {
		keys[0] = c.first("env.java.opts.all", "env.java.opts")
	}
	if version.AtLeast(1, 19) {
		keys = []string{"env.java.default-opts.all", keys[0], "env.java.default-opts." + role, keys[1]}
	}
	for _, key := range keys {
		// A folded block of YAML ends in a line break, which would end the command.
		if value := strings.TrimSpace(strings.ReplaceAll(c.Get(key), "\n", " ")); value != "" {
			options = append(options, value)
		}
	}
	return options
}

func loggingOptions(configFile string) string {
	const logFile = `-Dlog.file="<LOG_DIR>/jobmanager.log" `
	switch filepath.Base(configFile) {
	case "log4j.properties":
		return logFile + "-Dlog4j.configuration=file:log4j.properties -Dlog4j.configurationFile=file:log4j.properties"
	case "logback.xml":
		return logFile + "-Dlogback.configurationFile=file:logback.xml"
	}
	return ""
}
