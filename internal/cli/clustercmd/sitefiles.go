package clustercmd

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/bobbin/bobbin/emulator"
	"github.com/bobbin/bobbin/hadoop/conf"
)

// writeSiteFiles returns the absolute path of the folder, which is temporary if dir is empty. It replaces the files of
// an earlier emulator, and never those of a real cluster.
func writeSiteFiles(cluster *emulator.Cluster, dir string) (string, error) {
	if dir == "" {
		return cluster.ConfDir()
	}
	site := cluster.Conf()
	files, err := site.SiteFiles()
	if err != nil {
		return "", err
	}
	if old := conf.New(); old.AddFile(filepath.Join(dir, conf.SiteFile(emulator.URLKey))) != nil || !old.IsSet(emulator.URLKey) {
		for name := range files {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return "", fmt.Errorf("%s has site files that bobbin did not write: give --conf-dir another folder", dir)
			}
		}
	}
	if err := site.WriteDir(dir); err != nil {
		return "", err
	}
	return filepath.Abs(dir)
}
