package conf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/internal/limit"
)

const (
	maxIncludeChain = 32
	maxIncludes     = 1000
	maxEntities     = 1000
)

// parseFile reads a file. Hadoop looks for its includes on the class path, which starts with the configuration
// folder, and then beside the outermost file.
func parseFile(path, confDir string) ([]property, error) {
	l := loader{folders: []string{filepath.Dir(path)}}
	if confDir != "" {
		l.folders = slices.Insert(l.folders, 0, confDir)
	}
	err := l.parseFile(path)
	return l.properties, err
}

func (l *loader) parseFile(path string) error {
	switch l.includes++; {
	case slices.Contains(l.chain, path):
		return fmt.Errorf("%s includes itself", path)
	case len(l.chain) > maxIncludeChain:
		return fmt.Errorf("includes are nested more than %d deep", maxIncludeChain)
	case l.includes > maxIncludes:
		return fmt.Errorf("more than %d includes", maxIncludes)
	}
	data, err := limit.ReadFile(path, maxBytes)
	if err != nil {
		return err
	}
	l.chain = append(l.chain, path)
	defer func() { l.chain = l.chain[:len(l.chain)-1] }()
	return l.parse(path, data)
}

func (d *document) startInclude(element xml.StartElement) error {
	d.missing = append(d.missing, nil)
	i := slices.IndexFunc(element.Attr, func(a xml.Attr) bool { return a.Name.Local == "href" })
	if i < 0 {
		return nil
	}
	href := element.Attr[i].Value
	candidates, err := d.includeCandidates(href)
	if err != nil {
		return err
	}
	for _, path := range candidates {
		if _, err := os.Stat(path); err == nil {
			return d.parseFile(path)
		}
	}
	d.missing[len(d.missing)-1] = &href
	return nil
}

func (l *loader) includeCandidates(href string) (paths []string, err error) {
	if len(l.folders) == 0 {
		return nil, errors.New("XInclude is not supported for restricted resources")
	}
	if address, err := url.Parse(href); err == nil && len(address.Scheme) > 1 {
		if address.Scheme != "file" {
			return nil, fmt.Errorf("cannot include %s: only local files are read: %w", address.Redacted(), errors.ErrUnsupported)
		}
		if href = address.Opaque + address.Path; filepath.VolumeName(strings.TrimPrefix(href, "/")) != "" {
			href = strings.TrimPrefix(href, "/")
		}
	}
	if filepath.IsAbs(href) {
		return []string{filepath.Clean(href)}, nil
	}
	for _, folder := range l.folders {
		paths = append(paths, filepath.Join(folder, href))
	}
	return paths, nil
}

func (d *document) startFallback() error {
	if last := len(d.missing) - 1; last >= 0 && d.missing[last] != nil {
		d.missing[last] = nil
		return nil
	}
	return d.skipElement()
}

// skipElement is xml.Decoder's Skip, within the limit on depth.
func (d *document) skipElement() (err error) {
	for outer := d.depth - 1; d.depth > outer && err == nil; {
		var token xml.Token
		switch token, err = d.decoder.Token(); token.(type) {
		case xml.StartElement:
			err = d.descend()
		case xml.EndElement:
			d.depth--
		}
	}
	return err
}

func (d *document) endInclude() error {
	last := len(d.missing) - 1
	href := d.missing[last]
	d.missing = d.missing[:last]
	if href != nil {
		return fmt.Errorf("Fetch fail on include for '%s' with no fallback", *href)
	}
	return nil
}

// declareEntities reads the text entities of a DOCTYPE, and charges each for all its uses before any is expanded.
func (d *document) declareEntities(doctype []byte) error {
	declarations := regexp.MustCompile(`<!ENTITY\s+(\S+)\s+(?:"([^"]*)"|'([^']*)'|(SYSTEM|PUBLIC))`).FindAllSubmatch(doctype, maxEntities+1)
	if len(declarations) > maxEntities || d.decoder.Entity != nil {
		return fmt.Errorf("more than one DOCTYPE, or more than %d entities", maxEntities)
	}
	d.decoder.Entity = map[string]string{}
	for _, match := range declarations {
		name := string(match[1])
		if match[4] != nil {
			return fmt.Errorf("external entity %s: use <xi:include> instead: %w", name, errors.ErrUnsupported)
		}
		var text string
		inner := xml.NewDecoder(strings.NewReader("<a>" + string(match[2]) + string(match[3]) + "</a>"))
		inner.Entity = d.decoder.Entity
		if err := inner.Decode(&text); err != nil {
			return fmt.Errorf("entity %s: %w", name, err)
		}
		uses := bytes.Count(d.data, []byte("&"+name+";"))
		if bytes.ContainsRune(match[0][1:], '<') || strings.ContainsFunc(name, func(r rune) bool { return r > '~' }) {
			return fmt.Errorf("entity %s holds markup or has a name that is not ASCII: %w", name, errors.ErrUnsupported)
		}
		if err := d.spend(len(text) * uses); err != nil {
			return fmt.Errorf("with entity %s expanded, %w", name, err)
		}
		d.decoder.Entity[name] = text
	}
	return nil
}
