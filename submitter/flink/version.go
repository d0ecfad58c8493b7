package flink

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/jar"
)

// Version is a Flink release line, such as 1.20.
type Version struct{ Major, Minor int }

// String gives the form 1.20.
func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// AtLeast reports whether v is that release line or a later one.
func (v Version) AtLeast(major, minor int) bool {
	return v.Major > major || v.Major == major && v.Minor >= minor
}

func parseVersion(text string) (v Version, ok bool) {
	_, err := fmt.Sscanf(text, "%d.%d", &v.Major, &v.Minor)
	return v, err == nil
}

// versionInName reads flink-dist-1.20.3.jar, or flink-dist_2.12-1.14.4.jar with Scala's version.
func versionInName(name string) (Version, bool) {
	_, rest, _ := strings.Cut(strings.TrimPrefix(name, "flink-dist"), "-")
	return parseVersion(rest)
}

// configFiles are the files that the version reads, the one that it prefers first.
func (v Version) configFiles() []string {
	switch {
	case v.AtLeast(2, 0):
		return []string{yamlFile}
	case v.AtLeast(1, 19):
		return []string{legacyFile, yamlFile}
	}
	return []string{legacyFile}
}

func isDist(name string) bool {
	return strings.HasPrefix(name, "flink-dist") && strings.HasSuffix(name, "jar")
}

func localDists(libDir string) (paths []string, err error) {
	entries, err := os.ReadDir(libDir)
	for _, entry := range entries {
		if isDist(entry.Name()) {
			paths = append(paths, filepath.Join(libDir, entry.Name()))
		}
	}
	return paths, err
}

// localDist finds the flink-dist jar of the installation.
func (c *Config) localDist() (fs.Path, error) {
	if c.install.LibDir == "" {
		return fs.Path{}, errors.New("no Flink distribution is named: set FLINK_HOME")
	}
	dists, err := localDists(c.install.LibDir)
	if err != nil {
		return fs.Path{}, fmt.Errorf("Flink's lib folder: %w", err)
	}
	if err := exactlyOneDist(c.install.LibDir, dists); err != nil {
		return fs.Path{}, err
	}
	return fs.LocalPath(dists[0]), nil
}

func exactlyOneDist(where string, found []string) error {
	switch len(found) {
	case 0:
		return fmt.Errorf("there is no flink-dist jar in %s", where)
	case 1:
		return nil
	}
	return fmt.Errorf("there is more than one flink-dist jar in %s: %s", where, strings.Join(found, ", "))
}

// versionOf goes by the jar's name, which saves reading its index of many thousand classes, or else by its manifest.
func (c *Client) versionOf(ctx context.Context, dist fs.Path) (Version, error) {
	version, ok := versionInName(dist.Name())
	if !ok {
		manifest, err := c.manifest(ctx, dist)
		if err != nil {
			return version, err
		}
		if version, ok = parseVersion(manifest["implementation-version"]); !ok {
			return version, fmt.Errorf("neither the name nor the manifest of %s gives Flink's version", dist)
		}
	}
	if !version.AtLeast(1, 14) || version.AtLeast(2, 3) {
		return version, unsupported("%s is Flink %s; bobbin submits 1.14 to 2.2", dist, version)
	}
	return version, nil
}

func (c *Client) manifest(ctx context.Context, path fs.Path) (map[string]string, error) {
	status, err := c.files.Stat(ctx, path)
	if err != nil {
		return nil, err
	}
	if status.IsDir {
		return nil, fmt.Errorf("%s is a folder, not a jar", path)
	}
	file, err := c.files.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	archive, err := zip.NewReader(file, status.Length)
	if err != nil {
		return nil, fmt.Errorf("%s is not a jar: %w", path, err)
	}
	manifest, err := jar.Manifest(archive)
	if err != nil {
		return nil, fmt.Errorf("the manifest of %s: %w", path, err)
	}
	return manifest, nil
}
