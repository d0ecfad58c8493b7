package rest

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strconv"
	"strings"
)

const (
	maxBody   = 16 << 20
	maxDepth  = 32
	maxValues = 100_000 // each takes far more memory than its text

	unmarshalFailure = "javax.xml.bind.UnmarshalException"
)

// Element is a part of a request's body. JSON is read as Jersey reads it, as another spelling of XML: a list is repeated
// elements, so one item needs no list, and a number may be a string. A nil Element is one that was left out.
type Element struct {
	text     []byte
	children map[string][]*Element
}

// All gives the children with this name.
func (e *Element) All(name string) []*Element {
	if e == nil {
		return nil
	}
	return e.children[name]
}

// Get gives the last child with this name, or nil.
func (e *Element) Get(name string) *Element {
	if all := e.All(name); len(all) > 0 {
		return all[len(all)-1]
	}
	return nil
}

// Text is "" for an element that was left out.
func (e *Element) Text() string {
	if e == nil {
		return ""
	}
	return string(e.text)
}

// Texts gives the text of each child with this name.
func (e *Element) Texts(name string) []string {
	var texts []string
	for _, child := range e.All(name) {
		texts = append(texts, child.Text())
	}
	return texts
}

// Int gives the fallback for what is left out and, as JAXB does, for what is not a number.
func (e *Element) Int(fallback int64) int64 {
	if n, err := strconv.ParseInt(strings.TrimSpace(e.Text()), 10, 64); err == nil {
		return n
	}
	return fallback
}

// Bool gives the fallback for what is left out.
func (e *Element) Bool(fallback bool) bool {
	if e == nil {
		return fallback
	}
	text := strings.TrimSpace(e.Text())
	return text == "true" || text == "1"
}

// Entries reads a Java map: "entry" children that each have a "key" and a "value".
func (e *Element) Entries() map[string]*Element {
	entries := map[string]*Element{}
	for _, entry := range e.All("entry") {
		entries[entry.Get("key").Text()] = entry.Get("value")
	}
	return entries
}

func (e *Element) add(name string) *Element {
	if e.children == nil {
		e.children = map[string][]*Element{}
	}
	child := &Element{}
	e.children[name] = append(e.children[name], child)
	return child
}

// Read parses a request's body, as its Content-Type says.
func Read(r *http.Request) (*Element, error) {
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	parse, parser := parseJSON, "JsonParseException"
	if mediaType == "application/xml" {
		parse, parser = parseXML, "SAXParseException"
	} else if mediaType != "application/json" {
		return nil, webApplication.Errorf("the Content-Type must be application/json or application/xml, not %q", mediaType)
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxBody))
	if err != nil {
		return nil, BadRequest("cannot read the body, which may have %d bytes at most: %v", maxBody, err)
	}
	root, err := parse(body)
	if err != nil {
		return nil, webApplication.Errorf("%s\n - with linked exception:\n[%s: %v]", unmarshalFailure, parser, err)
	}
	return root, nil
}

func parseJSON(body []byte) (*Element, error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	var top Element
	if err := readJSON(decoder, &top, "", 0, new(0)); err != nil {
		return nil, err
	}
	return top.Get(""), nil
}

// readJSON adds the next value to parent: as one child, or as one for each item of a list.
func readJSON(decoder *json.Decoder, parent *Element, name string, depth int, values *int) error {
	token, err := decoder.Token()
	if err != nil || token == nil {
		return err
	}
	*values++
	if err := checkShape(depth, *values); err != nil {
		return err
	}
	opening, nested := token.(json.Delim)
	if !nested {
		parent.add(name).text = fmt.Append(nil, token)
		return nil
	}
	if opening == '{' {
		parent = parent.add(name)
	}
	for decoder.More() {
		if opening == '{' {
			key, err := decoder.Token()
			if err != nil {
				return err
			}
			name, _ = key.(string)
		}
		if err := readJSON(decoder, parent, name, depth+1, values); err != nil {
			return err
		}
	}
	_, err = decoder.Token()
	return err
}

func parseXML(body []byte) (*Element, error) {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	open, values := []*Element{{}}, 0
	for {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		current := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			open, values = append(open, current.add(token.Name.Local)), values+1
			if err := checkShape(len(open), values); err != nil {
				return nil, err
			}
		case xml.CharData:
			current.text = append(current.text, token...)
		case xml.EndElement:
			if open = open[:len(open)-1]; len(open) == 1 {
				return current, nil
			}
		}
	}
}

func checkShape(depth, values int) error {
	switch {
	case depth > maxDepth:
		return fmt.Errorf("nested deeper than %d levels", maxDepth)
	case values > maxValues:
		return fmt.Errorf("more than %d values", maxValues)
	}
	return nil
}
