package launch

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
)

// disk is the files that a container would see on its node.
type disk struct {
	node    *Node
	workDir string
	files   fs.FS
}

// area is the part of a node's disk in which a path lies.
type area int

const (
	absent area = iota
	inContainer
	inDescribedHadoop
	inInstalledHadoop
	onThisMachine
)

func (d *disk) absolute(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(d.workDir, name)
}

// Within returns the slash-separated name relative to dir, if it lies there.
func Within(dir, name string) (relative string, ok bool) {
	if dir == "" {
		return "", false
	}
	dir, name = path.Clean(dir), path.Clean(name)
	if name == dir {
		return ".", true
	}
	return strings.CutPrefix(name, dir+"/")
}

// locate gives the area of a path, and its name there.
func (d *disk) locate(name string) (area, string) {
	name = d.absolute(name)
	if relative, ok := Within(d.workDir, name); ok {
		if d.files == nil {
			return absent, ""
		}
		return inContainer, relative
	}
	for _, variable := range hadoopHomeNames() {
		if relative, ok := Within(d.node.Variables[variable], name); ok && !d.node.Installed {
			return inDescribedHadoop, relative
		} else if ok {
			return inInstalledHadoop, name
		}
	}
	for _, home := range d.node.OtherHomes {
		if relative, ok := Within(home, name); ok {
			return inDescribedHadoop, relative
		}
	}
	if d.node.Installed && d.leadsIntoHadoop(name) {
		return inInstalledHadoop, name
	}
	if _, ok := Within(d.node.Variables["JAVA_HOME"], name); (ok || d.node.SharedDisk) && runtime.GOOS != "windows" {
		return onThisMachine, name
	}
	return absent, ""
}

// leadsIntoHadoop knows Hadoop's home by its other names: /opt/hadoop is often a link to a versioned folder.
func (d *disk) leadsIntoHadoop(name string) bool {
	target, err := filepath.EvalSymlinks(name)
	home, _ := filepath.EvalSymlinks(d.node.Variables["HADOOP_HOME"])
	_, ok := Within(home, target)
	return err == nil && ok
}

func (d *disk) open(name string) (fs.File, error) {
	switch area, name := d.locate(name); area {
	case inContainer:
		return d.files.Open(name)
	case inInstalledHadoop, onThisMachine:
		return os.Open(name)
	}
	return nil, fs.ErrNotExist
}

func (d *disk) stat(name string) (fs.FileInfo, error) {
	switch area, name := d.locate(name); area {
	case inContainer:
		return fs.Stat(d.files, name)
	case inInstalledHadoop, onThisMachine:
		return os.Stat(name)
	}
	return nil, fs.ErrNotExist
}

func (d *disk) readDir(name string) ([]fs.DirEntry, error) {
	switch area, name := d.locate(name); area {
	case inContainer:
		return fs.ReadDir(d.files, name)
	case inInstalledHadoop, onThisMachine:
		return os.ReadDir(name)
	}
	return nil, fs.ErrNotExist
}

// hasJava accepts the node's own Java, a shipped one, and any other that this machine has.
func (d *disk) hasJava(program string) bool {
	if path.Clean(program) == path.Join(d.node.Variables["JAVA_HOME"], "bin/java") {
		return true
	}
	if area, _ := d.locate(program); area == inContainer || !path.IsAbs(program) {
		_, err := d.stat(program)
		return err == nil
	}
	_, err := os.Stat(program)
	return err == nil
}
