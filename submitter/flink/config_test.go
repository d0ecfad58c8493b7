package flink

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

func loadText(t *testing.T, name, text string) (*Config, error) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	return LoadConfig(Installation{ConfDir: dir})
}

func TestBothFormatsAreReadHoweverTheyWereSaved(t *testing.T) {
	for name, text := range map[string]string{
		legacyFile: "a.b: 1.10 # note\n\n  list: x;'y;z'\nempty:\nurl: hdfs://é: 1\n",
		yamlFile:   "a:\n  b: 1.10 # note\n\nlist: [x, 'y;z']\nempty:\nurl: 'hdfs://é: 1'\n",
	} {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"), wide} {
			config, err := loadText(t, name, saved)
			require.NoError(t, err)
			assert.Equal(t, map[string]string{"a.b": "1.10", "list": "x;'y;z'", "url": "hdfs://é: 1"}, config.under(""))
		}
	}
}

func TestUnreadableConfigurationNamesItsFileAndLine(t *testing.T) {
	for _, c := range [][3]string{
		{legacyFile, "a: 1\nb:2\n", "flink-conf.yaml: line 2 is not a key-value pair"},
		{legacyFile, "a:\n  b: 2\n", "line 2: keys are nested"},
		{yamlFile, "a: 1\n b: 2\n", "config.yaml: yaml: line 2"},
		{yamlFile, "a: 1\na: 2\n", "already defined"},
		{yamlFile, "a:1\n", "does not hold keys and values"},
		{yamlFile, "a: &x\n  b: *x\n", "contains itself"},
		{legacyFile, "a: 1\nb:\u00a02\n", "line 2 has a no-break space"},
		{yamlFile, "a:\n  b:\u00a0 2\n", "line 2 has a no-break space"},
		{yamlFile, "a:\n\u00a0\u00a0b: 2\n", "line 2 has a no-break space"},
		{legacyFile, "# caf\xe9\na: caf\xe9\n", "line 2 is not UTF-8"},
		{legacyFile, "a\x00:\x00 \x001\x00", "UTF-16 without a byte order mark"},
		{yamlFile, "a:\n\tb: 2\n", "line 2 is indented with a tab"},
		{yamlFile, "```yaml\na: 1\n```\n", "line 1 is the fence of a Markdown block"},
		{"config.yml", "", "has no flink-conf.yaml or config.yaml"},
	} {
		_, err := loadText(t, c[0], c[1])
		assert.ErrorContains(t, err, c[2])
	}
}

func TestAnEmptyFileIsNamedForWhatItLacks(t *testing.T) {
	config, err := loadText(t, yamlFile, "")
	require.NoError(t, err)
	r := &reader{Config: config}

	budgetJobManager(r)

	assert.ErrorContains(t, r.err, "is set in "+config.file)
}

func TestListsAsTypedAfterD(t *testing.T) {
	for text, want := range map[string][]string{
		"": nil, " a ; b": {"a", "b"}, `'it''s';"x;y"`: {"it's", "x;y"}, "a;;b;": {"a", "", "b"}, "[a, 'b;c']": {"a", "b;c"}, "[a": {"[a"},
	} {
		config := &Config{settings: map[string]setting{"k": {text: text}}}
		items, err := config.List("k")
		require.NoError(t, err)
		assert.Equal(t, want, items, text)
	}
	for _, text := range []string{"'open", "'a'b"} {
		_, err := splitList(text)
		assert.Error(t, err, text)
	}
}

func FuzzArgumentsArriveWholeOrAreRefused(f *testing.F) {
	for _, seed := range []string{"tag#1", "", " a b ", `it's "x";y`, "a: b", "null", "two\nlines", "线轴", "[x]", "\x00"} {
		f.Add(seed, "last")
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		if !utf8.ValidString(first) || !utf8.ValidString(second) {
			return
		}
		config := &Config{settings: map[string]setting{}}
		config.SetList("k", first, second)
		for _, name := range []string{legacyFile, yamlFile} {
			data, err := config.marshal(name)
			if name == legacyFile && strings.ContainsAny(first+second, "#\r\n\x00") {
				require.Error(t, err)
				continue
			}
			require.NoError(t, err)
			again, err := loadText(t, name, string(data))
			require.NoError(t, err)
			items, err := again.List("k")
			require.NoError(t, err)
			assert.Equal(t, []string{first, second}, items)
		}
	})
}

func FuzzParseConfig(f *testing.F) {
	f.Add("a:\n  b: [1, {c: d}]\n")
	f.Add("a: 'x';\"y\n")
	f.Fuzz(func(t *testing.T, text string) {
		legacy, _ := parseLegacy(text)
		for key, s := range legacy {
			assert.NotContains(t, key+s.text, "#")
			_, _ = splitList(s.text)
			_, _ = parseSize(s.text)
		}
		_, _ = parseYAML([]byte(text))
	})
}
