package flink

import (
	"errors"
	"fmt"
	"strings"
)

// parseLegacy reads flink-conf.yaml: lines of "key: value", each cut short at its first #.
// Flink passes over a line that it cannot read; here that is an error, since the setting would be lost.
func parseLegacy(text string) (map[string]setting, error) {
	settings := map[string]setting{}
	openedAt := -1 // the indentation of the line before, if that was a key alone
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		content := strings.TrimSpace(line)
		if content == "" {
			continue
		}
		indent := strings.Index(line, content)
		if openedAt >= 0 && indent > openedAt {
			return nil, fmt.Errorf("line %d: keys are nested, which only %s allows", i+1, yamlFile)
		}
		openedAt = -1
		switch key, value, found := strings.Cut(content, ": "); {
		case found && key != "":
			settings[strings.TrimSpace(key)] = setting{text: strings.TrimSpace(value), fromFile: true}
		case strings.HasSuffix(content, ":"):
			openedAt = indent
		case content != "---":
			return nil, fmt.Errorf("line %d is not a key-value pair (missing space after ':'?)", i+1)
		}
	}
	return settings, nil
}

func (c *Config) marshalLegacy() ([]byte, error) {
	var out []byte
	for _, key := range c.Keys() {
		value := c.Get(key)
		if strings.ContainsAny(key+value, "#\r\n") || strings.Contains(key, ": ") {
			return nil, fmt.Errorf("%s holds a # or a line break, at which Flink would cut it short in %s; "+
				"%s, read from Flink 1.19, has no such limit", describeKey(key), legacyFile, yamlFile)
		}
		if strings.ContainsRune(key+value, 0) {
			return nil, fmt.Errorf("%s holds a NUL character, which %s cannot", describeKey(key), legacyFile)
		}
		if value != "" {
			out = fmt.Appendf(out, "%s: %s\n", key, value)
		}
	}
	return out, nil
}

func describeKey(key string) string {
	if key == programArgsKey {
		return "an argument of the job"
	}
	return key
}

// joinList writes a list in the form that every version reads.
func joinList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = item
		if item == "" || item != strings.TrimSpace(item) || strings.ContainsAny(item, `;'"[`) {
			quoted[i] = "'" + strings.ReplaceAll(item, "'", "''") + "'"
		}
	}
	return strings.Join(quoted, ";")
}

// splitList reads items between semicolons. An item may be quoted, with its own quotes doubled (StructuredOptionsSplitter).
func splitList(text string) ([]string, error) {
	var items []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		var item string
		if quote := text[:1]; quote == "'" || quote == `"` {
			var err error
			if item, text, err = cutQuoted(text[1:], quote); err != nil {
				return nil, err
			}
		} else {
			item, text, _ = strings.Cut(text, ";")
			item = strings.TrimSpace(item)
		}
		items = append(items, item)
	}
	return items, nil
}

func cutQuoted(text, quote string) (item, rest string, err error) {
	var parts []string
	for doubled := true; doubled; text, doubled = strings.CutPrefix(text, quote) {
		part, after, closed := strings.Cut(text, quote)
		if !closed {
			return "", "", errors.New("a quote is not closed")
		}
		parts, text = append(parts, part), after
	}
	stray, rest, _ := strings.Cut(text, ";")
	if strings.TrimSpace(stray) != "" {
		return "", "", errors.New("a closing quote is not followed by a semicolon")
	}
	return strings.Join(parts, quote), rest, nil
}
