package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Where a described node has its software.
const (
	DescribedHadoop = "/opt/hadoop"
	describedJava   = "/usr/lib/jvm/default-java"
)

// Software is the Java and the Hadoop of a node.
type Software struct {
	// Variables is the NodeManager's own environment.
	Variables map[string]string
	// Installed says that Hadoop's jars are read from this machine's disk. Otherwise HADOOP_HOME is taken to hold
	// Apache's tarball.
	Installed bool
	// OtherHomes are further folders that are taken to hold Apache's tarball.
	OtherHomes []string
	// OldJava is a Java below 17, for which <ADD_OPENS> stands for nothing.
	OldJava bool
}

func hadoopHomeNames() []string {
	return []string{"HADOOP_HOME", "HADOOP_COMMON_HOME", "HADOOP_HDFS_HOME", "HADOOP_YARN_HOME", "HADOOP_MAPRED_HOME"}
}

// Described is a well set-up node that owes nothing to this machine.
func Described() Software {
	s := Software{Variables: map[string]string{
		"JAVA_HOME": describedJava, "PATH": "/usr/local/bin:/usr/bin:/bin", "HADOOP_CONF_DIR": DescribedHadoop + "/etc/hadoop",
		"MALLOC_ARENA_MAX": "4",
	}}
	s.SetHadoopHome(DescribedHadoop)
	return s
}

// Local is a node with this process's environment and Java, and with the Hadoop in hadoopHome if that has one.
// On Windows, whose paths and programs mean nothing to a Linux node, it is a described one.
func Local(hadoopHome string) Software {
	s := Described()
	if runtime.GOOS == "windows" {
		return s
	}
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if value != "" {
			s.Variables[name] = value
		}
	}
	s.SetHadoopHome(DescribedHadoop)
	if home, err := filepath.Abs(hadoopHome); hadoopHome != "" && err == nil && hasHadoop(home) {
		s.Installed = true
		s.SetHadoopHome(home)
	}
	s.findJava()
	return s
}

// SetHadoopHome points all of Hadoop's home variables at one folder.
func (s *Software) SetHadoopHome(home string) {
	for _, name := range hadoopHomeNames() {
		s.Variables[name] = home
	}
}

// hasHadoop knows only the layout of Apache's tarball, which is what the default class paths name.
func hasHadoop(home string) bool {
	entries, _ := os.ReadDir(filepath.Join(home, "share", "hadoop", "common"))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return jarIs(entry.Name(), "hadoop-common") })
}

func (s *Software) findJava() {
	if os.Getenv("JAVA_HOME") == "" {
		java, err := exec.LookPath("java")
		if err == nil {
			java, err = filepath.EvalSymlinks(java)
		}
		if err != nil {
			return
		}
		s.Variables["JAVA_HOME"] = filepath.Dir(filepath.Dir(java))
	}
	s.OldJava = isOldJava(s.Variables["JAVA_HOME"])
}

func isOldJava(home string) bool {
	if _, err := os.Stat(filepath.Join(home, "lib", "rt.jar")); err == nil {
		return true // the jre folder of Java 8, which has no release file
	}
	release, _ := os.ReadFile(filepath.Join(home, "release"))
	_, version, found := strings.Cut(string(release), `JAVA_VERSION="`)
	return found && (version < "17" || version[0] == '9')
}
