package conf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

const (
	xmlStart = xml.Header + "<configuration>\n"
	xmlEnd   = "</configuration>\n"
)

// WriteXML writes a job.xml: every value as it was written, with its source. Like Hadoop's, it repeats the defaults,
// since a key that it left out would take its value from the site files of whichever node runs the job.
func (c *Conf) WriteXML(w io.Writer) error {
	out := bytes.NewBuffer(make([]byte, 0, 3*len(defaultsTable)))
	out.WriteString(xmlStart)
	for key, e := range c.all() {
		if err := checkWritable(key, e); err != nil {
			return err
		}
		out.WriteString("<property>")
		writeElement(out, "name", key)
		writeElement(out, "value", e.value)
		if e.final {
			writeElement(out, "final", "true")
		}
		writeElement(out, "source", e.origin.Source[strings.LastIndexAny(e.origin.Source, `/\`)+1:])
		out.WriteString("</property>\n")
	}
	out.WriteString(xmlEnd)
	_, err := w.Write(out.Bytes())
	return err
}

// SiteFiles returns the four site files by name, with each key that IsSet in the file where Hadoop honours it. The
// capacity scheduler's keys are also put in a capacity-scheduler.xml.
func (c *Conf) SiteFiles() (map[string][]byte, error) {
	bodies := map[string]*bytes.Buffer{}
	for _, f := range []byte(readingOrder) {
		bodies[family(f).siteFile()] = new(bytes.Buffer)
	}
	for _, key := range c.SetKeys() {
		if err := checkWritable(key, c.entries[key]); err != nil {
			return nil, err
		}
		for _, name := range siteFilesOf(key) {
			if bodies[name] == nil {
				bodies[name] = new(bytes.Buffer)
			}
			writeSiteProperty(bodies[name], key, c.entries[key])
		}
	}
	files := map[string][]byte{}
	for name, body := range bodies {
		files[name] = []byte(xmlStart + body.String() + xmlEnd)
	}
	return files, nil
}

// WriteDir writes SiteFiles into dir, which it makes if need be. Each file appears whole. If any key is a secret,
// only the owner can read them.
func (c *Conf) WriteDir(dir string) error {
	files, err := c.SiteFiles()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	mode, isSecret := os.FileMode(0o644), c.secrets()
	for key, e := range c.entries {
		if isSecret(key) || MaskText(e.value) != e.value {
			mode = 0o600
		}
	}
	for name, data := range files {
		if err := replaceFile(filepath.Join(dir, name), data, mode); err != nil {
			return err
		}
	}
	return nil
}

func replaceFile(path string, data []byte, mode os.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(mode), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
	}
	return err
}

// SiteFile returns the name of the site file that a key belongs in.
func SiteFile(key string) string {
	files := siteFilesOf(key)
	return files[len(files)-1]
}

func siteFilesOf(key string) (names []string) {
	for _, f := range []byte(defaultFamilies(key)) {
		names = append(names, family(f).siteFile())
	}
	switch {
	case names != nil:
		return names
	case strings.HasPrefix(key, "yarn.scheduler.capacity."):
		return []string{"yarn-site.xml", "capacity-scheduler.xml"}
	case strings.HasPrefix(key, "mapred"), strings.HasPrefix(key, "yarn.app.mapreduce."):
		return []string{"mapred-site.xml"}
	case strings.HasPrefix(key, "yarn."):
		return []string{"yarn-site.xml"}
	case strings.HasPrefix(key, "dfs."):
		return []string{"hdfs-site.xml"}
	}
	return []string{"core-site.xml"}
}

func writeSiteProperty(out *bytes.Buffer, key string, e entry) {
	if e.value == "" {
		out.WriteString(`  <property value="">`) // an empty element would set nothing
	} else {
		out.WriteString("  <property>")
	}
	writeElement(out, "name", key)
	writeElement(out, "value", e.value)
	if e.final {
		writeElement(out, "final", "true")
	}
	out.WriteString("</property>\n")
}

func writeElement(out *bytes.Buffer, name, text string) {
	out.WriteString("<" + name + ">")
	_ = xml.EscapeText(out, []byte(text)) // a Buffer takes everything
	out.WriteString("</" + name + ">")
}

// checkWritable refuses what XML 1.0 cannot hold. Hadoop writes such a file and then fails to read it.
func checkWritable(key string, e entry) error {
	if e.isDefault {
		return nil
	}
	for _, text := range []string{key, e.value} {
		if !utf8.ValidString(text) {
			return fmt.Errorf("%q (%s) is not valid UTF-8, so no configuration file can hold it", key, e.origin)
		}
		for _, r := range text {
			if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
				return fmt.Errorf("%q (%s) holds the character %U, which no configuration file can hold", key, e.origin, r)
			}
		}
	}
	return nil
}
