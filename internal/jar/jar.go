// Package jar reads what Java keeps in a jar beside its classes.
package jar

import (
	"archive/zip"
	"io"
	"strings"
)

const maxManifest = 1 << 20

// Manifest is the main section of a jar's manifest, by lower-case attribute name. It is empty if there is none.
func Manifest(jar *zip.Reader) (map[string]string, error) {
	for _, entry := range jar.File {
		if !strings.EqualFold(entry.Name, "META-INF/MANIFEST.MF") {
			continue
		}
		content, err := entry.Open()
		if err != nil {
			return nil, err
		}
		defer content.Close()
		text, err := io.ReadAll(io.LimitReader(content, maxManifest))
		return mainSection(string(text)), err
	}
	return nil, nil
}

func mainSection(text string) map[string]string {
	attributes := map[string]string{}
	unfolded := strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n ", "")
	for line := range strings.SplitSeq(unfolded, "\n") {
		name, value, found := strings.Cut(line, ":")
		if !found {
			break
		}
		attributes[strings.ToLower(name)] = strings.TrimSpace(value)
	}
	return attributes
}
