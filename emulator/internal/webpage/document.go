package webpage

import (
	"bytes"
	"fmt"
	"html"
	"strings"
)

// markup is HTML of ours. A literal converts to it by itself, and a user's string does not.
type markup string

// document is a page being written. It stands in for html/template, whose calls of methods by name make the linker keep
// every method of every program that imports the emulator, which is a seventh of its size.
type document struct{ body bytes.Buffer }

// add writes layout with each {} replaced by the next value, as text. A {} stands in an element's text or in an
// attribute's double quotes; in a link it follows a fixed start, and its value is escaped for a URL already.
func (d *document) add(layout markup, values ...any) {
	rest := string(layout)
	for _, value := range values {
		var before string
		before, rest, _ = strings.Cut(rest, "{}")
		d.body.WriteString(before)
		d.body.WriteString(html.EscapeString(fmt.Sprint(value)))
	}
	d.body.WriteString(rest)
}

func (d *document) addIf(shown bool, layout markup, values ...any) {
	if shown {
		d.add(layout, values...)
	}
}

func (d *document) begin(title any) {
	d.add(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{} · bobbin</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="/assets/page.css">
<script src="/assets/page.js" defer></script>
<a class="skip" href="#main">Skip to the content</a>
<nav aria-label="Site"><b>bobbin</b> <a href="/">Applications</a> <a href="/files/">Files</a></nav>
<main id="main">
`, title)
}
