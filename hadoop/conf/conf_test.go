package conf

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// site builds a file with one property a line, from line 2 on. A key that ends in "!" is final.
func site(pairs ...string) string {
	text := "<configuration>\n"
	for pair := range slices.Chunk(pairs, 2) {
		key, final := strings.CutSuffix(pair[0], "!")
		text += fmt.Sprintf("<property><name>%s</name><value>%s</value><final>%t</final></property>\n", key, pair[1], final)
	}
	return text + "</configuration>"
}

func folder(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func TestEveryRowOfTheTablesIsFound(t *testing.T) {
	for _, rows := range []table{defaultsTable, deprecatedTable, formerlyTable} {
		for line := range strings.Lines(string(rows)) {
			key, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			got, _ := rows.find(key)
			require.Equal(t, want, got, key)
			_, found := rows.find(key + "\x01")
			require.False(t, found)
		}
	}
}

func TestOriginsAndOverrides(t *testing.T) {
	dir := folder(t, map[string]string{
		"core-site.xml": site("mapreduce.framework.name", "yarn", "dfs.replication!", "2", "a", "1"),
		"hdfs-site.xml": site("dfs.replication", "5", "a", "2"),
	})
	c, err := Load(dir)
	require.NoError(t, err)
	core := func(line int) Origin { return Origin{filepath.Join(dir, "core-site.xml"), line} }
	hdfs := func(line int) Origin { return Origin{filepath.Join(dir, "hdfs-site.xml"), line} }
	assert.Equal(t, core(3), c.Origin("dfs.replication"))
	assert.Equal(t, []string{"a", "dfs.replication"}, c.SetKeys())
	assert.Equal(t, []Override{
		{Key: "mapreduce.framework.name", Value: "yarn", Origin: core(2), By: Origin{Source: "mapred-default.xml"}, ByDefault: true},
		{Key: "dfs.replication", Value: "5", Origin: hdfs(2), By: core(3), ByFinal: true},
		{Key: "a", Value: "1", Origin: core(4), By: hdfs(3)},
	}, c.Overrides())
}

func TestValuesSetByHandWin(t *testing.T) {
	c := New()
	require.NoError(t, c.AddXML("one", []byte(site("a!", "file"))))
	c.Set("a", "hand")
	c.Set("mapred.reduce.tasks", "4")
	require.NoError(t, c.AddXML("two", []byte(site("mapreduce.job.reduces", "9"))))
	assert.Equal(t, "hand", c.Get("a"))
	assert.Equal(t, "4", c.Get("mapreduce.job.reduces"))

	clone := c.Clone()
	clone.Unset("mapred.reduce.tasks")
	assert.NotContains(t, clone.Keys(), "mapreduce.job.reduces")
	assert.Contains(t, c.Keys(), "mapreduce.job.reduces")
	assert.True(t, slices.IsSorted(c.Keys()))
}

func TestFromEnv(t *testing.T) {
	good := folder(t, map[string]string{"core-site.xml": site("a", "1")})
	t.Setenv("HADOOP_CONF_DIR", "")
	t.Setenv("YARN_CONF_DIR", "")
	t.Setenv("HADOOP_HOME", t.TempDir())
	c, err := FromEnv()
	require.NoError(t, err)
	assert.Empty(t, c.Dir())

	t.Setenv("YARN_CONF_DIR", good)
	c, err = FromEnv()
	require.NoError(t, err)
	assert.Equal(t, "1", c.Get("a"))

	for _, bad := range []string{t.TempDir(), filepath.Join(good, "absent")} {
		t.Setenv("HADOOP_CONF_DIR", bad)
		_, err = FromEnv()
		assert.ErrorContains(t, err, "HADOOP_CONF_DIR")
	}
}

func TestOnlyLowerCaseTrueMakesAKeyFinal(t *testing.T) {
	for spelling, final := range map[string]bool{"true": true, "TRUE": false, " true ": false} {
		c, err := Load(folder(t, map[string]string{"core-site.xml": strings.Replace(site("k!", "v"), "true", spelling, 1)}))
		require.NoError(t, err)
		assert.Equal(t, final, c.IsFinal("k"), spelling)
	}
}

func TestBadFilesNameTheCause(t *testing.T) {
	include := func(href string) string { return `<include href="` + href + `"/>` }
	bomb := `<!DOCTYPE c [<!ENTITY e0 "xxxxxxxxxx">`
	for i := range 12 {
		bomb += fmt.Sprintf(`<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 1000))
	}
	for text, want := range map[string]string{
		"":                                          "no <configuration>",
		"<c>\n\n<value>a&b</value></c>":             "core-site.xml:3: invalid character entity &b",
		"\n<?xml version=\"1.0\"?><c/>":             "very first thing",
		"<c/><property/>":                           "after the end of the root",
		"<\x00c\x00/\x00>\x00":                      "UTF-16 without a byte order mark",
		"<c/>x":                                     "text outside",
		"<c>caf\xe9</c>":                            "invalid UTF-8",
		strings.Repeat("<a>", 2000):                 "nested more than 1000",
		include("core-site.xml"):                    "includes itself",
		include("absent.xml"):                       "'absent.xml' with no fallback",
		include("http://example.com/a"):             "only local files",
		bomb + "]><c>&e12;</c>":                     "limit of 64 MB",
		`<!DOCTYPE c [<!ENTITY e SYSTEM "x">]><c/>`: "external entity e",
		"<c>" + strings.Repeat(include("ok.xml"), 1001) + "</c>": "more than 1000 includes",
	} {
		_, err := Load(folder(t, map[string]string{"core-site.xml": text, "ok.xml": "<c/>"}))
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, New().AddXML("job.xml", []byte(include("/etc/hosts"))), "not supported")
}

func TestJobXMLReplacesTheNodesSiteValues(t *testing.T) {
	awkward := " <a>&\"\r\n\t${user.name}]]> "
	var jobXML bytes.Buffer
	require.NoError(t, FromMap(map[string]string{"a": awkward}).WriteXML(&jobXML))

	node := New()
	require.NoError(t, node.AddXML("site", []byte(site("mapreduce.job.reduces", "7", "dfs.replication!", "1", "b", "kept"))))
	require.NoError(t, node.AddXML("job.xml", jobXML.Bytes()))
	raw, _ := node.Raw("a")
	assert.Equal(t, awkward, raw)
	assert.Equal(t, "1", node.Get("mapreduce.job.reduces"))
	assert.Equal(t, []string{"a", "b", "dfs.replication"}, node.SetKeys())

	assert.ErrorContains(t, FromMap(map[string]string{"separator": "\x01"}).WriteXML(&jobXML), `"separator" (programmatically) holds the character U+0001`)
}

func TestWriteDirKeepsEveryKeyInForce(t *testing.T) {
	c := FromMap(map[string]string{"empty": "", "yarn.scheduler.capacity.root.queues": "a,b"})
	for _, key := range New().Keys() {
		c.Set(key, "own "+key)
	}
	dir := t.TempDir()
	require.NoError(t, c.WriteDir(dir))
	loaded, err := Load(dir)
	require.NoError(t, err)
	for _, key := range c.Keys() {
		value, ok := loaded.Raw(key)
		require.True(t, ok, key)
		if !New().IsFinal(key) {
			require.Equal(t, c.Get(key), value)
		}
	}
	scheduler := New()
	require.NoError(t, scheduler.AddFile(filepath.Join(dir, "capacity-scheduler.xml")))
	assert.Equal(t, "a,b", scheduler.Get("yarn.scheduler.capacity.root.queues"))
}

func TestReader(t *testing.T) {
	c := FromMap(map[string]string{"hex": " -0x1F ", "size": "128M", "time": "2m", "bare": "3", "yes": "yes", "list": "a ,\n b,,", "big": "3000000000"})
	r := c.Reader()
	assert.Equal(t, -31, r.Int("hex", 0))
	assert.EqualValues(t, 128<<20, r.Bytes("size", 0))
	assert.Equal(t, 2*time.Minute, r.Duration("time", 0))
	assert.Equal(t, 3*time.Second, r.DurationIn("bare", time.Second, 0))
	assert.False(t, r.Bool("yes", false))
	assert.Equal(t, []string{"a", "b"}, r.Strings("list"))
	require.NoError(t, r.Err())

	assert.Equal(t, 7, r.Int("big", 7))
	r.Int("size", 0)
	assert.EqualError(t, r.Err(), `big = "3000000000" (programmatically): not a whole number of 32 bits`)
}

func TestMaskedHidesSecretsWhereverTheyGo(t *testing.T) {
	c := FromMap(map[string]string{
		"db.password":       "hunter2",
		"db.login":          "me/${db.password}",
		"db.url":            "jdbc:mysql://me:hunter2@db/x?password=hunter2&ssl=1",
		"fs.s3a.secret.key": "${plain}",
		"plain":             "hunter2",
		"opts":              "-Xmx1g -Dtrust.Password=hunter2 A=1,DB_PASS=hunter2 ${env.API_TOKEN}",

		"stream.map.streamprocessor": "load.py+--password%3Dhunter2",
	})
	c.SetEnvironment([]string{"API_TOKEN=hunter2"})
	masked := c.Masked()
	for _, key := range c.SetKeys() {
		assert.Contains(t, c.Get(key), "hunter2")
		assert.NotContains(t, masked.Get(key), "hunter2", key)
	}
	assert.Equal(t, "jdbc:mysql://me:<redacted>@db/x?password=<redacted>&ssl=1", masked.Get("db.url"))

	r := c.Reader()
	r.Int("db.password", 0)
	assert.NotContains(t, r.Err().Error(), "hunter2")
}

func TestMaskText(t *testing.T) {
	for _, before := range []string{"PASS=", "A=1,DB_PASS=", "jdbc:x;PWD=", "DB_PWD=", "pwd=", "load --api-token ", "load --password ", "password = "} {
		assert.Equal(t, before+Redacted, MaskText(before+"hunter2"))
	}
	for _, text := range []string{`export PWD="/work"`, "bypass=true", "--token-file t"} {
		assert.Equal(t, text, MaskText(text))
	}
}

func FuzzAddXML(f *testing.F) {
	f.Add([]byte(site("a", "${b}", "b!", "x${a}")))
	f.Add([]byte(`<!DOCTYPE c [<!ENTITY e "x">]><c><property name="a" value="&e;"/><fallback/></c>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		c := New()
		if err := c.AddXML("fuzz", data); err != nil {
			_, ok := errors.AsType[*SyntaxError](err)
			require.True(t, ok)
			return
		}
		var written bytes.Buffer
		require.NoError(t, c.WriteXML(&written))
		again := New()
		require.NoError(t, again.AddXML("again", written.Bytes()))
		for _, key := range c.SetKeys() {
			if raw, _ := c.Raw(key); raw != "" {
				got, _ := again.Raw(key)
				require.Equal(t, raw, got)
				c.Get(key)
			}
		}
	})
}

func BenchmarkJobXML(b *testing.B) {
	var jobXML bytes.Buffer
	b.Run("write", func(b *testing.B) {
		for b.Loop() {
			jobXML.Reset()
			require.NoError(b, New().WriteXML(&jobXML))
		}
	})
	b.Run("read", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, New().AddXML("job.xml", jobXML.Bytes()))
		}
	})
}
