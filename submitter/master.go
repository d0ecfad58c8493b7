package submitter

import (
	"cmp"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/internal/mrlaunch"
)

// moduleFlags is what a node of Hadoop 3.4 puts for <ADD_OPENS> on Java 17. An older node would hand that word to its
// shell, so the flags travel in JDK_JAVA_OPTIONS, which Java 8 ignores.
const moduleFlags = "--add-opens=java.base/java.lang=ALL-UNNAMED --add-exports=java.base/sun.net.dns=ALL-UNNAMED " +
	"--add-exports=java.base/sun.net.util=ALL-UNNAMED"

// launch builds the command and the environment of a job's MRAppMaster.
type launch struct {
	job      *conf.Conf
	settings *conf.Reader
	env      mrlaunch.Environment
	clientOS string

	// stockWindows does as Hadoop's client does on Windows. Unless it is told to be cross-platform, that client also
	// writes windowsSyntax, where all others write what any node translates.
	stockWindows, windowsSyntax bool
}

func (s *submission) describeMaster(m *shipment) error {
	l := launch{job: s.job, settings: s.job.Reader(), env: mrlaunch.Environment{}, clientOS: s.goos, stockWindows: s.mimicWindows}
	l.windowsSyntax = s.mimicWindows && !l.settings.Bool("mapreduce.app-submission.cross-platform", false)
	if !l.stockWindows { // that client sends the master the site's class path as it is
		s.set(frameworkClassPathKey, l.completeFrameworkClassPath())
	}
	l.setClassPath(m)
	l.setEnvironment()
	s.set(frameworkClassPathKey, l.completeFrameworkClassPath())
	s.context.Master.Commands, s.context.Master.Environment = []string{l.command()}, l.env
	return l.settings.Err()
}

func (l *launch) variable(name string) string {
	if l.windowsSyntax {
		return "%" + name + "%"
	}
	return "{{" + name + "}}"
}

func (l *launch) separator() string {
	if l.windowsSyntax {
		return ";"
	}
	return "<CPS>"
}

func (l *launch) command() string {
	r := l.settings
	logSize := r.Int64(masterKeys+"container.log.limit.kb", 0) << 10
	words := []string{
		l.variable("JAVA_HOME") + "/bin/java",
		"-Djava.io.tmpdir=" + l.variable("PWD") + "/tmp",
		"-Dlog4j.configuration=" + path.Base(strings.ReplaceAll(cmp.Or(r.Trimmed(log4jKey, ""), "container-log4j.properties"), `\`, "/")),
		"-Dyarn.app.container.log.dir=<LOG_DIR>",
		"-Dyarn.app.container.log.filesize=" + strconv.FormatInt(logSize, 10),
	}
	appender := "CLA"
	if backups := r.Int(masterKeys+"container.log.backups", 0); logSize > 0 && backups > 0 {
		words, appender = append(words, "-Dyarn.app.container.log.backups="+strconv.Itoa(backups)), "CRLA"
	}
	words = append(words, "-Dhadoop.root.logger="+r.String(masterKeys+"log.level", "INFO")+","+appender, "-Dhadoop.root.logfile=syslog",
		r.String(masterKeys+"admin-command-opts", ""), r.String(masterKeys+"command-opts", "-Xmx1024m"))
	if l.stockWindows && l.opensModules() {
		words = append(words, "<ADD_OPENS>")
	}
	if r.Bool(masterKeys+"profile", false) {
		words = append(words, strings.Replace(r.String(masterKeys+"profile.params", l.job.Get("mapreduce.task.profile.params")), "%s", "<LOG_DIR>/profile.out", 1))
	}
	words = append(words, "org.apache.hadoop.mapreduce.v2.app.MRAppMaster", "1><LOG_DIR>/stdout", "2><LOG_DIR>/stderr")
	return strings.Join(words, " ") + " "
}

func (l *launch) opensModules() bool {
	return l.settings.Bool("mapreduce.jvm.add-opens-as-default", true)
}

func (l *launch) add(name string, entries ...string) {
	l.env.Append(name, strings.Join(entries, l.separator()), l.separator())
}

func (l *launch) setEnvironment() {
	l.env["SHELL"] = l.settings.String("mapreduce.admin.user.shell", "/bin/bash")
	l.add("LD_LIBRARY_PATH", l.variable("PWD"))
	adminDefault := "LD_LIBRARY_PATH={{HADOOP_COMMON_HOME}}/lib/native"
	if l.stockWindows {
		adminDefault = ""
	}
	const adminKey, userKey = masterKeys + "admin.user.env", masterKeys + "env"
	l.env.AppendSetting(l.job, adminKey, l.settings.String(adminKey, adminDefault), l.separator(), l.clientVariable)
	l.env.AppendSetting(l.job, userKey, l.settings.String(userKey, ""), l.separator(), l.clientVariable)
	if !l.stockWindows && l.opensModules() {
		l.env["JDK_JAVA_OPTIONS"] = strings.TrimSpace(moduleFlags + " " + l.env["JDK_JAVA_OPTIONS"])
	}
}

// clientVariable is what $NAME becomes in the master's environment. Hadoop takes the client's value, or else nothing.
// Here the node gets to expand a variable that the client lacks, and all of them for a client on Windows, whose paths
// would mean nothing there.
func (l *launch) clientVariable(name string) string {
	if l.stockWindows {
		return "$" + name
	}
	if value, ok := os.LookupEnv(name); ok && l.clientOS != "windows" {
		return value
	}
	return l.variable(name)
}
