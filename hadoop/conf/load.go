package conf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

var errNoSiteFiles = errors.New("no core-site.xml, mapred-site.xml, yarn-site.xml or hdfs-site.xml")

// Load reads the site files in dir as a job client does: core, mapred, yarn, hdfs, each after its own defaults. A
// folder that has none of them is an error.
func Load(dir string) (*Conf, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("configuration folder: %w", err)
	}
	c := New()
	c.dir = dir
	for i := range len(readingOrder) {
		path := filepath.Join(dir, family(readingOrder[i]).siteFile())
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		c.files = append(c.files, path)
		properties, err := parseFile(path, dir)
		if err != nil {
			return nil, err
		}
		for _, p := range properties {
			c.addSiteProperty(p, readingOrder[i+1:])
		}
	}
	if c.files == nil {
		return nil, fmt.Errorf("configuration folder %s has %w", dir, errNoSiteFiles)
	}
	return c, nil
}

// FromEnv loads the folder named by HADOOP_CONF_DIR, else by YARN_CONF_DIR, else that of the installation in
// HADOOP_HOME. With none of them it returns the defaults, and Dir is "".
func FromEnv() (*Conf, error) {
	for _, variable := range []string{"HADOOP_CONF_DIR", "YARN_CONF_DIR"} {
		if dir := os.Getenv(variable); dir != "" {
			c, err := Load(dir)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", variable, err)
			}
			return c, nil
		}
	}
	if home := os.Getenv("HADOOP_HOME"); home != "" {
		// On Windows, HADOOP_HOME often holds only winutils.exe, so one without site files is no error.
		for _, dir := range []string{filepath.Join(home, "etc", "hadoop"), filepath.Join(home, "conf")} {
			if found, _ := fs.Glob(os.DirFS(dir), "*-site.xml"); len(found) == 0 {
				continue
			}
			if c, err := Load(dir); !errors.Is(err, errNoSiteFiles) {
				return c, err
			}
		}
	}
	return New(), nil
}

// AddFile lays an XML file over c, as Hadoop's -conf does. Final values and those set by hand stay. After an error, c
// is unchanged.
func (c *Conf) AddFile(path string) error {
	err := c.addAll(parseFile(path, c.dir))
	if err == nil {
		c.files = append(c.files, path)
	}
	return err
}

// AddXML is AddFile for a document that is not on this disk, such as a job.xml. It may include no other file.
func (c *Conf) AddXML(name string, data []byte) error {
	return c.addAll(parseDocument(name, data))
}

func (c *Conf) addAll(properties []property, err error) error {
	if err != nil {
		return err
	}
	for _, p := range properties {
		for _, key := range currentNames(p.name) {
			c.add(key, p)
		}
	}
	return nil
}

// addSiteProperty adds a property of a site file. The defaults of later families are not read yet: they will replace
// it unless it is final.
func (c *Conf) addSiteProperty(p property, laterFamilies string) {
	for _, key := range currentNames(p.name) {
		old, _ := c.findCurrent(key)
		switch defaultIsLater := strings.ContainsAny(defaultFamilies(key), laterFamilies); {
		case !defaultIsLater || old.final && !old.isDefault:
			c.add(key, p)
		case p.final:
			c.put(key, entry{value: p.value, origin: p.origin, final: true, absent: !p.hasValue})
		case p.hasValue:
			c.lost = append(c.lost, Override{Key: key, Value: p.value, Origin: p.origin, By: old.origin, ByDefault: true})
		}
	}
}

func (c *Conf) add(key string, p property) {
	old, had := c.findCurrent(key)
	differs := p.hasValue && p.value != old.value
	if old.final || old.byHand || !p.hasValue {
		if old.final && differs {
			c.lost = append(c.lost, Override{Key: key, Value: p.value, Origin: p.origin, By: old.origin, ByFinal: true})
		}
		if p.final && !old.final {
			old.final, old.absent = true, !had
			c.put(key, old)
		}
		return
	}
	if had && !old.isDefault && differs {
		c.lost = append(c.lost, Override{Key: key, Value: old.value, Origin: old.origin, By: p.origin})
	}
	// A job.xml repeats every default and says so. They replace site values, yet stay defaults.
	if p.fromDefaults && !p.final {
		if had && old.isDefault && !differs {
			return
		}
		if builtIn, ok := defaultEntry(key); ok && builtIn.value == p.value {
			delete(c.entries, key)
			return
		}
	}
	c.put(key, entry{value: p.value, origin: p.origin, final: p.final})
}

// AsFiles returns a copy in which keys that were set by hand count as read from a file, so that later files replace them.
func (c *Conf) AsFiles() *Conf {
	clone := c.Clone()
	for key, e := range clone.entries {
		e.byHand = false
		clone.entries[key] = e
	}
	return clone
}
