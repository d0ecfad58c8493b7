package flink

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/limit"
)

const (
	legacyFile = "flink-conf.yaml" // read up to 1.20; not YAML, despite its name
	yamlFile   = "config.yaml"     // read from 1.19
)

// Installation names the folders of a Flink distribution on this machine. With yarn.provided.lib.dirs, application
// mode and sessions need none of them.
type Installation struct {
	Home                        string
	ConfDir, LibDir, PluginsDir string // conf, lib and plugins in Home by default
}

// InstallationFromEnv reads FLINK_HOME, FLINK_CONF_DIR, FLINK_LIB_DIR and FLINK_PLUGINS_DIR.
// Without FLINK_HOME, the home is that of the flink command on PATH.
func InstallationFromEnv() Installation {
	home := os.Getenv("FLINK_HOME")
	if home == "" {
		if launcher, err := exec.LookPath("flink"); err == nil {
			if launcher, err = filepath.EvalSymlinks(launcher); err == nil {
				home = filepath.Dir(filepath.Dir(launcher))
			}
		}
	}
	return Installation{home, os.Getenv("FLINK_CONF_DIR"), os.Getenv("FLINK_LIB_DIR"), os.Getenv("FLINK_PLUGINS_DIR")}
}

func (i Installation) withDefaults() (Installation, error) {
	for name, dir := range map[string]*string{"conf": &i.ConfDir, "lib": &i.LibDir, "plugins": &i.PluginsDir} {
		if *dir == "" && i.Home == "" {
			continue
		}
		var err error
		if *dir, err = filepath.Abs(cmp.Or(*dir, filepath.Join(i.Home, name))); err != nil {
			return i, err
		}
	}
	return i, nil
}

// Config is Flink's configuration, with the installation that it belongs to.
type Config struct {
	install  Installation
	file     string // the path that was read, if any
	settings map[string]setting
}

// setting is a value in a form that either file format can write.
type setting struct {
	text     string
	items    []string // not nil for a list
	fromFile bool
}

// LoadConfig reads the configuration file that the installation's Flink would read. With no configuration folder at
// all, the JobManager and TaskManagers get the memory that Flink's stock file gives them.
func LoadConfig(install Installation) (*Config, error) {
	install, err := install.withDefaults()
	if err != nil {
		return nil, err
	}
	c := &Config{install: install, settings: map[string]setting{}}
	if install.ConfDir == "" {
		c.settings[jobManagerMemory+processSize] = setting{text: "1600m", fromFile: true}
		c.settings[taskManagerMemory+processSize] = setting{text: "1728m", fromFile: true}
		return c, nil
	}
	names := []string{legacyFile, yamlFile}
	if dists, _ := localDists(install.LibDir); len(dists) == 1 {
		if version, ok := versionInName(filepath.Base(dists[0])); ok {
			names = version.configFiles()
		}
	}
	for _, name := range names {
		c.file = filepath.Join(install.ConfDir, name)
		if err := c.read(); !errors.Is(err, os.ErrNotExist) {
			return c, err
		}
	}
	return nil, fmt.Errorf("Flink's configuration folder %s has no %s", install.ConfDir, strings.Join(names, " or "))
}

func (c *Config) read() error {
	data, err := limit.ReadFile(c.file, maxConfigSize)
	if err != nil {
		return err
	}
	if c.settings, err = parseFile(filepath.Base(c.file), data); err != nil {
		return fmt.Errorf("%s: %w", c.file, err)
	}
	return nil
}

// Set gives a key a value, as Flink's -D does.
func (c *Config) Set(key, value string) { c.settings[key] = setting{text: value} }

// SetList gives a key a list, whose items need no quoting.
func (c *Config) SetList(key string, items ...string) {
	c.settings[key] = setting{text: joinList(items), items: append([]string{}, items...)}
}

// Get returns a key's value, or "" if it has none. A list's items are joined by semicolons.
func (c *Config) Get(key string) string { return c.settings[key].text }

// List returns the items of a key's value, which is a YAML list or has semicolons between them.
func (c *Config) List(key string) ([]string, error) {
	s := c.settings[key]
	if s.items != nil {
		return slices.Clone(s.items), nil
	}
	if items, ok := parseYAMLList(s.text); ok {
		return items, nil
	}
	items, err := splitList(s.text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return items, nil
}

// Keys returns the keys that have a value, sorted.
func (c *Config) Keys() []string { return slices.Sorted(maps.Keys(c.settings)) }

func (c *Config) clone() *Config {
	return &Config{install: c.install, file: c.file, settings: maps.Clone(c.settings)}
}

func (c *Config) has(key string) bool {
	_, ok := c.settings[key]
	return ok
}

// first names the first key that has a value, for a key that has had other names.
func (c *Config) first(keys ...string) string {
	return keys[max(slices.IndexFunc(keys, c.has), 0)]
}

func (c *Config) setDefault(key, value string) {
	if !c.has(key) {
		c.Set(key, value)
	}
}

// under gives the values of the keys that start with prefix, by the rest of the key.
func (c *Config) under(prefix string) map[string]string {
	found := map[string]string{}
	for key, s := range c.settings {
		if rest, ok := strings.CutPrefix(key, prefix); ok && rest != "" {
			found[rest] = s.text
		}
	}
	return found
}

// fileFor names the file in which that version gets this configuration: the kind that was read.
func (c *Config) fileFor(version Version) (string, error) {
	readable := version.configFiles()
	if c.file == "" {
		return readable[len(readable)-1], nil
	}
	if name := filepath.Base(c.file); slices.Contains(readable, name) {
		return name, nil
	}
	return "", fmt.Errorf("Flink %s reads %s, not %s", version, readable[0], c.file)
}

func (c *Config) marshal(name string) ([]byte, error) {
	if name == legacyFile {
		return c.marshalLegacy()
	}
	return c.marshalYAML()
}
