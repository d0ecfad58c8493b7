package command

import (
	"fmt"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
)

// Generic holds Hadoop's generic options (GenericOptionsParser).
type Generic struct {
	FS, JT    string
	ConfFiles []string
	Settings  []Setting
	// Files, LibJars and Archives are comma lists, as typed.
	Files, LibJars, Archives string
}

// Setting is one -D option.
type Setting struct{ Key, Value string }

// ParseSetting reads KEY=VALUE. Hadoop passes over a -D without "=", which hides the slip.
func ParseSetting(text string) (Setting, error) {
	key, value, ok := strings.Cut(text, "=")
	if !ok || strings.TrimSpace(key) == "" {
		return Setting{}, fmt.Errorf("-D %s: expected KEY=VALUE", text)
	}
	return Setting{key, value}, nil
}

// ParseGeneric takes the generic options from the front of args. As in Hadoop they end at the first other word.
func ParseGeneric(args []string) (g Generic, rest []string, err error) {
	single := map[string]*string{"fs": &g.FS, "jt": &g.JT, "files": &g.Files, "libjars": &g.LibJars, "archives": &g.Archives}
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		name, value, joined := strings.Cut(strings.TrimPrefix(args[0][1:], "-"), "=")
		if setting, ok := strings.CutPrefix(args[0], "-D"); ok {
			name, value, joined = "D", setting, setting != ""
		}
		if name == "tokenCacheFile" {
			return g, nil, fmt.Errorf("bobbin does not support %s", args[0])
		}
		if single[name] == nil && name != "D" && name != "conf" {
			break
		}
		if args = args[1:]; !joined {
			if len(args) == 0 {
				return g, nil, fmt.Errorf("Missing argument for option: %s", name)
			}
			value, args = args[0], args[1:]
		}
		switch {
		case name == "D":
			setting, err := ParseSetting(value)
			if err != nil {
				return g, nil, err
			}
			g.Settings = append(g.Settings, setting)
		case name == "conf":
			g.ConfFiles = append(g.ConfFiles, value)
		case *single[name] == "": // Hadoop keeps the first
			*single[name] = value
		}
	}
	return g, args, nil
}

// Load reads the site files that the environment names, and lays the options over them.
func (g Generic) Load() (*conf.Conf, error) {
	settings, err := conf.FromEnv()
	if err != nil {
		return nil, err
	}
	return settings, g.apply(settings)
}

// apply lays the options over settings, all but the three lists of files.
func (g Generic) apply(settings *conf.Conf) error {
	for _, path := range g.ConfFiles {
		if err := settings.AddFile(path); err != nil {
			return err
		}
	}
	if g.FS != "" {
		settings.SetFrom("fs.defaultFS", g.FS, "-fs")
	}
	if strings.EqualFold(g.JT, "local") {
		settings.SetFrom("mapreduce.framework.name", "local", "-jt")
	}
	if g.JT != "" {
		settings.SetFrom("yarn.resourcemanager.address", g.JT, "-jt")
	}
	for _, setting := range g.Settings {
		settings.SetFrom(setting.Key, setting.Value, "-D")
	}
	return nil
}
