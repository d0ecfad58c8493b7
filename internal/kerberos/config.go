package kerberos

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
)

const maxIncludeDepth = 8

func defaultConfigPath() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("SystemRoot"), "krb5.ini")
	}
	return "/etc/krb5.conf"
}

// profile is krb5.conf with its includes merged in, which gokrb5 would skip without a word.
type profile struct {
	sections map[string][]string
	defaults map[string]string // the keys of [libdefaults], where the first value wins
}

// settings are what gokrb5 reads of krb5.conf, and what it passes over.
type settings struct {
	*config.Config
	cache string // where kinit writes, if that is set
}

// loadConfig reads a list of files, as KRB5_CONFIG may hold.
func loadConfig(paths string) (*settings, error) {
	p := newProfile()
	for _, path := range filepath.SplitList(paths) {
		if err := p.addFile(path, 0); err != nil {
			return nil, fmt.Errorf("Can't get Kerberos realm: %w; set KRB5_CONFIG to the cluster's krb5.conf", err)
		}
	}
	parsed, err := p.parse()
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", paths, err)
	}
	uid := strconv.Itoa(os.Getuid())
	expand := strings.NewReplacer("%{uid}", uid, "%{euid}", uid, "%{USERID}", uid, "%{TEMP}", os.TempDir())
	return &settings{parsed, expand.Replace(p.defaults["default_ccache_name"])}, nil
}

func newProfile() *profile {
	return &profile{sections: map[string][]string{}, defaults: map[string]string{}}
}

func (p *profile) addFile(path string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: includes are nested more than %d deep", path, maxIncludeDepth)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return p.add(string(text), func(included string) error { return p.addFile(included, depth+1) })
}

func (p *profile) add(text string, include func(path string) error) error {
	section := ""
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSpace(line)
		var err error
		switch word, path, _ := strings.Cut(line, " "); {
		case word == "include":
			err = include(strings.TrimSpace(path))
		case word == "includedir":
			err = includeDir(strings.TrimSpace(path), include)
		case strings.HasPrefix(line, "["):
			section, _, _ = strings.Cut(line[1:], "]")
		case section != "libdefaults" || p.takesDefault(line):
			p.sections[section] = append(p.sections[section], line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takesDefault drops repeated keys, and dns_canonicalize_hostname, whose value "fallback" gokrb5 rejects. Hadoop's
// servers say their own names, so the key is of no use here.
func (p *profile) takesDefault(line string) bool {
	key, value, _ := strings.Cut(line, "=")
	key = strings.TrimSpace(key)
	if _, repeated := p.defaults[key]; repeated {
		return false
	}
	p.defaults[key] = strings.TrimSpace(value)
	return key != "dns_canonicalize_hostname"
}

// includeDir passes over editors' and package managers' copies, as MIT Kerberos does.
func includeDir(dir string, include func(path string) error) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || name[0] == '.' || strings.ContainsAny(name, ".~") && !strings.HasSuffix(name, ".conf") {
			continue
		}
		if err := include(filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func (p *profile) parse() (*config.Config, error) {
	var text strings.Builder
	for _, section := range []string{"libdefaults", "realms", "domain_realm"} {
		fmt.Fprintf(&text, "[%s]\n%s\n", section, strings.Join(p.sections[section], "\n"))
	}
	parsed, err := guarded(func() (*config.Config, error) { return config.NewFromString(text.String()) })
	if _, harmless := errors.AsType[config.UnsupportedDirective](err); harmless {
		err = nil
	}
	return parsed, err
}

// guarded turns the panic of gokrb5's parsers on a damaged file into an error.
func guarded[T any](parse func() (T, error)) (parsed T, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is damaged")
		}
	}()
	return parse()
}
