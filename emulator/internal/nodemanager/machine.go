package nodemanager

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/bobbin/bobbin/emulator/internal/env"
	"github.com/bobbin/bobbin/internal/launch"
)

// pretendedRoot stands for a root whose real name would break a launch script, such as one on Windows.
const pretendedRoot = "/tmp/hadoop"

// Machine is the disk and the software that a cluster's nodes share. It touches no file until a container starts.
type Machine struct {
	env        *env.Env
	hadoopHome string
	jars       []string

	// prepare returns nil once the fields below are set.
	prepare  func() error
	root     string // on this machine
	nodeRoot string // the same, as a Linux node calls it
	judge    *launch.Node
	linkJars func() error

	siteMu      sync.Mutex
	siteAddress env.Address

	logRootMu sync.Mutex
}

// NewMachine takes Hadoop from a list of jars, or else from hadoopHome. With neither, it is a described one.
func NewMachine(e *env.Env, hadoopHome string, jars []string) (*Machine, error) {
	m := &Machine{env: e, hadoopHome: hadoopHome}
	for _, jar := range expandWildcards(jars) {
		info, err := os.Stat(jar)
		if err == nil && !info.IsDir() { // a folder holds the user's own classes, which a job has to ship
			jar, err = filepath.Abs(jar)
			m.jars = append(m.jars, jar)
		}
		if err != nil {
			return nil, fmt.Errorf("the nodes' jars: %w", err)
		}
	}
	m.prepare = sync.OnceValue(m.findSoftware)
	m.linkJars = sync.OnceValue(m.layOutJars)
	return m, nil
}

// expandWildcards reads a class path as Java does: DIR/* is the jars in DIR, if there are any.
func expandWildcards(entries []string) (names []string) {
	for _, entry := range entries {
		dir, name := filepath.Split(entry)
		if name == "*" {
			found, _ := fs.Glob(os.DirFS(filepath.Clean(dir)), "*.jar")
			for _, jar := range found {
				names = append(names, dir+jar)
			}
		} else if entry != "" {
			names = append(names, entry)
		}
	}
	return names
}

// OtherHomesKey lists further folders that the launch checks take to hold Apache's tarball.
const OtherHomesKey = "bobbin.hadoop-homes"

func isPlain(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("/._-+@", r)
}

func (m *Machine) findSoftware() (err error) {
	if m.root, err = m.env.Scratch.Dir(); err != nil {
		return err
	}
	m.nodeRoot = m.root
	if runtime.GOOS == "windows" || strings.ContainsFunc(m.root, func(r rune) bool { return !isPlain(r) }) {
		m.nodeRoot = pretendedRoot
	}
	software := launch.Local(m.hadoopHome)
	if len(m.jars) > 0 {
		software.Installed = false // the built-in master and stubs work whichever jars are in the list
		software.SetHadoopHome(m.nodePath("hadoop"))
	}
	software.Variables["HADOOP_CONF_DIR"] = m.nodePath("conf")
	software.Variables["YARN_CONF_DIR"] = m.nodePath("conf")
	software.OtherHomes = append(software.OtherHomes, m.env.Conf.Reader().Strings(OtherHomesKey)...)
	m.judge = launch.NewNode(software, m.env.Conf)
	m.judge.SharedDisk, m.judge.Root = m.env.SharedDisk, m.nodeRoot
	return nil
}

// osPath gives the name on this machine of a slash-separated path below the root.
func (m *Machine) osPath(relative string) (string, error) {
	if err := m.prepare(); err != nil {
		return "", err
	}
	return filepath.Join(m.root, filepath.FromSlash(relative)), nil
}

// nodePath gives its name in a launch script.
func (m *Machine) nodePath(relative string) string { return m.nodeRoot + "/" + relative }

// realNames replaces the pretended root in a variable or an argument.
func (m *Machine) realNames(text string) string {
	return strings.ReplaceAll(text, m.nodeRoot+"/", m.root+string(filepath.Separator))
}

// writeSiteFiles fills the containers' HADOOP_CONF_DIR, again when the cluster has been given a new address.
func (m *Machine) writeSiteFiles() error {
	m.siteMu.Lock()
	defer m.siteMu.Unlock()
	address := m.env.Address(env.NameNodeRPC)
	if address == m.siteAddress {
		return nil
	}
	dir, err := m.env.Scratch.Dir("conf")
	if err == nil {
		err = m.env.Site().WriteDir(dir)
	}
	if err == nil {
		m.siteAddress = address
	}
	return err
}

// verdict judges a launch. A list of jars may have classes that Apache's tarball lacks, so it gets a second look.
func (m *Machine) verdict(c launch.Container) *launch.Verdict {
	verdict := m.judge.Judge(c)
	if verdict.Failure == nil || verdict.Java == nil || len(m.jars) == 0 || runtime.GOOS == "windows" || m.linkJars() != nil {
		return verdict
	}
	withJars := *m.judge
	withJars.Installed = true
	return withJars.Judge(c)
}

// layOutJars links the listed jars into the folders where Apache's tarball has them.
func (m *Machine) layOutJars() error {
	for i, jar := range m.jars {
		name := filepath.Base(jar)
		dir, err := m.env.Scratch.Dir("hadoop", "share", "hadoop", jarFolder(name))
		if err != nil {
			return err
		}
		err = os.Symlink(jar, filepath.Join(dir, name))
		if os.IsExist(err) { // Maven's groups may share an artifact's name
			err = os.Symlink(jar, filepath.Join(dir, fmt.Sprintf("%d-%s", i, name)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func jarFolder(name string) string {
	for _, part := range [][2]string{
		{"common", "common"}, {"hdfs", "hdfs"}, {"yarn", "yarn"}, {"mapreduce", "mapreduce"}, {"streaming", "tools/lib"},
	} {
		if strings.HasPrefix(name, "hadoop-"+part[0]+"-") {
			return part[1]
		}
	}
	return "common/lib"
}

// missingHadoop says why Java containers find no Hadoop, and is empty if they do.
func (m *Machine) missingHadoop() string {
	const cure = "set HADOOP_HOME to an unpacked Apache Hadoop, or give the emulator Hadoop's jars (--jars, Config.Jars)"
	switch {
	case m.judge.Installed || len(m.jars) > 0:
		return ""
	case m.hadoopHome != "":
		return fmt.Sprintf("the nodes have no Hadoop, for %s has no share/hadoop/common/hadoop-common-*.jar: %s", m.hadoopHome, cure)
	}
	return "the nodes have no Hadoop: " + cure
}
