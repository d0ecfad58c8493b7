package fscmd

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/bobbin/bobbin/hadoop/fs"
	"github.com/bobbin/bobbin/internal/xattr"
)

func (s *shell) getfattr(args []string) error {
	encode, known := map[string]func([]byte) string{
		"text":   func(value []byte) string { return `"` + string(value) + `"` },
		"hex":    func(value []byte) string { return "0x" + hex.EncodeToString(value) },
		"base64": func(value []byte) string { return "0s" + base64.StdEncoding.EncodeToString(value) },
	}[cmp.Or(strings.ToLower(s.options["e"]), "text")]
	var names []string
	switch {
	case !known:
		return misusef("Invalid/unsupported encoding option specified: %s", s.options["e"])
	case !s.options.has("d") && !s.options.has("n"):
		return misusef("Must specify '-n name' or '-d' option.")
	case !s.options.has("d"):
		names = []string{s.options["n"]}
	}
	return s.each(args, s.descending(s.options.has("R"), func(it item) error {
		s.heading("# file: %s\n", it.shown)
		attributes, err := s.files.XAttrs(s.ctx, it.Path, names...)
		for _, name := range slices.Sorted(maps.Keys(attributes)) {
			line := name
			if len(attributes[name]) > 0 {
				line += "=" + encode(attributes[name])
			}
			s.emit(struct {
				Path  fs.Path `json:"path"`
				Name  string  `json:"name"`
				Value []byte  `json:"base64"`
			}{it.Path, name, attributes[name]}, "%s\n", line)
		}
		return err
	}))
}

func (s *shell) setfattr(args []string) error {
	value, err := xattr.Decode(s.options["v"])
	switch {
	case err != nil:
		return err
	case s.options.has("n") && s.options.has("x"):
		return misusef("Can not specify both '-n name' and '-x name' option.")
	case s.options.has("x"):
		return s.each(args, func(it item) error { return s.files.RemoveXAttr(s.ctx, it.Path, s.options["x"]) })
	case s.options.has("n"):
		return s.each(args, func(it item) error { return s.files.SetXAttr(s.ctx, it.Path, s.options["n"], value) })
	}
	return misusef("Must specify '-n name' or '-x name' option.")
}
