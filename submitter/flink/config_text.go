package flink

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/bobbin/bobbin/internal/textfile"
)

// parseFile reads either of Flink's files, and names the slips of typing and pasting that their parsers do not.
func parseFile(name string, data []byte) (map[string]setting, error) {
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	// Both of Flink's readers end a line at CR too.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if err := findSlip(text, silentSlip); err != nil {
		return nil, err
	}
	if name == legacyFile {
		return parseLegacy(text)
	}
	settings, err := parseYAML([]byte(text))
	if err != nil {
		if slip := findSlip(text, yamlSlip); slip != nil {
			err = fmt.Errorf("%w (%w)", slip, err)
		}
	}
	return settings, err
}

func findSlip(text string, slipIn func(line string) string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if slip := slipIn(line); slip != "" {
			return fmt.Errorf("line %d %s", number, slip)
		}
	}
	return nil
}

// silentSlip is what would lose or garble a setting without an error.
func silentSlip(line string) string {
	const noBreakSpace = "\u00a0"
	line, _, _ = strings.Cut(line, "#")
	key, value, isPair := strings.Cut(line, ":")
	switch {
	case !utf8.ValidString(line):
		return "is not UTF-8; save the file as UTF-8"
	case isPair && !strings.ContainsAny(key, `"'=`) && (strings.Contains(key, noBreakSpace) || strings.HasPrefix(value, noBreakSpace)):
		return "has a no-break space (U+00A0) beside its key, as text from a web page may; type a plain space"
	}
	return ""
}

// yamlSlip is a likely reason why a file is not YAML.
func yamlSlip(line string) string {
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t") && strings.TrimSpace(line) != "":
		return "is indented with a tab, and YAML takes only spaces"
	case strings.HasPrefix(line, "```"):
		return "is the fence of a Markdown block, not YAML"
	}
	return ""
}
