package conf

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/bobbin/bobbin/internal/textfile"
)

const (
	maxBytes = 64 << 20 // of a file, with all that it includes and its entities expanded
	maxDepth = 1000
)

// SyntaxError is a configuration file that Hadoop could not read.
type SyntaxError struct {
	Origin Origin
	Err    error
}

// Error names the file, the line and the fault.
func (e *SyntaxError) Error() string {
	return fmt.Sprintf("error parsing conf %s: %v", e.Origin, e.Err)
}

// Unwrap returns the fault.
func (e *SyntaxError) Unwrap() error { return e.Err }

type property struct {
	name, value     string
	hasValue, final bool
	fromDefaults    bool // its <source> is one of Hadoop's defaults files
	origin          Origin
}

// loader collects the properties of one file and of those that it includes.
type loader struct {
	folders    []string // where a relative include is looked for; none if includes are refused
	chain      []string // the files being read, outermost first
	includes   int
	bytes      int
	properties []property
}

func parseDocument(name string, data []byte) ([]property, error) {
	var l loader
	err := l.parse(name, data)
	return l.properties, err
}

func (l *loader) spend(size int) error {
	if l.bytes += size; l.bytes > maxBytes {
		return fmt.Errorf("larger than the limit of %d MB", maxBytes>>20)
	}
	return nil
}

// document is the state of reading one file. Like Configuration.Parser, it goes by element names at any depth.
type document struct {
	*loader
	name    string
	data    []byte
	decoder *xml.Decoder
	depth   int
	hasRoot bool
	text    []byte
	current property
	missing []*string // per open <include>: the href that was not found and awaits a <fallback>, or nil
}

func (l *loader) parse(name string, data []byte) error {
	d := document{loader: l, name: name}
	err := d.read(data)
	if _, located := errors.AsType[*SyntaxError](err); err == nil || located {
		return err
	}
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = errors.New(syntax.Msg)
	}
	return &SyntaxError{Origin: d.here(), Err: err}
}

func (d *document) here() Origin {
	if d.decoder == nil {
		return Origin{Source: d.name}
	}
	line, _ := d.decoder.InputPos()
	return Origin{Source: d.name, Line: line}
}

func (d *document) read(data []byte) (err error) {
	if err := d.spend(len(data)); err != nil {
		return err
	}
	if d.data, err = textfile.Decode(data); err != nil {
		return err
	}
	d.decoder = xml.NewDecoder(bytes.NewReader(d.data))
	d.decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		if !bytes.Equal(d.data, data) {
			return input, nil // a byte order mark has settled it
		}
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		d.data, err = io.ReadAll(encoding.NewDecoder().Reader(input)) // entities' uses are counted in it
		return bytes.NewReader(d.data), err
	}
	for first := true; ; first = false {
		token, err := d.decoder.Token()
		switch {
		case errors.Is(err, io.EOF) && d.hasRoot:
			return nil
		case errors.Is(err, io.EOF):
			return errors.New("the file has no <configuration> element")
		case err == nil:
			err = d.handle(token, first)
		}
		if err != nil {
			return err
		}
	}
}

func (d *document) handle(token xml.Token, first bool) error {
	switch token := token.(type) {
	case xml.StartElement:
		return d.start(token)
	case xml.EndElement:
		return d.end(token.Name.Local)
	case xml.CharData:
		if d.depth == 0 && len(bytes.Trim(token, " \t\r\n")) > 0 {
			return errors.New("text outside the <configuration> element")
		}
		d.text = append(d.text, token...)
	case xml.ProcInst:
		if token.Target == "xml" && !first {
			return errors.New("the <?xml …?> declaration must be the very first thing in the file")
		}
	case xml.Directive:
		return d.declareEntities(token)
	}
	return nil
}

func (d *document) start(element xml.StartElement) error {
	if d.depth == 0 && d.hasRoot {
		return fmt.Errorf("<%s> comes after the end of the root element", element.Name.Local)
	}
	d.hasRoot = true
	if err := d.descend(); err != nil {
		return err
	}
	switch element.Name.Local {
	case "property":
		d.current = property{origin: d.here()}
		for _, attribute := range element.Attr {
			d.current.set(attribute.Name.Local, attribute.Value)
		}
	case "name", "value", "final", "source", "tag":
		d.text = d.text[:0]
	case "include":
		return d.startInclude(element)
	case "fallback":
		return d.startFallback()
	}
	return nil
}

func (d *document) descend() error {
	if d.depth++; d.depth > maxDepth {
		return fmt.Errorf("elements are nested more than %d deep", maxDepth)
	}
	return nil
}

func (d *document) end(element string) error {
	d.depth--
	switch element {
	case "name", "value", "final", "source":
		if len(d.text) > 0 || element == "final" {
			d.current.set(element, string(d.text))
		}
	case "property":
		if d.current.name != "" {
			d.properties = append(d.properties, d.current)
		}
	case "include":
		return d.endInclude()
	}
	return nil
}

func (p *property) set(part, text string) {
	switch part {
	case "name":
		p.name = trim(text)
	case "value":
		p.value, p.hasValue = text, true
	case "final":
		p.final = text == "true" // not TRUE, as in Configuration.Parser
	case "source":
		p.fromDefaults = p.fromDefaults || strings.HasSuffix(text, "-default.xml")
	}
}
