package fs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParsePath(t *testing.T) {
	for text, want := range map[string]Path{
		"hdfs://nn:8020//a/./b/../c/": {"hdfs", "nn:8020", "/a/c"},
		"hdfs://nn":                   {"hdfs", "nn", ""},
		"file:///tmp/a b#c?d%20":      {"file", "", "/tmp/a b#c?d%20"},
		"//nn/a":                      {"", "nn", "/a"},
		"/../a":                       {"", "", "/../a"},
		"../a/b:c":                    {"", "", "../a/b:c"},
		"./a:b":                       {"", "", "./a:b"},
		`a\b`:                         {"", "", `a\b`},
		".":                           {},
	} {
		got, err := dialect{}.parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for text, cause := range map[string]string{
		"": "empty string", "a:b": "Relative path in absolute URI", `C:\data`: "Relative path in absolute URI",
		":/a": "Expected scheme name", "my fs:/a": "Illegal character in scheme name", "hdfs:": "scheme-specific part",
	} {
		_, err := dialect{}.parse(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestWindowsPaths(t *testing.T) {
	windows := dialect{windows: true}
	for _, c := range []struct{ text, printed, parent, onDisk string }{
		{`C:\My Data\in\`, "C:/My Data/in", "C:/My Data", `C:\My Data\in`},
		{`c:\a`, "c:/a", "c:/", `c:\a`},
		{`C:\`, "C:/", "C:/", `C:\`},
		{`file:///C:/a b/c`, "file:/C:/a b/c", "file:/C:/a b", `C:\a b\c`},
		{`file://C:\a\b`, "file:/C:/a/b", "file:/C:/a", `C:\a\b`},
		{`\\server\share\a`, "file://server/share/a", "file://server/share", `\\server\share\a`},
		{`\\?\C:\long`, "file:/C:/long", "file:/C:/", `C:\long`},
		{`in\part`, "in/part", "in", `in\part`},
	} {
		p, err := windows.parse(c.text)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.printed, windows.format(p))
		assert.Equal(t, c.parent, windows.format(windows.parent(p)))
		assert.Equal(t, c.onDisk, windows.toOS(p))
	}
	assert.Equal(t, "file:/D:/x y", windows.format(windows.fromOS(`D:\x y`)))
	remote, err := windows.parse(`hdfs://nn/a\*`)
	require.NoError(t, err)
	assert.Equal(t, `/a\*`, remote.Path, "a backslash escapes on HDFS")
}

func TestJoinAndContains(t *testing.T) {
	root := Path{"hdfs", "nn", ""}
	assert.Equal(t, "hdfs://nn/a/b:c/d", root.Join("a", "b:c", "/d/").String())
	assert.True(t, root.Join("a").Contains(Path{"HDFS", "NN:8020", "/a/b"}))
	assert.False(t, root.Join("a").Contains(root.Join("ab")))
	assert.False(t, root.Join("a").Contains(Path{"hdfs", "nn:9000", "/a"}))
}

func FuzzParsePath(f *testing.F) {
	for _, text := range []string{"hdfs://nn:1/a/../b", `C:\a b`, "./a:b", "//a", `\\s\t`} {
		f.Add(text, false)
		f.Add(text, true)
	}
	f.Fuzz(func(t *testing.T, text string, windows bool) {
		d := dialect{windows}
		p, err := d.parse(text)
		if err != nil {
			return
		}
		assert.LessOrEqual(t, len(d.parent(p).Path), len(p.Path))
		if printed := d.format(p); printed != "" && !windows {
			again, err := d.parse(printed)
			require.NoError(t, err)
			assert.Equal(t, p, again)
		}
	})
}
