package flinkcmd

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/bobbin/bobbin/hadoop/conf"
	"github.com/bobbin/bobbin/hadoop/yarn"
	"github.com/bobbin/bobbin/submitter/flink"
)

const sessionProperty = "applicationID="

// propertiesFile is where Flink's commands and ours leave the id of the last session for each other.
func propertiesFile(config *flink.Config) string {
	temp := os.TempDir()
	if runtime.GOOS == "linux" {
		temp = "/tmp" // Java ignores TMPDIR there
	}
	return filepath.Join(cmp.Or(config.Get("yarn.properties-file.location"), temp), ".yarn-properties-"+conf.OSUser())
}

// rememberedSession is empty if there is no such file.
func rememberedSession(config *flink.Config) (id string, err error) {
	path := propertiesFile(config)
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	for line := range strings.Lines(string(text)) {
		if id, ok := strings.CutPrefix(line, sessionProperty); ok {
			return strings.TrimSpace(id), nil
		}
	}
	return "", cmp.Or(err, fmt.Errorf("%s names no application; delete it", path))
}

// rememberSession replaces the file, and so never writes through a link that someone left in a shared folder.
func rememberSession(config *flink.Config, id yarn.ApplicationID) error {
	path := propertiesFile(config)
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = fmt.Fprintf(file, "%s%s\n", sessionProperty, id)
	if err := cmp.Or(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func forgetSession(config *flink.Config, id yarn.ApplicationID) error {
	if remembered, _ := rememberedSession(config); remembered != id.String() {
		return nil
	}
	return os.Remove(propertiesFile(config))
}
