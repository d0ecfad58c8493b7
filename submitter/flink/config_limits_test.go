package flink

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/bobbin/bobbin/internal/limit/limittest"
)

func TestConfigurationsPastTheLimitsAreRefused(t *testing.T) {
	limittest.Cap(t)
	long := strings.Repeat("x", 1<<16)
	for _, c := range [][2]string{
		{strings.Repeat("a: 1\n", 9000), `line 2: mapping key "a" already defined at line 1`},
		{"a: [" + strings.Repeat("1,", maxYAMLNodes) + "]", "more than 20000 keys and values"},
		{"a: &a " + long + "\nb: [" + strings.Repeat("*a,", 9000) + "]", "line 2: more than 4 MB"},
		{"a: " + strings.Repeat("{a: ", 200) + strings.Repeat("}", 200), "nested more than 100 deep"},
		{"a: &a [*a]", "an alias contains itself"},
		{"? " + long + "\n: [" + strings.Repeat("1,", 9000) + "]", "more than 4 MB"},
	} {
		_, err := parseYAML([]byte(c[0]))
		assert.ErrorContains(t, err, c[1])
	}
	_, ok := parseYAMLList("[{" + strings.Repeat("a: 1,", 9000) + "}]")
	assert.False(t, ok)

	config := &Config{file: filepath.Join(t.TempDir(), yamlFile)}
	limittest.Grow(t, config.file, maxConfigSize+1)
	assert.ErrorContains(t, config.read(), "config.yaml is larger than the limit of 4 MB")
}

func FuzzListsAndVersions(f *testing.F) {
	f.Add(`[a, "b", &c d, *c]`)
	f.Add("flink-dist_2.12-1.14.4.jar")
	f.Fuzz(func(t *testing.T, text string) {
		items, _ := parseYAMLList(text)
		assert.LessOrEqual(t, len(items), maxYAMLNodes)
		_, _ = versionInName(text)
	})
}
