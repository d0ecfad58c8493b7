package launch

import (
	"archive/zip"
	"io"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/jar"
)

// ClassPath is where a JVM looks for classes. It opens jars only as it needs them, and is not safe for concurrent use.
type ClassPath struct {
	// Entries are the class path as written, split at colons.
	Entries []string
	// Imagined says that Find has found a class in a described Hadoop, where no real JVM would.
	Imagined bool

	disk    *disk
	sources []*source
	listed  map[string]bool
}

// source is a jar or a folder of classes.
type source struct {
	path    string
	area    area
	folder  bool
	classes map[string]bool // nil until the jar is read
}

func newClassPath(d *disk, text string) *ClassPath {
	c := &ClassPath{Entries: strings.Split(text, ":"), disk: d, listed: map[string]bool{}}
	for _, entry := range c.Entries {
		if entry == "*" || strings.HasSuffix(entry, "/*") {
			c.addJarsIn(d.absolute(strings.TrimSuffix(entry, "*")))
		} else {
			c.addEntry(d.absolute(entry)) // an empty entry is the working folder
		}
	}
	return c
}

func isJar(name string) bool {
	return strings.HasSuffix(name, ".jar") || strings.HasSuffix(name, ".JAR")
}

func (c *ClassPath) addJarsIn(dir string) {
	area, relative := c.disk.locate(dir)
	if area == inDescribedHadoop {
		for _, name := range describedIn(relative) {
			c.add(&source{path: dir + "/" + name, area: area})
		}
		return
	}
	entries, _ := c.disk.readDir(dir)
	for _, entry := range entries {
		if isJar(entry.Name()) {
			c.add(&source{path: dir + "/" + entry.Name(), area: area})
		}
	}
}

func (c *ClassPath) addEntry(name string) {
	area, relative := c.disk.locate(name)
	if area == inDescribedHadoop {
		isNamed := func(file string) bool { return jarIs(name, strings.TrimSuffix(file, ".jar")) }
		if slices.ContainsFunc(describedIn(path.Dir(relative)), isNamed) {
			c.add(&source{path: name, area: area})
		}
	} else if info, err := c.disk.stat(name); err == nil {
		c.add(&source{path: name, area: area, folder: info.IsDir()})
	}
}

func (c *ClassPath) add(s *source) {
	if !c.listed[s.path] {
		c.listed[s.path] = true
		c.sources = append(c.sources, s)
	}
}

// Sources are the jars and folders that exist on the node, in order, with wildcards expanded.
func (c *ClassPath) Sources() []string {
	paths := make([]string, len(c.sources))
	for i, s := range c.sources {
		paths[i] = s.path
	}
	return paths
}

// Find returns the jar or folder that supplies a class. A described Hadoop is known only by packages.
func (c *ClassPath) Find(class string) (string, bool) {
	file := strings.ReplaceAll(class, ".", "/") + ".class"
	// Reading all of an installed Hadoop's jars takes longer than a small job, so the usual jar is tried first.
	usual := usualJar(class)
	for _, thorough := range []bool{false, true} {
		for i := 0; i < len(c.sources); i++ { // a manifest may add more
			switch s := c.sources[i]; {
			case s.area == inDescribedHadoop:
				if jarIs(s.path, usual) {
					c.Imagined = true
					return s.path, true
				}
			case s.area == inInstalledHadoop && !thorough && !jarIs(s.path, usual):
			case s.area == inInstalledHadoop && !thorough && isWitness(class), c.has(s, file):
				return s.path, true
			}
		}
	}
	return "", false
}

func (c *ClassPath) has(s *source, file string) bool {
	if s.classes == nil && !s.folder {
		c.readJar(s)
	}
	if s.folder {
		_, err := c.disk.stat(s.path + "/" + file)
		return err == nil
	}
	return s.classes[file]
}

// readJar passes over a file that is no jar, as the JVM does.
func (c *ClassPath) readJar(s *source) {
	s.classes = map[string]bool{}
	file, err := c.disk.open(s.path)
	if err != nil {
		return
	}
	defer file.Close()
	info, err := file.Stat()
	content, ok := file.(io.ReaderAt)
	if err != nil || !ok || info.IsDir() {
		s.folder = err == nil && info.IsDir()
		return
	}
	entries, err := zip.NewReader(content, info.Size())
	if err != nil {
		return
	}
	s.classes = make(map[string]bool, len(entries.File))
	for _, entry := range entries.File {
		s.classes[entry.Name] = true
	}
	manifest, _ := jar.Manifest(entries)
	c.addReferences(path.Dir(s.path), manifest["class-path"])
}

// addReferences adds what a jar's Class-Path attribute names.
func (c *ClassPath) addReferences(dir, references string) {
	for _, reference := range strings.Fields(references) {
		if target, err := url.Parse(reference); err == nil {
			c.addEntry(path.Clean((&url.URL{Path: dir + "/"}).ResolveReference(target).Path))
		}
	}
}

// isClientOnly reports whether an entry names files that this machine has and a node does not.
func (c *ClassPath) isClientOnly(entry string) bool {
	name := strings.TrimSuffix(entry, "*")
	if area, _ := c.disk.locate(name); area != absent || !path.IsAbs(name) {
		return false
	}
	for _, own := range []string{c.disk.workDir, c.disk.node.Variables["HADOOP_CONF_DIR"], c.disk.node.Root} {
		if _, ok := Within(own, name); ok {
			return false
		}
	}
	_, err := os.Stat(name)
	return err == nil
}

// Hint explains why a class that this machine has may not be found, and is empty if there is no such reason.
func (c *ClassPath) Hint() string {
	at := slices.IndexFunc(c.Entries, c.isClientOnly)
	if at < 0 {
		return ""
	}
	return "the class path names " + c.Entries[at] + ", which this machine has but a node does not; " +
		"ship it as a resource, or start the emulator with --shared-disk"
}
